"""Softmax, or its logarithm, along one axis."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import S32
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Row, Values, not_modelled, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.dropout import DROPOUT_OPTION, DropoutCase, with_dropout
from opval.ops.common.passes import DirectedCase, InPlaceCase
from opval.ops.common.sources import OneSourceCase, canonical_axis, from_benchdnn
from opval.ops.common.text import FLAG, SHAPE, one_of, whole_number
lazy from opval.ops.common.space import any_pass, dims, flag, layouts, shape


@dataclass(frozen=True, kw_only=True)
class Softmax(DropoutCase, OneSourceCase, InPlaceCase, DirectedCase):
    """As in oneDNN, the scale of src multiplies the result, not the logits."""

    driver: ClassVar[str] = "softmax"
    scaled_roles: ClassVar[tuple[str, ...]] = ("src", "dst")

    shape: Shape = param(SHAPE)
    alg: str = param(one_of("algorithm", ("softmax", "logsoftmax")), "softmax")
    axis: int = param(whole_number(), "-1")
    relaxed: bool = param(FLAG, "false")  # whether dst may hold the steps, rounded to its type

    def __post_init__(self) -> None:
        # One text for each axis: the last is -1, and the others count from the front.
        rank = len(self.shape)
        object.__setattr__(self, "axis", (canonical_axis(self.axis, rank) + 1) % rank - 1)
        super().__post_init__()

    def operands(self) -> dict[str, Tensor]:
        if self.dtype[0] is S32:
            raise BadInput("softmax takes s32 only for dst")
        return self.pair(self.shape, self.shape)

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("dst",), ("src",)


CASE = Softmax


def draw(rng: Random) -> str:
    src = shape(rng)
    return (
        f"shape={dims(src)} alg={rng.choice(('softmax', 'logsoftmax'))} "
        f"axis={rng.randrange(len(src))} layout={layouts(rng, src, src, alike=0.85)} "
        f"inplace={flag(rng, 0.2)} relaxed={flag(rng, 0.1)} {any_pass(rng, len(src), scaled=0.3)}"
    )


def _from_benchdnn(row: Row) -> Values:
    if row["alg"] == "softmax_inf_as_zero":
        raise not_modelled("--alg=softmax_inf_as_zero")
    return with_dropout(row, from_benchdnn(row)) | {
        "relaxed": options.is_relaxed(row["attr-acc-mode"])
    }


_ALGORITHM = options.algorithm(
    "softmax logsoftmax softmax_inf_as_zero",
    softmax_accurate="softmax",
    softmax_log="logsoftmax",
    softmax_accurate_inf_as_zero="softmax_inf_as_zero",
)
_OPTIONS = options.RELAXED | options.DIR | DROPOUT_OPTION
_OPTIONS |= options.TWO_TYPES | options.TWO_TAGS | {"alg": _ALGORITHM} | options.AXIS
BENCHDNN = Driver(_OPTIONS | options.INPLACE | options.MB, problems.Shapes(1), _from_benchdnn)
