"""Host memory between inaccessible pages, reused from one run to the next."""

import ctypes
import mmap
from collections import defaultdict
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache

import numpy as np

from opval.checking.tripwire import Tripwire
from opval.numerics.formats import Array

GUARD_BYTES = 4096  # of canaries, on each side that does not touch a fence
_FENCE_BYTES = 2**20
_KEPT_BYTES = 2**26
_HUGE_PAGES_FROM = 2**22
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_mprotect = ctypes.CDLL(None, use_errno=True).mprotect
_mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


class Placement(IntEnum):
    ALIGNED = 0
    AGAINST_END = 1
    AGAINST_START = 2


class _Slot:
    def __init__(self, capacity: int) -> None:
        pages = mmap.mmap(-1, capacity + 2 * _FENCE_BYTES, flags=mmap.MAP_PRIVATE)
        if capacity >= _HUGE_PAGES_FROM and hasattr(mmap, "MADV_HUGEPAGE"):
            with suppress(OSError):  # a kernel may be built without them
                pages.madvise(mmap.MADV_HUGEPAGE)
        self.bytes = np.frombuffer(pages, np.uint8)[_FENCE_BYTES:-_FENCE_BYTES]
        self.start = self.bytes.ctypes.data
        self.set_fences(0)

    def set_fences(self, protection: int) -> None:
        for address in (self.start - _FENCE_BYTES, self.start + self.bytes.size):
            if _mprotect(address, _FENCE_BYTES, protection):
                raise OSError(ctypes.get_errno(), "mprotect failed")

    def __contains__(self, address: int) -> bool:
        return -_FENCE_BYTES <= address - self.start < self.bytes.size + _FENCE_BYTES


@lru_cache(4096)
def _capacity(size: int) -> int:
    """One of few sizes. Placements touch both ends of a slot, so a large one must fit closely."""
    step = max(1 << size.bit_length() - 6 * (size > 4 * _HUGE_PAGES_FROM), mmap.PAGESIZE)
    return -(-size // step) * step


class Arena:
    def __init__(self) -> None:
        self._free: defaultdict[int, list[_Slot]] = defaultdict(list)
        self._taken: dict[str, _Slot] = {}
        self._kept_bytes = 0
        # The first address at which a fence of each buffer was touched.
        self.trespasses: dict[str, int] = {}
        self.tripwire = Tripwire(self._absorb)

    def take(
        self, name: str, size: int, placement: Placement, alignment: int
    ) -> tuple[Array, int, int]:
        """`size` bytes with their guard zones, their offset in those, and their address."""
        capacity = _capacity(size + 2 * GUARD_BYTES + alignment)
        if free := self._free[capacity]:
            slot = free.pop()
            self._kept_bytes -= capacity
        else:
            slot = _Slot(capacity)
        self._taken[name] = slot
        start = (GUARD_BYTES, (capacity - size) // alignment * alignment, 0)[placement]
        offset = min(start, GUARD_BYTES)
        return slot.bytes[start - offset : start + size + GUARD_BYTES], offset, slot.start + start

    def release(self) -> None:
        """Take back all buffers."""
        for name, slot in self._taken.items():
            if name not in self.trespasses:
                self._free[slot.bytes.size].append(slot)
                self._kept_bytes += slot.bytes.size
        self._taken.clear()
        self.trespasses.clear()

    def trim(self) -> None:
        """Release, and give the largest back to the system if many are left over."""
        self.release()
        while self._kept_bytes > _KEPT_BYTES:
            largest = max(self._free)
            self._kept_bytes -= largest * len(self._free.pop(largest))

    def _absorb(self, address: int) -> bool:
        for name, slot in self._taken.items():
            if address in slot:
                self.trespasses.setdefault(name, address)
                slot.set_fences(mmap.PROT_READ | mmap.PROT_WRITE)
                return True
        return False


def keep_freed_memory() -> None:
    """Stop glibc from returning NumPy's temporaries to the system, only to fault them in again."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**26)
