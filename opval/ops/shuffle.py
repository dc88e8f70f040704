"""Transposes one axis, seen as a matrix with rows of `group` elements."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, options, problems, values
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase
from opval.ops.common.sources import OneSourceCase, canonical_axis, from_benchdnn
from opval.ops.common.text import SHAPE, whole_number
lazy from opval.ops.common.space import TYPES, dims, layout, shape


@dataclass(frozen=True, kw_only=True)
class Shuffle(OneSourceCase, DirectedCase):
    driver: ClassVar[str] = "shuffle"
    computes: ClassVar[bool] = False

    shape: Shape = param(SHAPE)
    axis: int = param(whole_number(), "1")
    group: int = param(whole_number(1))

    def __post_init__(self) -> None:
        object.__setattr__(self, "axis", canonical_axis(self.axis, len(self.shape)))
        super().__post_init__()

    def operands(self) -> dict[str, Tensor]:
        if self.shape[self.axis] % self.group:
            raise BadInput(f"{self.shape[self.axis]} does not divide into groups of {self.group}")
        return self.pair(self.shape, self.shape)


CASE = Shuffle


def draw(rng: Random) -> str:
    src = shape(rng)
    axis = rng.choice((min(1, len(src) - 1), rng.randrange(len(src))))
    group = rng.choice([n for n in range(1, src[axis] + 1) if src[axis] % n == 0])
    return (
        f"shape={dims(src)} axis={axis} group={group} layout={layout(rng, src)} "
        f"dtype={rng.choice(TYPES)} dir={rng.choice(('fwd', 'fwd', 'bwd_data'))}"
    )


_OPTIONS = options.ONE_TYPE | {"group": options.Option("1", values.natural)} | options.AXIS
BENCHDNN = Driver(_OPTIONS, problems.Shapes(1), from_benchdnn)
