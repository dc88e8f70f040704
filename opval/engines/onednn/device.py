"""A oneDNN engine and stream, with the memory and the primitives that live on them."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from opval.engines.onednn.api import CONSTANTS, MEMORY_ALLOCATE, Api, Dims, Handle, Owned
from opval.errors import EngineUnavailable, Unsupported
from opval.numerics.formats import Format
from opval.numerics.layout import ANY, ROW_MAJOR
from opval.ops.common.case import Tensor

_FIRST_RELEASE = {
    **dict.fromkeys(("f8_e5m2", "f8_e4m3"), (3, 4)),
    **dict.fromkeys(("s4", "u4"), (3, 5)),
    "e8m0": (3, 6),
    "f4_e2m1": (3, 7),
    "s64": (3, 11),
}


class HostScalar(ctypes.c_void_p):
    """The descriptor of one value that is copied from host memory, whatever the device."""


def splits_bytes(tensor: Tensor) -> bool:
    """Whether it has rows that start inside a byte, which oneDNN takes at most from a tag."""
    return tensor.format.bits == 4 and any(n > 1 and n % 2 for n in tensor.layout.strides)


class Device:
    def __init__(self, api: Api, name: str, owner: ExitStack) -> None:
        parts = re.fullmatch(r"(cpu|gpu)(?::([0-9]{1,4}))?|0?", name.lower())
        if not parts:
            raise EngineUnavailable(f"oneDNN's devices are cpu, gpu and gpu:N, not {name!r}")
        kind, index = parts[1] or "cpu", int(parts[2] or 0)
        self.api, self.is_gpu = api, kind == "gpu"
        self.name = f"gpu:{index}" if self.is_gpu else kind
        gpu_runtime = api.version().contents.gpu_runtime
        if self.is_gpu and not gpu_runtime:
            raise EngineUnavailable(f"{api.path} was built without a GPU runtime")
        if index >= (count := api.engine_get_count(CONSTANTS[kind])):
            raise EngineUnavailable(f"{api.path} sees {count} {kind} devices, so no {kind}:{index}")
        self._is_opencl = self.is_gpu and gpu_runtime == CONSTANTS["RUNTIME_OCL"]
        self.engine = owner.enter_context(
            api.created("engine", "engine_create", CONSTANTS[kind], index)
        )
        self.stream = owner.enter_context(
            api.created("stream", "stream_create", self.engine, CONSTANTS["stream_in_order"])
        )

    def type_of(self, format: Format) -> int:
        if format.name not in CONSTANTS or self.api.release < _FIRST_RELEASE.get(
            format.name, (3, 0)
        ):
            raise Unsupported(f"this release of oneDNN has no type {format}")
        return CONSTANTS[format.name]

    def described(self, tensor: Tensor) -> Owned:
        """A memory descriptor for a tensor in its own layout, which is row-major for `any`."""
        self.type_of(tensor.format)
        shape, format = tensor.shape, tensor.format.name
        if tensor.layout.blocks or splits_bytes(tensor):
            tag = ROW_MAJOR if tensor.tag == ANY else tensor.tag
            return self.tagged(shape, format, tag.spelled_out(len(shape)))
        return self.plain(shape, format, tensor.layout.strides)

    def plain(
        self, shape: Sequence[int], format: str, strides: Sequence[int] | None = None
    ) -> Owned:
        """A memory descriptor without blocks; row-major unless it has strides."""
        arguments = len(shape), Dims(*shape), CONSTANTS[format], strides and Dims(*strides)
        return self.api.created("memory_desc", "memory_desc_create_with_strides", *arguments)

    def tagged(self, shape: Sequence[int], format: str, tag: str) -> Owned:
        """A memory descriptor for a layout such as aBcd16b, which need not have a constant."""
        arguments = len(shape), Dims(*shape), CONSTANTS[format]
        if number := self.api.format_tags.get(tag):
            return self.api.created(
                "memory_desc", "memory_desc_create_with_tag", *arguments, number
            )
        create = "memory_desc_create_with_string_tag"
        return self.api.created("memory_desc", create, *arguments, tag.encode())

    def memory(self, descriptor: Handle, address: int | Handle, *more: int) -> Owned:
        if more:
            handles = (Handle * (1 + len(more)))(address, *more)
            arguments = descriptor, self.engine, len(handles), handles
            return self.api.created("memory", "memory_create_v2", *arguments)
        if isinstance(descriptor, HostScalar):
            return self.api.created("memory", "memory_create_host_scalar", descriptor, address)
        if self._is_opencl:  # its default is a cl_mem, which cannot start inside a guard zone
            usm = descriptor, self.engine, CONSTANTS["ocl_interop_usm"], address
            return self.api.created("memory", "ocl_interop_memory_create", *usm)
        return self.api.created("memory", "memory_create", descriptor, self.engine, address)

    @contextmanager
    def allocate(self, size: int) -> Iterator[int]:
        with self.plain([size], "u8") as raw, self.memory(raw, MEMORY_ALLOCATE) as memory:
            address = Handle()
            self.api.memory_get_data_handle(memory, ctypes.byref(address))
            yield address.value or 0

    def upload(self, address: int, data: memoryview) -> None:
        with self._mapped(address, data.nbytes) as mapped:
            mapped[:] = data

    def download(self, address: int, data: memoryview) -> None:
        with self._mapped(address, data.nbytes) as mapped:
            data[:] = mapped

    @contextmanager
    def _mapped(self, address: int, size: int) -> Iterator[memoryview]:
        with self.plain([size], "u8") as raw, self.memory(raw, address) as memory:
            host = Handle()
            self.api.memory_map_data(memory, ctypes.byref(host))
            try:
                yield memoryview((ctypes.c_char * size).from_address(host.value or 0)).cast("B")
            finally:
                self.api.memory_unmap_data(memory, host)
