"""Drivers that pick elements of src along one axis, by a tensor of indices."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import main_tensors
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase
from opval.ops.common.sources import canonical_axis
from opval.ops.common.text import FORMAT, MAX_RANK, TAG, per_tensor, shapes, whole_number
lazy from opval.ops.common.space import FLOATS, dims, layout

ROLES = ("src", "indices", "dst")


@dataclass(frozen=True, kw_only=True)
class LookupCase(DirectedCase):
    """Backward, each element of src gets the sum of the gradients of all that picked it."""

    judges_any_format: ClassVar[bool] = True  # for indices of 64 bits
    takes_post_ops: ClassVar[bool] = False
    computes: ClassVar[bool] = False

    shape: tuple[Shape, ...] = param(shapes(*ROLES[:2]))
    axis: int = param(whole_number(), "0")
    dtype: Format = param(FORMAT, "f32")
    index_dtype: Format = param(FORMAT, "s64")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, *ROLES), "abx")

    def __post_init__(self) -> None:
        object.__setattr__(self, "axis", canonical_axis(self.axis, len(self.shape[0])))
        super().__post_init__()

    @property
    def dst_shape(self) -> Shape:
        raise NotImplementedError

    def operands(self) -> dict[str, Tensor]:
        if self.index_dtype.name not in ("s32", "s64"):
            raise BadInput("index_dtype is s32 or s64")
        if self.dtype.bits > 32 or not self.dtype.has_zero or self.dtype.name in ("u32", "bool"):
            raise BadInput(f"{self.driver} takes the types that f32 arithmetic does")
        if self.is_backward and not self.dtype.is_float:
            raise BadInput("a backward pass needs float types")
        if not 0 < self.shape[0][self.axis] < 2**31:
            raise BadInput("the axis must have from 1 to 2^31 - 1 elements to pick from")
        if len(self.dst_shape) > MAX_RANK:
            raise BadInput(f"dst would have more than {MAX_RANK} axes")
        given = dict(zip(ROLES, [*self.shape, self.dst_shape], strict=True))
        return main_tensors(given, (self.dtype, self.index_dtype, self.dtype), self.layout)

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("indices",), ("src",)


def draw_lookup(rng: Random, src: list[int], indices: list[int], axis: int) -> str:
    return (
        f"shape={dims(src, indices)} axis={axis} dtype={rng.choice(FLOATS)} "
        f"index_dtype={rng.choice(('s32', 's64'))} dir={rng.choice(('fwd', 'fwd', 'bwd_data'))} "
        f"layout={layout(rng, src)}:{layout(rng, indices)}:abx"
    )
