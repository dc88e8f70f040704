"""dst = src0 where the byte of cond is not zero, else src1."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import BOOL, FORMATS, S8, U8, Format
from opval.numerics.layout import ROW_MAJOR, Shape, Tag
from opval.ops.common.case import Access, Case, Tensor, param
from opval.ops.common.text import FORMAT, SHAPE, TAG, one_of, per_tensor
lazy from opval.ops.common.space import TYPES, dims, layout, shape

SOURCES = ("src0", "src1")


@dataclass(frozen=True, kw_only=True)
class Where(Case):
    """A scalar source is a tensor of one element, with the rank of the others."""

    driver: ClassVar[str] = "where"
    judges_any_format: ClassVar[bool] = True

    shape: Shape = param(SHAPE)
    dtype: Format = param(FORMAT, "f32")
    cond: Format = param(FORMAT, "s8")
    layout: Tag = param(TAG, "abx")
    sources: tuple[str, ...] = param(
        per_tensor(one_of("kind of source", ("tensor", "scalar")), *SOURCES), "tensor"
    )

    def declare(self) -> dict[str, Tensor]:
        if self.cond not in (S8, U8, BOOL):
            raise BadInput("cond is one byte: s8, u8 or bool")
        kinds = {
            "tensor": Tensor(self.shape, self.dtype, self.layout),
            "scalar": Tensor((1,) * len(self.shape), self.dtype, ROW_MAJOR),
        }
        return {role: kinds[kind] for role, kind in zip(SOURCES, self.sources, strict=True)} | {
            "cond": Tensor(self.shape, self.cond, self.layout),
            "dst": Tensor(self.shape, self.dtype, self.layout, Access.WRITE),
        }


CASE = Where


def draw(rng: Random) -> str:
    src = shape(rng)
    sources = rng.choices(("tensor", "tensor", "scalar"), k=2)
    return (
        f"shape={dims(src)} dtype={rng.choice(rng.choice((TYPES, list(FORMATS))))} "
        f"cond={rng.choice(('s8', 'u8', 'bool'))} layout={layout(rng, src)} "
        f"sources={':'.join(sources)}"
    )
