"""Max and average pooling over one to three spatial axes."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Row, Values, invalid_if, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import FLAG, SHAPE, one_of, per_axis, show_shape, whole_number
from opval.ops.common.windows import Window, WindowCase, draw_window
lazy from opval.ops.common.space import any_pass, dims, layouts, sizes


@dataclass(frozen=True, kw_only=True)
class Pool(OneSourceCase, WindowCase):
    """`avg_p` counts the padding in its divisor, and `avg_np` does not."""

    driver: ClassVar[str] = "pool"
    may_skip_last_place: ClassVar[bool] = True

    shape: Shape = param(SHAPE)
    kernel: Shape = param(per_axis(whole_number(1)))
    alg: str = param(one_of("algorithm", ("max", "avg_np", "avg_p")), "max")
    relaxed: bool = param(FLAG, "false")  # whether gradients may be added up in their own type

    def __post_init__(self) -> None:
        self.spell_out(len(self.shape), "kernel")
        super().__post_init__()

    @cached_property
    def window(self) -> Window:
        return self.slide(self.shape[2:], self.kernel)

    def operands(self) -> dict[str, Tensor]:
        return self.pair(self.shape, (*self.shape[:2], *self.window.places))

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("src",) * (self.alg == "max"), ("src",)


CASE = Pool


def draw(rng: Random) -> str:
    lead = [rng.randint(1, 3), *sizes(rng, 1, 140)]
    image, kernel, geometry = draw_window(rng, min(200, 2000 // prod(lead)))
    rank = len(image) + 2
    return (
        f"shape={dims(lead + image)} kernel={dims(kernel)} {geometry} "
        f"alg={rng.choice(('max', 'avg_np', 'avg_p'))} "
        f"layout={layouts(rng, rank, rank, alike=0.85)} {any_pass(rng, rank)}"
    )


def _sizes(given: problems.Descriptor) -> problems.Sizes:
    frame, found = given.sizes(kernel=show_shape(given.along("k")))
    sees_only_padding = any(max(axis["p"], axis["end"]) >= axis["k"] for axis in given.axes)
    return frame._replace(detail=sees_only_padding), found


def _from_benchdnn(row: Row) -> Values:
    invalid_if(row["alg"] == "avg_np" and row.frame.detail, "avg_np over padding alone")
    return from_benchdnn(row) | {"relaxed": options.is_relaxed(row["attr-acc-mode"])}


_ALGORITHM = options.algorithm(
    "max avg_np avg_p", "pooling_", avg_exclude_padding="avg_np", avg_include_padding="avg_p"
)
BENCHDNN = Driver(
    options.ONE_TYPE
    | {"dt": options.types(1, 2), "alg": _ALGORITHM}
    | options.MB
    | options.RELAXED,
    problems.Entries("mb ic! i* o* k* s* p* d*", _sizes, dilation_makes_axis=False),
    _from_benchdnn,
)
