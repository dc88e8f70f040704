"""Running on device memory, guard zones and poison included."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from opval.engines.common.protocol import DeviceMemory
lazy from opval.numerics.buffer import Buffer


@contextmanager
def addresses(
    memory: DeviceMemory | None,
    buffers: Mapping[str, Buffer],
    padded: Callable[[int], int] = lambda size: size,
) -> Iterator[dict[str, int]]:
    """Where a kernel finds each buffer. A device gets a copy of every byte, and gives it back.

    `padded` gives the bytes that belong to a tensor of some size. Its guard zone starts after them.
    """
    if memory is None:
        yield {role: buffer.address for role, buffer in buffers.items()}
        return
    with ExitStack() as allocations:
        bases = {}
        for role, buffer in buffers.items():
            bases[role] = allocations.enter_context(memory.allocate(buffer.guarded.size))
            memory.upload(bases[role], buffer.guarded.data)
        yield {role: bases[role] + buffer.offset for role, buffer in buffers.items()}
        for role, buffer in buffers.items():
            size = buffer.bytes.size
            padding = buffer.guarded[buffer.offset + size : buffer.offset + padded(size)]
            canaries = padding.copy()
            memory.download(bases[role], buffer.guarded.data)
            padding[...] = canaries
