"""Drivers with one source and one result."""

from dataclasses import dataclass

from opval.errors import BadInput
from opval.numerics.formats import S8, U8, Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import FusedCase, main_tensors
from opval.ops.common.benchdnn import Row, Values
from opval.ops.common.case import Case, Tensor, param
from opval.ops.common.text import FORMAT, TAG, per_tensor


@dataclass(frozen=True, kw_only=True)
class OneSourceCase(FusedCase):
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, "src", "dst"), "f32")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, "src", "dst"), "abx")

    @property
    def is_copy_or_relu(self) -> bool:
        """Apart from its attributes."""
        return False

    def pair(self, src: Shape, dst: Shape) -> dict[str, Tensor]:
        return main_tensors({"src": src, "dst": dst}, self.dtype, self.layout)


def only_moves_bytes(case: Case) -> bool:
    """Whether each element of dst is that byte of src, or 0, which no engine needs to widen."""
    return (
        isinstance(case, OneSourceCase)
        and case.dtype in ((S8, S8), (U8, U8))
        and case.is_copy_or_relu
        and case.given.keys() <= {"shape", "alg", "dtype", "layout", "inplace", "threads", "isa"}
    )


def canonical_axis(axis: int, rank: int) -> int:
    """Counted from the front."""
    if not -rank <= axis < rank:
        raise BadInput(f"there is no axis {axis} in a tensor of {rank} axes")
    return axis % rank


def from_benchdnn(row: Row, unset_dtag: str = "any") -> Values:
    """Of `--dt` and `--tag`, or of `--sdt`, `--ddt`, `--stag` and `--dtag`."""
    tags = row["tag"] if "tag" in row else f"{row['stag']}:{row['dtag']}"
    src, dst = row.layouts([*tags.split(":"), "any"][:2], ["abx", unset_dtag])
    found = {key: row[key] for key in ("alg", "axis", "group") if key in row}
    if "dir" in row:
        found["dir"] = row.direction()
        # The backward pass reads dst as the forward pass left it, which is like src.
        if dst == "any" and found["dir"] == "bwd_data":
            dst = src
    dtype = row["dt"] if "dt" in row else f"{row['sdt']}:{row['ddt']}"
    return found | {"dtype": dtype, "layout": f"{src}:{dst}"}
