"""Finding NVIDIA's libraries: the one that is named, then wheels, conda's and the system's."""

import ctypes
import os
import sys
from pathlib import Path

from opval.engines.cuda.api import CUBLASLT, CUDNN, DRIVER, NVRTC, Interface, Library
from opval.errors import EngineUnavailable

_RTLD_DI_ORIGIN, _PATH_MAX = 6, 4096


class NotCuda(EngineUnavailable):
    """There is no NVIDIA card, or the named library is not NVIDIA's: another runtime may do."""


class Loader:
    def __init__(self, named: str) -> None:
        self.named = named and str(Path(named).absolute())
        self._found: dict[str, Library] = {}
        if not named:
            return
        try:
            library = ctypes.CDLL(self.named)
        except OSError as error:
            raise NotCuda(f"{named} cannot be loaded: {error}") from None
        for interface in (DRIVER, NVRTC, CUBLASLT, CUDNN):
            if hasattr(library, next(iter(interface.signatures))):
                self._found[interface.title] = _checked(interface, library, self.named)
        if not self._found:
            raise NotCuda(f"{named} is not libcublasLt, libcudnn, libnvrtc or libcuda")

    def load(self, interface: Interface) -> Library:
        return self._found.get(interface.title) or _search(interface)


def _search(interface: Interface) -> Library:
    folders = [folder for root in sys.path for folder in sorted(Path(root).glob("nvidia/*/lib"))]
    folders += [Path(prefix, "lib") for prefix in (sys.prefix, os.getenv("CONDA_PREFIX")) if prefix]
    paths = [folder / name for folder in folders for name in interface.files]
    errors = []
    # One that is installed but broken is an error, and no reason to test another.
    for name in [str(path) for path in paths if path.is_file()][:1] or interface.files:
        try:
            library = ctypes.CDLL(name)
        except OSError as error:
            errors.append(str(error))
            continue
        origin = ctypes.create_string_buffer(_PATH_MAX)
        ctypes.CDLL(None).dlinfo(ctypes.c_void_p(library._handle), _RTLD_DI_ORIGIN, origin)
        return _checked(interface, library, str(Path(os.fsdecode(origin.value), Path(name).name)))
    problem = f"{interface.title} cannot be loaded ({errors[0]})"
    if interface is DRIVER:
        raise NotCuda(f"{problem}. It comes with the card; a container needs --gpus")
    raise EngineUnavailable(f"{problem}. Install the extra opval[cuda], or give --library")


def _checked(interface: Interface, library: ctypes.CDLL, path: str) -> Library:
    for name in (*interface.signatures, interface.explain):
        if not hasattr(library, name):
            raise EngineUnavailable(f"{path} is too old for {interface.title}: it has no {name}")
    return Library(interface, library, path)
