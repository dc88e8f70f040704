"""A few shared bytes in which a worker says what it is doing, to be read if it dies or hangs."""

import mmap
import struct
import time
from typing import NamedTuple

from opval.results import Fill

_RECORD = struct.Struct("d8p200p")
# After the record, the runner says in one byte how many cores the worker may use.
SIZE = _RECORD.size + 1


class Activity(NamedTuple):
    seconds_in_call: float
    fill: Fill | None
    implementation: str


class Heartbeat:
    def __init__(self, descriptor: int) -> None:
        self._shared = mmap.mmap(descriptor, SIZE)

    def note(self, in_call: bool, fill: Fill | None = None, implementation: str = "") -> None:
        started = time.monotonic() if in_call else 0.0
        self._shared[:-1] = _RECORD.pack(started, (fill or "").encode(), implementation.encode())

    def allow(self, cores: int) -> None:
        self._shared[-1] = min(cores, 255)

    def cores(self) -> int:
        return self._shared[-1]

    def read(self) -> Activity:
        # Until two reads agree, the worker may be half-way through a write.
        while (record := self._shared[:-1]) != self._shared[:-1]:
            pass
        started, fill, implementation = _RECORD.unpack(record)
        return Activity(
            time.monotonic() - started if started else 0.0,
            Fill(fill.decode()) if fill else None,
            implementation.decode(errors="replace"),
        )
