"""Conversion from any format to any other, in a chosen rounding mode."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import BOOL, FORMATS, HIF8, Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.case import Access, Case, Tensor, param
from opval.ops.common.text import FLAG, FORMAT, SHAPE, TAG, one_of, optional, per_tensor
lazy from opval.ops.common.space import TYPES, dims, flag, layouts, shape

ROUNDINGS = ("none", "rint", "round", "floor", "ceil", "trunc", "odd")


@dataclass(frozen=True, kw_only=True)
class Cast(Case):
    driver: ClassVar[str] = "cast"
    judges_any_format: ClassVar[bool] = True

    shape: Shape = param(SHAPE)
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, "src", "dst"))
    layout: tuple[Tag, ...] = param(per_tensor(TAG, "src", "dst"), "abx")
    rounding: str = param(one_of("rounding mode", ROUNDINGS), "none")
    saturate: bool = param(FLAG, "false")
    tile: Shape | None = param(optional(SHAPE), "none")  # for engines that let the caller tile

    def declare(self) -> dict[str, Tensor]:
        if self.tile and (len(self.tile) != len(self.shape) or 0 in self.tile):
            raise BadInput(f"tile needs {len(self.shape)} sizes, each at least 1")
        return {
            "src": Tensor(self.shape, self.dtype[0], self.layout[0]),
            "dst": Tensor(self.shape, self.dtype[1], self.layout[1], Access.WRITE),
        }

    @property
    def mode(self) -> str:
        """`rounding`, with `none` resolved: toward zero to an integer, as in C; else to nearest."""
        if self.rounding != "none":
            return self.rounding
        return self.dtype[1].nearest if self.dtype[1].is_float else "trunc"

    @property
    def can_round(self) -> bool:
        """Whether the mode makes a difference to any value."""
        src, dst = self.dtype
        if src is dst or not dst.is_float:
            return src.is_float and src is not dst and dst is not BOOL
        is_finer = src.is_float and src.min_subnormal < dst.min_subnormal
        return is_finer or dst is HIF8 or src.precision > dst.precision or self.can_overflow

    @property
    def can_overflow(self) -> bool:
        """Whether a finite value can lie beyond the range of `dst`."""
        src, dst = self.dtype
        return dst is not BOOL and (src.min < dst.min or src.max > dst.max)


CASE = Cast


def draw(rng: Random) -> str:
    src = shape(rng, most=4)
    pair = (rng.choice(rng.choice((TYPES, list(FORMATS)))) for _ in range(2))
    return (
        f"shape={dims(src)} dtype={':'.join(pair)} layout={layouts(rng, src, src)} "
        f"rounding={rng.choice(('none', 'rint', *ROUNDINGS))} saturate={flag(rng, 0.5)}"
    )
