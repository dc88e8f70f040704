"""Which kernels of the libraries inside PyTorch a call ran."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

from opval.engines.torch.library import torch

_STDOUT = 1
_EXECUTION = re.compile(rb"^\w+_verbose,(?:[^,]*,){0,3}exec,cpu,(\w+),([^,]*),", re.MULTILINE)


def components() -> tuple[tuple[str, str], ...]:
    """PyTorch and the libraries that are built into it, each with its version."""
    found = [("PyTorch", str(torch.__version__))]
    for name, pattern in (
        ("oneDNN", r"(?:MKL-DNN|oneDNN) v([\d.]+)"),
        ("oneMKL", r"Math Kernel Library Version ([\d.]+)"),
    ):
        found += [(name, version) for version in re.findall(pattern, torch.__config__.show())]
    return tuple(found)


@contextmanager
def onednn_kernels() -> Iterator[list[str]]:
    """The list is filled on exit, from oneDNN's verbose output. Reorders are left out."""
    names: list[str] = []
    if not torch.backends.mkldnn.is_available():
        yield names
        return
    with TemporaryFile() as log:
        stdout = os.dup(_STDOUT)
        os.dup2(log.fileno(), _STDOUT)
        try:
            with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
                yield names
        finally:
            os.dup2(stdout, _STDOUT)
            os.close(stdout)
            if os.environ.get("ONEDNN_VERBOSE", "0") not in ("0", "none"):  # the user's own log
                torch._C._verbose.mkldnn_set_verbose(torch.backends.mkldnn.VERBOSE_ON)
        log.seek(0)
        ran = _EXECUTION.findall(log.read())
    names += dict.fromkeys((name or kind).decode() for kind, name in ran if kind != b"reorder")


@contextmanager
def device_kernels() -> Iterator[list[str]]:
    """The list is filled on exit, and stays empty where the profiler cannot see the card."""
    names: list[str] = []
    with torch.profiler.profile() as profile:
        yield names
    names += [event.name for event in profile.events() if event.device_type.name == "CUDA"]
