"""Reduction over the axes on which dst has size 1."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Row, Values, invalid_if, options, problems, values
from opval.ops.common.case import Tensor, broadcast, param
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import NUMBER, one_of, shapes
lazy from opval.ops.common.space import dims, forward, layouts, shape, thinned

NORMS = ("norm_lp_max", "norm_lp_sum", "norm_lp_power_p_max", "norm_lp_power_p_sum")


@dataclass(frozen=True, kw_only=True)
class Reduction(OneSourceCase):
    """A norm takes the max or the sum of `eps` and sum(|x| ** p); `power_p` leaves out the root."""

    driver: ClassVar[str] = "reduction"

    shape: tuple[Shape, ...] = param(shapes("src", "dst"))
    alg: str = param(one_of("algorithm", ("max", "min", "sum", "mul", "mean", *NORMS)))
    p: float = param(NUMBER, "2")
    eps: float = param(NUMBER, "0")

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(axis for axis, (a, b) in enumerate(zip(*self.shape, strict=True)) if a != b)

    def operands(self) -> dict[str, Tensor]:
        src, dst = self.shape
        if broadcast(src, dst, ["src", "dst"]) != src or src == dst:
            raise BadInput("dst must be src with one or more axes cut to 1")
        if any(src[axis] == 0 for axis in self.axes):
            raise BadInput("an axis of size 0 cannot be reduced")
        if self.alg in NORMS and (not 1 <= self.p <= 8 or self.eps < 0):
            raise BadInput("p must be from 1 to 8, and eps not below 0")
        return self.pair(src, dst)


CASE = Reduction


def draw(rng: Random) -> str:
    src = shape(rng)
    dst, alg = thinned(rng, src), rng.choice(("max", "min", "sum", "sum", "mul", "mean", *NORMS))
    power = f"p={rng.choice((1, 2, 3.5))} eps={rng.choice((0, 0.5))}" if alg in NORMS else ""
    tags = layouts(rng, src, dst)
    return f"shape={dims(src, dst)} alg={alg} {power} layout={tags} {forward(rng, len(src))}"


def _from_benchdnn(row: Row) -> Values:
    if row["alg"] not in NORMS:
        return from_benchdnn(row)
    invalid_if(row["sdt"] in values.INTEGERS, "a norm of integers")
    invalid_if(float(row["p"]) < 1, "a norm with p below 1")
    return from_benchdnn(row) | {"p": row["p"], "eps": row["eps"]}


_OPTIONS = {
    "alg": options.algorithm(" ".join(["sum max min mul mean", *NORMS]), "reduction_"),
    "p": options.Option("1", values.number),
    "eps": options.Option("0", values.number),
}
BENCHDNN = Driver(
    options.TWO_TYPES | options.TWO_TAGS | _OPTIONS, problems.Shapes(2), _from_benchdnn
)
