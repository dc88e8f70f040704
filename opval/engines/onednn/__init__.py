"""`onednn`: libdnnl 3.0 and later, through ctypes."""

import os

from opval.engines.common.protocol import Engine, EngineOptions
from opval.engines.onednn.isa import hold_to
from opval.engines.onednn.loader import load_library
lazy from opval.engines.onednn.engine import OneDnnEngine


def open_engine(options: EngineOptions) -> Engine:
    if options.isa:
        hold_to(options.isa)
    if options.prefer_ymm:
        os.environ["ONEDNN_CPU_ISA_HINTS"] = "PREFER_YMM"
    # First the library: it may need a newer libstdc++ than the one that NumPy brings in.
    api = load_library(options.library)
    return OneDnnEngine(api, options)
