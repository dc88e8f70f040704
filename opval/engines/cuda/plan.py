"""The calls that compute one case on the card."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opval.engines.common.device import addresses
from opval.engines.common.protocol import Accepts, Kernel
from opval.engines.cuda.device import Device
from opval.errors import require
from opval.numerics.buffer import Buffer, byte_size
from opval.numerics.formats import F32, U8, Format
from opval.numerics.layout import ANY, Layout, Shape, Tag
from opval.ops.common.attributes import PostOp, Sum
from opval.ops.common.case import Case, Tensor

type Addresses = Mapping[str, int]
_MARGIN = 4096


@dataclass(frozen=True)
class At:
    """Stands for a tensor's device address, which is known only in a run."""

    role: str
    offset: int = 0


def split_sum(steps: tuple[PostOp, ...]) -> tuple[float, tuple[PostOp, ...]]:
    """The libraries' `beta`, which weighs the old result, and the post-ops that follow that."""
    if steps and isinstance(steps[0], Sum) and not steps[0].zero_point:
        return steps[0].scale, steps[1:]
    return 0.0, steps


def broadcasting_strides(layout: Layout) -> Shape:
    return tuple(step * (size > 1) for size, step in zip(layout.shape, layout.strides, strict=True))


class Plan:
    def __init__(self, device: Device, case: Case, owner: ExitStack, accepts: Accepts) -> None:
        self.device, self.case, self.owner = device, case, owner
        self.accepts = accepts
        self.tensors = dict(case.tensors)
        self.steps: list[Callable[[Addresses], object]] = []
        self.implementation = ""
        self._chosen: dict[str, Layout] = {}
        self._calls_library = False

    def layout(self, role: str) -> Layout:
        role = self.case.aliases.get(role, role)
        layout = self._chosen.get(role) or self.tensors[role].layout
        require(not layout.blocks, "the cuda engine has no blocked layouts")
        return layout

    def prefer(self, role: str, tag: Tag) -> None:
        """Choose the layout, if the case leaves it open."""
        if self.tensors[role].tag == ANY:
            self._chosen[role] = tag.layout(self.tensors[role].shape)

    def scratch(self, role: str, shape: Shape, format: Format = F32) -> At:
        self.tensors[role] = Tensor(shape, format)
        return At(role)

    def workspace(self, size: int) -> At | None:
        return self.scratch("workspace", (size,), U8) if size else None

    def call(self, function: Callable[..., object], *arguments: Any) -> None:
        """Add a call into a library."""
        self._calls_library = True
        self.steps.append(
            lambda at: function(
                *(
                    at[each.role] + each.offset if isinstance(each, At) else each
                    for each in arguments
                )
            )
        )

    @cached_property
    def overflow_flag(self) -> int:
        """The address of a word that is cleared before each run, for kernels to set."""
        flag = self.owner.enter_context(self.device.allocate(4))
        self.steps.insert(0, lambda at: self.device.driver.cuMemsetD32_v2(flag, 0, 1))
        return flag

    def kernel(self) -> Kernel:
        sizes = {role: byte_size(t.format, self.layout(role)) for role, t in self.tensors.items()}
        if self._calls_library:
            self._rehearse(sizes)
        scratch = {role: size for role, size in sizes.items() if role not in self.case.tensors}
        probe = self._probe if self.case.overflow else None
        return Kernel(self._run, self.implementation, self._chosen, scratch, probe)

    def _rehearse(self, sizes: Mapping[str, int]) -> None:
        """Run on zeros: many functions decline a problem only when they are called."""
        with ExitStack() as memory:
            at = {
                role: memory.enter_context(self.device.zeros(size + 2 * _MARGIN)) + _MARGIN
                for role, size in sizes.items()
            }
            self._execute(at)

    def _run(self, buffers: Mapping[str, Buffer]) -> None:
        distinct = {role: buffers[role] for role in buffers if role not in self.case.aliases}
        with addresses(self.device, distinct) as at:
            self._execute(at)

    def _execute(self, at: Addresses) -> None:
        at = {**at, **{output: at[source] for output, source in self.case.aliases.items()}}
        for step in self.steps:
            step(at)
        self.device.driver.cuCtxSynchronize()

    def _probe(self) -> bool:
        word = bytearray(4)
        self.device.download(self.overflow_flag, memoryview(word))
        return any(word)
