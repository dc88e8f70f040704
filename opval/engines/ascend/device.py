"""One card: its memory, its streams and their overflow modes."""

import ctypes
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from opval.engines.ascend.api import CONSTANTS, Api, CallFailed, Missing
from opval.errors import EngineUnavailable, Unsupported

VARIABLE = "TILE_FWK_DEVICE_ID"
_MODES = {"saturate": "ACL_RT_OVERFLOW_MODE_SATURATION", "inf_nan": "ACL_RT_OVERFLOW_MODE_INFNAN"}
_STATUS_BYTES = 64  # the only size that aclrtGetOverflowStatus takes


def device_index(named: str) -> int:
    source, text = ("--device", named) if named else (VARIABLE, os.environ.get(VARIABLE, ""))
    if not re.fullmatch(r"[0-9]{0,9}", text.strip()):
        raise EngineUnavailable(f"{source} must be the number of an Ascend device, not {text!r}")
    return int(text.strip() or 0)


class Device:
    def __init__(self, api: Api, index: int, owner: ExitStack) -> None:
        self.api = api
        try:
            api.aclInit(None)
            owner.callback(api.release, "aclFinalize")
        except CallFailed as error:
            if error.status != "ACL_ERROR_REPEAT_INITIALIZE":
                raise
        count = ctypes.c_uint32()
        api.aclrtGetDeviceCount(ctypes.byref(count))
        self.count = count.value
        if index >= self.count:
            raise EngineUnavailable(f"{api.path} sees {self.count} devices, so no device {index}")
        api.aclrtSetDevice(index)
        owner.callback(api.release, "aclrtResetDevice", index)
        self.soc: str = (api.aclrtGetSocName() or b"an unnamed SoC").decode(errors="replace")
        self.mode = "inf_nan" if self._set_mode("inf_nan") else "saturate"
        self._stream = owner.enter_context(self._new_stream())

    def version(self) -> str:
        try:
            text = ctypes.create_string_buffer(CONSTANTS["ACL_PKG_VERSION_MAX_SIZE"])
            self.api.aclsysGetVersionStr(b"runtime", text)
            return text.value.decode(errors="replace")
        except Missing, CallFailed:  # older releases tell only the version of their interface
            parts = [ctypes.c_int32() for _ in range(3)]
            self.api.aclrtGetVersion(*map(ctypes.byref, parts))
            return "with ACL " + ".".join(str(part.value) for part in parts)

    def _set_mode(self, mode: str) -> bool:
        """Whether the SoC has it. It holds for streams that are created afterwards."""
        try:
            self.api.aclrtSetDeviceSatMode(CONSTANTS[_MODES[mode]])
        except CallFailed as error:
            if error.status != "ACL_ERROR_RT_FEATURE_NOT_SUPPORT":
                raise
            return False
        return True

    @contextmanager
    def _new_stream(self) -> Iterator[int]:
        stream = ctypes.c_void_p()
        self.api.aclrtCreateStream(ctypes.byref(stream))
        try:
            yield stream.value or 0
        finally:
            self.api.release("aclrtDestroyStream", stream)

    @contextmanager
    def stream(self, mode: str | None) -> Iterator[int]:
        """The usual stream, or for an overflow mode a new one."""
        if mode is None:
            yield self._stream
            return
        if not self._set_mode(mode):
            raise Unsupported(f"{self.soc} has no {mode} mode")
        try:
            with self._new_stream() as stream:
                self.api.aclrtSetStreamOverflowSwitch(stream, 1)
                yield stream
        finally:
            self.api.release("aclrtSetDeviceSatMode", CONSTANTS[_MODES[self.mode]])

    def has_overflowed(self, stream: int) -> bool:
        status = memoryview(bytearray(_STATUS_BYTES))
        with self.allocate(_STATUS_BYTES) as address:
            self.upload(address, status)
            self.api.aclrtGetOverflowStatus(address, _STATUS_BYTES, stream)
            self.api.aclrtSynchronizeStream(stream)
            self.download(address, status)
        return any(status[:4])

    @contextmanager
    def allocate(self, size: int) -> Iterator[int]:
        address, policy = ctypes.c_void_p(), CONSTANTS["ACL_MEM_MALLOC_HUGE_FIRST"]
        self.api.aclrtMalloc(ctypes.byref(address), max(size, 1), policy)  # it refuses 0
        try:
            yield address.value or 0
        finally:
            self.api.release("aclrtFree", address)

    def upload(self, address: int, data: memoryview) -> None:
        self._copy(address, _host(data), data.nbytes, "ACL_MEMCPY_HOST_TO_DEVICE")

    def download(self, address: int, data: memoryview) -> None:
        self._copy(_host(data), address, data.nbytes, "ACL_MEMCPY_DEVICE_TO_HOST")

    def _copy(self, target: object, source: object, size: int, kind: str) -> None:
        self.api.aclrtMemcpy(target, size, source, size, CONSTANTS[kind])


def _host(data: memoryview) -> object:
    return ctypes.byref(ctypes.c_char.from_buffer(data))
