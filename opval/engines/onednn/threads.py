"""Setting the thread count of whichever runtime the library was built for."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from opval.engines.onednn.api import CONSTANTS, Api
from opval.errors import Unsupported

# oneTBB has no C API. These are the entry points of its inline class tbb::global_control.
TBB_CREATE = "_ZN3tbb6detail2r16createERNS0_2d114global_controlE"
_TBB_DESTROY = "_ZN3tbb6detail2r17destroyERNS0_2d114global_controlE"


class _GlobalControl(ctypes.Structure):
    # A parameter of 0 is max_allowed_parallelism.
    _fields_ = (
        ("value", ctypes.c_size_t),
        ("reserved", ctypes.c_void_p),
        ("parameter", ctypes.c_int),
    )


@contextmanager
def thread_count(api: Api, threads: int) -> Iterator[None]:
    runtime = api.version().contents.cpu_runtime
    if runtime == CONSTANTS["RUNTIME_OMP"]:
        api.library.omp_set_num_threads(threads)
        yield
    elif runtime in (CONSTANTS["RUNTIME_TBB"], CONSTANTS["RUNTIME_SYCL"]):
        control = _GlobalControl(threads)
        api.library[TBB_CREATE](ctypes.byref(control))
        try:
            yield
        finally:
            api.library[_TBB_DESTROY](ctypes.byref(control))
    elif threads > 1:
        raise Unsupported("this build of oneDNN has no threads of its own")
    else:
        yield
