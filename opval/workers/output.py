"""The file to which a worker's library prints, of which only the end is kept."""

import os

_KEPT_BYTES = 8192
_MOST_BYTES = 2**20


def take_output(descriptor: int) -> str:
    """The end of what has been printed since the last call."""
    return _take(descriptor, least=1).decode(errors="replace")


def trim_output(descriptor: int) -> None:
    """For a call that goes on printing."""
    if tail := _take(descriptor, least=_MOST_BYTES):
        os.write(descriptor, tail)


def _take(descriptor: int, least: int) -> bytes:
    if (size := os.lseek(descriptor, 0, os.SEEK_END)) < least:
        return b""
    tail = os.pread(descriptor, _KEPT_BYTES, max(0, size - _KEPT_BYTES))
    os.ftruncate(descriptor, 0)
    return tail
