"""Turning a touch of an inaccessible page into a finding, without losing the process."""

import ctypes
import platform
import signal
import sys
from collections.abc import Callable

_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_SA_SIGINFO = 4
_SI_ADDR_OFFSET = 16
# Where the two structures are laid out as here. Elsewhere, such a touch is reported as a crash.
_SUPPORTED = sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64", "ppc64le")


class _Action(ctypes.Structure):
    """struct sigaction."""

    _fields_ = (
        ("handler", _Handler),
        ("mask", ctypes.c_ulong * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


class Tripwire:
    """Armed within `with`."""

    def __init__(self, absorb: Callable[[int], bool]) -> None:
        """`absorb` gets the faulting address, and says whether it has made that accessible."""
        self._absorb = absorb
        self._sigaction = ctypes.CDLL(None).sigaction
        self._ours = _Action(_Handler(self._handle), flags=_SA_SIGINFO)
        self._previous = _Action()

    def __enter__(self) -> None:
        self._install(self._ours, self._previous)

    def __exit__(self, *_: object) -> None:
        self._install(self._previous)

    def _install(self, action: _Action, keep: _Action | None = None) -> None:
        if _SUPPORTED:
            self._sigaction(signal.SIGSEGV, ctypes.byref(action), keep and ctypes.byref(keep))

    def _handle(self, number: int, info: int, context: int) -> None:
        # Returning repeats the access, which now succeeds.
        if not self._absorb(ctypes.c_size_t.from_address(info + _SI_ADDR_OFFSET).value):
            self._install(self._previous)
            signal.raise_signal(number)
