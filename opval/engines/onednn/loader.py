"""Finding libdnnl, and loading it with what it needs."""

import ctypes
import os
import sys
from pathlib import Path
lazy from ctypes.util import find_library

from opval.engines.onednn.api import Api
from opval.errors import EngineUnavailable

VARIABLE = "OPVAL_ONEDNN_LIBRARY"
_NAME = "libdnnl.3.dylib" if sys.platform == "darwin" else "libdnnl.so.3"
# Intel's SYCL wheel has no RUNPATH, so what it links to is loaded first, from beside it.
_WHEEL_MARK = "libintelocl.so"
_WHEEL_NEEDS = ("libtbb.so.12", "libintlc.so.5", "libimf.so", "libsvml.so", "libsycl.so.*[0-9]")


class _SymbolInfo(ctypes.Structure):
    """Dl_info."""

    _fields_ = (("file", ctypes.c_char_p), ("rest", ctypes.c_void_p * 3))


def load_library(named: str) -> Api:
    # As under onednn-test, the environment cannot lower f32 to a faster type.
    os.environ["ONEDNN_DEFAULT_FPMATH_MODE"] = os.environ["DNNL_DEFAULT_FPMATH_MODE"] = "strict"
    # Its cache ignores strides that its kernels read, so one case's defect would fail a later one.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    os.environ.setdefault("DNNL_GRAPH_COMPILED_PARTITION_CACHE_CAPACITY", "0")
    if named := named or os.environ.get(VARIABLE, ""):
        if not Path(named).is_file():
            raise EngineUnavailable(f"{named} is not a file; name the libdnnl to test")
        return _load(Path(named).absolute())
    prefixes = dict.fromkeys([sys.prefix, *map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))])
    candidates = [Path(prefix, "lib", _NAME) for prefix in prefixes if prefix]
    for path in candidates:
        if path.is_file():
            return _load(path)
    try:
        return _checked(ctypes.CDLL(_NAME))
    except OSError as error:
        older = find_library("dnnl")
        raise EngineUnavailable(
            f"oneDNN 3 was not found at {', '.join(map(str, candidates))}, or by the system loader "
            f"({f'it has only {older}' if older not in (None, _NAME) else error}). Install the "
            f"extra opval[onednn] or conda-forge's onednn, or give --library or {VARIABLE}"
        ) from None


def _load(path: Path) -> Api:
    try:
        if (driver := path.with_name(_WHEEL_MARK)).exists():
            drivers = filter(None, [os.environ.get("OCL_ICD_FILENAMES"), str(driver)])
            os.environ["OCL_ICD_FILENAMES"] = os.pathsep.join(drivers)
            for pattern in _WHEEL_NEEDS:
                # The shortest name is the one that libdnnl asks for; the others are copies.
                if found := sorted(path.parent.glob(pattern)):
                    ctypes.CDLL(str(found[0]))
        return _checked(ctypes.CDLL(str(path)))
    except OSError as error:
        raise EngineUnavailable(f"{path} cannot be loaded: {error}") from None


def _checked(library: ctypes.CDLL) -> Api:
    if not hasattr(library, "dnnl_version"):
        raise EngineUnavailable(f"{library._name} is not oneDNN: it has no dnnl_version")
    info = _SymbolInfo()
    ctypes.CDLL(None).dladdr(library.dnnl_version, ctypes.byref(info))
    api = Api(library, os.fsdecode(info.file))
    if api.release[0] != 3:
        raise EngineUnavailable(
            f"{api.path} is oneDNN {'.'.join(map(str, api.release))}, whose C API "
            "differs from that of oneDNN 3; give a 3.x library with --library"
        )
    return api
