"""Drivers with any number of sources, `src0`, `src1` and so on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from opval.errors import BadInput
from opval.numerics.formats import Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import FusedCase, main_tensors
from opval.ops.common.benchdnn import Row, Values
from opval.ops.common.case import Tensor, param
from opval.ops.common.text import FORMAT, TAG, joined

MAX_SOURCES = 1024


@dataclass(frozen=True, kw_only=True)
class ManySourcesCase(FusedCase):
    """`dtype` and `layout` have one value for all, or `sources:dst`, or one for each tensor."""

    takes_post_ops: ClassVar[bool] = False

    dtype: tuple[Format, ...] = param(joined(FORMAT), "f32")
    layout: tuple[Tag, ...] = param(joined(TAG), "abx")

    def __post_init__(self) -> None:
        for key in ("dtype", "layout"):
            *sources, dst = getattr(self, key)
            if len(sources) not in (0, 1, len(self.sources)):
                raise BadInput(f"{key} needs 1, 2 or {len(self.sources) + 1} values")
            if len(set(sources)) == 1:
                object.__setattr__(self, key, (dst,) if sources[0] == dst else (sources[0], dst))
        super().__post_init__()

    @property
    def sources(self) -> list[str]:
        raise NotImplementedError

    def described(self, shapes: Sequence[Shape], dst: Shape) -> dict[str, Tensor]:
        if len(shapes) > MAX_SOURCES:
            raise BadInput(f"there are more than {MAX_SOURCES} sources")
        count = len(shapes) + 1
        formats = self.dtype[:1] * (count - len(self.dtype)) + self.dtype
        tags = self.layout[:1] * (count - len(self.layout)) + self.layout
        return main_tensors(
            dict(zip([*self.sources, "dst"], [*shapes, dst], strict=True)), formats, tags
        )


def sources_from_benchdnn(row: Row, count: int) -> Values:
    for key in ("stag", "scales"):
        if row.get(key, "").count(":") + 1 not in (1, count):
            raise BadInput(f"--{key} needs one value, or one for each of {count} sources")
    # With no tag for dst, the library is told nothing about it, and copies the first source.
    dst_type = row["sdt"].partition(":")[0] if row["dtag"] == "undef" else row["ddt"]
    layouts = row.layouts([*row["stag"].split(":"), row["dtag"]])
    return {"dtype": f"{row['sdt']}:{dst_type}", "layout": ":".join(layouts)}
