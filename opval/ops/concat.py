"""Joins tensors along one axis, each multiplied by its scale."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Frame, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.many_sources import MAX_SOURCES, ManySourcesCase, sources_from_benchdnn
from opval.ops.common.sources import canonical_axis
from opval.ops.common.text import SHAPE, joined, whole_number
lazy from opval.ops.common.space import dims, layouts, shape, size, some, types


@dataclass(frozen=True, kw_only=True)
class Concat(ManySourcesCase):
    driver: ClassVar[str] = "concat"
    scaled_roles: ClassVar[tuple[str, ...]] = tuple(f"src{n}" for n in range(MAX_SOURCES))

    shape: tuple[Shape, ...] = param(joined(SHAPE))
    axis: int = param(whole_number(), "1")

    def __post_init__(self) -> None:
        object.__setattr__(self, "axis", canonical_axis(self.axis, len(self.shape[0])))
        super().__post_init__()

    @property
    def sources(self) -> list[str]:
        return [f"src{n}" for n in range(len(self.shape))]

    def operands(self) -> dict[str, Tensor]:
        first, axis = self.shape[0], self.axis
        if len({(len(shape), shape[:axis], shape[axis + 1 :]) for shape in self.shape}) > 1:
            raise BadInput(f"the sources may differ only along axis {axis}")
        joint = sum(shape[axis] for shape in self.shape)
        return self.described(self.shape, (*first[:axis], joint, *first[axis + 1 :]))

    def check_quantity(self, kind: str, role: str, shape: Shape) -> None:
        if prod(shape) > 1:
            raise BadInput(f"the scale of {role} must be common")


CASE = Concat


def draw(rng: Random) -> str:
    first = shape(rng)
    axis, count = rng.randrange(len(first)), rng.choice((1, 2, 2, 3, 5))
    lengths = [0, first[axis], first[axis], *(min(size(rng), 4 * first[axis]) for _ in range(5))]
    parts = [[*first[:axis], n, *first[axis + 1 :]] for n in rng.choices(lengths, k=count)]
    return (
        f"shape={dims(*parts)} axis={axis} dtype={types(rng, 2)} "
        f"layout={layouts(rng, *[len(first)] * (count + 1))} "
        f"scales={some(rng, 0.25, ['src0'], ['src1'])}"
    )


BENCHDNN = Driver(
    options.TWO_TYPES | {"stag": options.tags(), "dtag": options.NO_TAG} | options.AXIS,
    problems.Shapes(0, lambda given: Frame(len(given[0]), detail=len(given))),
    lambda row: sources_from_benchdnn(row, count=row.frame.detail) | {"axis": row["axis"]},
)
