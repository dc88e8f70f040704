"""A described case, turned into a kernel that runs on opval's buffers."""

import ctypes
from collections.abc import Mapping
from contextlib import ExitStack

from opval.engines.common.device import addresses
from opval.engines.common.protocol import DeviceMemory, Kernel
from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.chosen import proven_layout
from opval.engines.onednn.device import Device, HostScalar
from opval.numerics.buffer import Buffer
from opval.numerics.layout import Layout
from opval.ops.common.case import Access

# For each argument number, its descriptor and the name of its buffer.
type Arguments = dict[int, tuple[Handle, str]]
type Step = tuple[Handle, Arguments]


class Primitive:
    def __init__(
        self, device: Device, memory: DeviceMemory | None, build: Builder, owner: ExitStack
    ) -> None:
        self._device, self._api, self._memory, self._owner = device, device.api, memory, owner
        self._build = build
        self._layouts: dict[str, Layout] = {}
        self._scratch: dict[str, int] = {}
        self._steps: list[Step] = []

    def kernel(self) -> Kernel:
        build = self._build
        workspace = self._chosen(build, CONSTANTS["ARG_WORKSPACE"])
        if build.forward and self._api.memory_desc_get_size(workspace):
            self._add_step(build.forward, "forward ")
        self._add_step(build, "")
        name = ctypes.c_char_p()
        query = CONSTANTS["query_impl_info_str"]
        self._api.primitive_desc_query(build.descriptor, query, 0, ctypes.byref(name))
        return Kernel(self._run, (name.value or b"").decode(), self._layouts, self._scratch)

    def _add_step(self, build: Builder, prefix: str) -> None:
        """A step with a `prefix` is not under test, and writes only to scratch memory."""
        arguments: Arguments = {}
        unpacking: list[Step] = []
        for role, (number, given) in build.arguments.items():
            tensor, descriptor = build.case.tensors[role], given or self._chosen(build, number)
            if prefix and Access.WRITE in tensor.access:
                role = self._reserve(prefix + role, descriptor)
            elif not given and tensor.size:
                if layout := proven_layout(self._device, descriptor, tensor):
                    self._layouts[role] = layout
                else:  # the library's reorder goes between a row-major buffer and scratch memory
                    row_major = self._device.plain(tensor.shape, tensor.format.name)
                    plain = self._owner.enter_context(row_major), role
                    role = self._reserve(f"packed {role}", descriptor)
                    if Access.READ in tensor.access:
                        self._steps.append(self._reorder(plain, (descriptor, role)))
                    if Access.WRITE in tensor.access:
                        unpacking.append(self._reorder((descriptor, role), plain))
            arguments[number] = descriptor, role
        for name, key in [
            ("workspace", "ARG_WORKSPACE"),
            (f"{prefix}scratchpad", "ARG_SCRATCHPAD"),
        ]:
            descriptor = self._chosen(build, CONSTANTS[key])
            if self._api.memory_desc_get_size(descriptor):
                arguments[CONSTANTS[key]] = descriptor, self._reserve(name, descriptor)
        self._steps += [(self._primitive(build.descriptor), arguments), *unpacking]

    def _reserve(self, name: str, descriptor: Handle) -> str:
        self._scratch[name] = self._api.memory_desc_get_size(descriptor)
        return name

    def _run(self, buffers: Mapping[str, Buffer]) -> None:
        with addresses(self._memory, buffers) as at:
            for primitive, arguments in self._steps:
                placed = {
                    number: (
                        desc,
                        buffers[role].address if isinstance(desc, HostScalar) else at[role],
                    )
                    for number, (desc, role) in arguments.items()
                }
                self._device.execute(primitive, placed)

    def _primitive(self, descriptor: Handle) -> Handle:
        created = self._api.created("primitive", "primitive_create", descriptor)
        return self._owner.enter_context(created)

    def _chosen(self, build: Builder, number: int) -> Handle:
        query = CONSTANTS["query_exec_arg_md"]
        return Handle(self._api.primitive_desc_query_md(build.descriptor, query, number))

    def _reorder(self, source: tuple[Handle, str], target: tuple[Handle, str]) -> Step:
        engine = self._device.engine
        arguments = "reorder_primitive_desc_create", source[0], engine, target[0], engine, None
        with self._api.created("primitive_desc", *arguments) as reorder:
            sides = {CONSTANTS["ARG_SRC_0"]: source, CONSTANTS["ARG_DST"]: target}
            return self._primitive(reorder), sides
