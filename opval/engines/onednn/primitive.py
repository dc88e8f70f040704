"""A described case, turned into a kernel that runs on opval's buffers."""

import ctypes
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from opval.engines.common.device import addresses
from opval.engines.common.protocol import DeviceMemory, Kernel
from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.device import Device, HostScalar
from opval.errors import LibraryError
from opval.numerics.buffer import Buffer, byte_size
from opval.numerics.layout import Layout
from opval.ops.common.case import Access, Tensor

# For each argument number, its descriptor and the name of its buffer.
type Arguments = dict[int, tuple[Handle, str]]


class Primitive:
    def __init__(
        self, device: Device, memory: DeviceMemory | None, build: Builder, owner: ExitStack
    ) -> None:
        self._device, self._api, self._memory, self._owner = device, device.api, memory, owner
        self._build = build
        self._layouts: dict[str, Layout] = {}
        self._scratch: dict[str, int] = {}
        self._steps: list[tuple[Handle, Arguments]] = []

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
        for role, (number, given) in build.arguments.items():
            tensor, descriptor = build.case.tensors[role], given or self._chosen(build, number)
            if prefix and Access.WRITE in tensor.access:
                role = self._reserve(prefix + role, descriptor)
            elif not given and tensor.size:
                if layout := self._layout(descriptor, tensor):
                    self._layouts[role] = layout
                else:
                    role = self._reordered(role, tensor, descriptor)
            arguments[number] = descriptor, role
        for name, key in [
            ("workspace", "ARG_WORKSPACE"),
            (f"{prefix}scratchpad", "ARG_SCRATCHPAD"),
        ]:
            descriptor = self._chosen(build, CONSTANTS[key])
            if self._api.memory_desc_get_size(descriptor):
                arguments[CONSTANTS[key]] = descriptor, self._reserve(name, descriptor)
        self._steps.append((self._primitive(build.descriptor), arguments))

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

    def _query(self, descriptor: Handle, what: str, kind: Any) -> Any:
        value = kind()
        self._api.memory_desc_query(descriptor, CONSTANTS[f"query_{what}"], ctypes.byref(value))
        return value

    def _layout(self, descriptor: Handle, tensor: Tensor) -> Layout | None:
        """None if the memory holds more than the elements, such as int8 compensation."""

        def dims(what: str, count: int) -> tuple[int, ...]:
            return tuple(self._query(descriptor, what, ctypes.POINTER(Dims)).contents[:count])

        if self._query(descriptor, "format_kind", ctypes.c_int).value != CONSTANTS["blocked"]:
            return None
        count = self._query(descriptor, "inner_nblks_s32", ctypes.c_int32).value
        blocks = tuple(zip(dims("inner_idxs", count), dims("inner_blks", count), strict=True))
        layout = Layout(tensor.shape, dims("strides", len(tensor.shape)), blocks)
        is_whole = byte_size(tensor.format, layout) == self._api.memory_desc_get_size(descriptor)
        is_same = layout.padded_shape == dims("padded_dims", len(tensor.shape))
        return layout if is_whole and is_same else None

    def _reordered(self, role: str, tensor: Tensor, packed: Handle) -> str:
        """Have the library pack a row-major input into scratch memory. Returns that one's name."""
        if Access.WRITE in tensor.access:
            raise LibraryError(f"oneDNN chose a layout for {role} that opval cannot read")
        name, engine = self._reserve(f"packed {role}", packed), self._device.engine
        plain = self._owner.enter_context(self._device.plain(tensor.shape, tensor.format.name))
        arguments = "reorder_primitive_desc_create", plain, engine, packed, engine, None
        with self._api.created("primitive_desc", *arguments) as reorder:
            sides = {CONSTANTS["ARG_SRC_0"]: (plain, role), CONSTANTS["ARG_DST"]: (packed, name)}
            self._steps.append((self._primitive(reorder), sides))
        return name
