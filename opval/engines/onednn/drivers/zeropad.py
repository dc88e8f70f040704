from collections.abc import Mapping
from contextlib import ExitStack

from opval.engines.common.device import addresses
from opval.engines.common.protocol import Kernel
from opval.engines.onednn.api import MEMORY_ALLOCATE, Handle
from opval.engines.onednn.device import Device
from opval.errors import Unsupported
from opval.numerics.buffer import Buffer
from opval.ops.zeropad import ZeroPad


def prepare(case: ZeroPad, device: Device, owner: ExitStack) -> Kernel:
    """oneDNN has no primitive for it, but exports the function that its primitives call."""
    if case.dtype.bits < 8:
        raise Unsupported("opval asks oneDNN to pad only whole bytes")
    descriptor = owner.enter_context(device.described(case.tensors["dst"]))
    # It says only when it runs that it lacks a type, as older releases do f64.
    with (
        device.tagged((1, 1), case.dtype.name, "aB8b") as small,
        device.memory(small, MEMORY_ALLOCATE) as memory,
    ):
        _pad(device, memory)

    def run(buffers: Mapping[str, Buffer]) -> None:
        with (
            addresses(device if device.is_gpu else None, buffers) as at,
            device.memory(descriptor, at["dst"]) as memory,
        ):
            _pad(device, memory)

    return Kernel(run, "zero_pad")


def _pad(device: Device, memory: Handle) -> None:
    device.api.impl_zero_pad(memory, device.stream)
    device.api.stream_wait(device.stream)
