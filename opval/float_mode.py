"""The floating-point mode: the default for opval's own arithmetic, and its own for the library.

A library can change the mode when it is loaded, as one built with -ffast-math does, or in a call.
The reference would then make the same mistakes as the library, and pass it.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_LIBM = ctypes.CDLL(None if sys.platform == "darwin" else "libm.so.6")
_hold, _set = _LIBM.feholdexcept, _LIBM.fesetenv
_Environment = ctypes.c_char * 64  # room for any fenv_t
_DEFAULT = (  # FE_DFL_ENV
    ctypes.byref(ctypes.c_char.in_dll(_LIBM, "_FE_DFL_ENV"))
    if sys.platform == "darwin"
    else ctypes.c_void_p(-1)
)
_enabled_traps = getattr(_LIBM, "fegetexcept", int)
_ONE, _LEAST_NORMAL = 1.0, sys.float_info.min
_MOST_OF_AN_ULP = 0.75 * sys.float_info.epsilon
_ROUNDINGS = {
    (True, True): "",
    (False, False): "rounding toward zero",
    (True, False): "rounding upward",
    (False, True): "rounding downward",
}
# Their constants are worked out when they are imported.
OUR_PACKAGES = ("opval", "numpy", "scipy", "ml_dtypes")


def _suspend(saved: ctypes.Array[ctypes.c_char]) -> str:
    """Save this thread's mode, and go to the default. Gives its name, if it was another."""
    traps = _enabled_traps() > 0
    _hold(saved)
    rounding = _ROUNDINGS[_ONE + _MOST_OF_AN_ULP > _ONE, -_ONE - _MOST_OF_AN_ULP < -_ONE]
    flushes = _LEAST_NORMAL / 2 * 2 != _LEAST_NORMAL
    _set(_DEFAULT)
    if not (rounding or flushes or traps):
        return ""
    changes = rounding, "flushing subnormals" * flushes, "trapping exceptions" * traps
    return " and ".join(filter(None, changes))


@contextmanager
def default_mode() -> Iterator[None]:
    """For opval's arithmetic in someone else's process, whose mode it then gives back."""
    _suspend(saved := _Environment())
    try:
        yield
    finally:
        _set(saved)


class _LibraryMode:
    """Within `with`, this thread is in the mode in which the library last left it."""

    def __init__(self) -> None:
        self.name = ""  # of that mode; empty for the default
        self._saved = _Environment()

    def __enter__(self) -> None:
        if self.name:
            _set(self._saved)

    def __exit__(self, *_: object) -> None:
        self.name = _suspend(self._saved)

    def notice(self) -> None:
        """If the mode has changed outside a call, take that for the library's choice."""
        if name := _suspend(saved := _Environment()):
            self.name, self._saved = name, saved

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Around code that may load the library, and then import what opval computes with."""
        self.notice()
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self.notice()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Python calls this before each import. It finds nothing."""
        if name.partition(".")[0] in OUR_PACKAGES:
            self.notice()


library_mode = _LibraryMode()
