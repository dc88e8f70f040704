"""Forward and backward passes, and computing in place."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, ClassVar, Self

from opval.errors import BadInput
from opval.numerics.layout import ANY
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Access, Tensor, param
from opval.ops.common.text import FLAG, Codec, one_of


class Direction(StrEnum):
    FWD = "fwd"
    FWD_TRAIN = "fwd_train"
    BWD_DATA = "bwd_data"
    BWD_WEIGHTS = "bwd_weights"
    BWD = "bwd"  # data and weights at once


def directions(*backward: Direction) -> Direction:
    """Declare `dir` for a driver that has these backward passes."""
    choices = one_of("direction", [Direction.FWD, Direction.FWD_TRAIN, *backward])
    return param(Codec(lambda text: Direction(choices.parse(text))), "fwd")


@dataclass(frozen=True, kw_only=True)
class DirectedCase(FusedCase):
    """`operands` are the forward pass's. A gradient `diff_<role>` is like its tensor."""

    computes: ClassVar[bool] = True  # False if it only moves data, of whatever type
    training_rounds_more: ClassVar[bool] = False  # if `fwd_train` has other bounds than `fwd`

    dir: Direction = directions(Direction.BWD_DATA)

    @property
    def is_backward(self) -> bool:
        return self.dir.startswith("bwd")

    @property
    def forward(self) -> Self:
        changes: dict[str, Any] = {"inplace": False} if self.aliases else {}
        return replace(self, dir=Direction.FWD_TRAIN, **changes)

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The forward tensors that the backward pass reads, and those whose gradients it gives."""
        return (), ("src",)

    def declare(self) -> dict[str, Tensor]:
        if not self.is_backward:
            return super().declare()
        if self.post_ops or self.scales or self.zero_points:
            raise BadInput("a backward pass takes no post-ops, scales or zero points")
        operands = self.operands()
        reads, gradients = ([r for r in roles if r in operands] for roles in self.backward_roles())
        tensors = {role: operands[role].used_for(Access.READ) for role in reads}
        tensors["diff_dst"] = operands["dst"].used_for(Access.READ)
        tensors |= {f"diff_{r}": operands[r].used_for(Access.WRITE) for r in gradients}
        if self.computes and not all(tensor.format.is_float for tensor in tensors.values()):
            raise BadInput("a backward pass needs float types")
        return tensors


@dataclass(frozen=True, kw_only=True)
class InPlaceCase(FusedCase):
    """With `inplace`, the output takes the memory of the first source, or of `diff_dst`."""

    inplace: bool = param(FLAG, "false")

    @property
    def aliases(self) -> Mapping[str, str]:
        if not self.inplace:
            return {}
        if "diff_src" in self.tensors:
            return {"diff_src": "diff_dst"}
        return {"dst": next(iter(self.tensors))}

    def __post_init__(self) -> None:
        super().__post_init__()
        for output, source in self.aliases.items():
            written, read = self.tensors[output], self.tensors[source]
            if (written.shape, written.format) != (read.shape, read.format):
                raise BadInput(f"in place, {output} needs the shape and type of {source}")
            if read.layout.is_broadcast or (written.tag != ANY and written.layout != read.layout):
                raise BadInput(f"in place, {output} needs the layout of {source}")
