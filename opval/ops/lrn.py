"""Local response normalisation: x * (k + alpha * mean of squares in a window) ** -beta."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import NUMBER, SHAPE, one_of, whole_number
lazy from opval.ops.common.space import FLOATS, dims, layout, shape


@dataclass(frozen=True, kw_only=True)
class Lrn(OneSourceCase, DirectedCase):
    driver: ClassVar[str] = "lrn"

    shape: Shape = param(SHAPE)
    alg: str = param(one_of("algorithm", ("across", "within")), "across")
    size: int = param(whole_number(1, 1024), "5")
    alpha: float = param(NUMBER, "0.0001")
    beta: float = param(NUMBER, "0.75")
    k: float = param(NUMBER, "1")

    @property
    def window_axes(self) -> range:
        return range(1, 2) if self.alg == "across" else range(2, len(self.shape))

    def operands(self) -> dict[str, Tensor]:
        if not 2 <= len(self.shape) <= 5:
            raise BadInput("src needs 2 to 5 axes")
        if not all(format.is_float for format in self.dtype):
            raise BadInput("lrn needs float types")
        if self.alpha < 0 or self.k <= 0:
            raise BadInput("k must be above 0, and alpha not below")
        return self.pair(self.shape, self.shape)

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("src",), ("src",)


CASE = Lrn


def draw(rng: Random) -> str:
    src = shape(rng, least=rng.choice((2, 4)))
    return (
        f"shape={dims(src)} alg={rng.choice(('across', 'within'))} "
        f"size={rng.choice((5, 5, 5, 1, 3, 4))} alpha={rng.choice((1e-4, 2))} "
        f"beta={rng.choice((0.75, 0.75, 0.75, 1, 1.3))} k={rng.choice((1, 2))} "
        f"layout={layout(rng, src)} dtype={rng.choice(FLOATS)} "
        f"dir={rng.choice(('fwd', 'fwd_train', 'bwd_data'))}"
    )


BENCHDNN = Driver(
    options.ONE_TYPE | {"alg": options.algorithm("across within")} | options.MB,
    problems.Entries(
        "mb ic! i* ls alpha beta k",
        lambda it: it.sizes(size=it["ls"], alpha=it["alpha"], beta=it["beta"], k=it["k"]),
        {"ls": 5, "alpha": 2**-13, "beta": 0.75, "k": 1.0},
    ),
    from_benchdnn,
)
