"""The instruction sets to which PyTorch's CPU kernels, and those of its libraries, can be held."""

import os

from opval.engines.torch.library import torch

VARIABLES = ("ATEN_CPU_CAPABILITY", "ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS")
_LIMITS = {"default": ("default", "SSE41", "SSE4_2"), "avx2": ("avx2", "AVX2", "AVX2")}
LEVELS = (*_LIMITS, "avx512")


def hold_to(level: str) -> None:
    """Before the first operator. The caller sees from the engine's info whether it took."""
    # ATen would obey a level that the CPU lacks, and crash.
    if level == "default" or (level == "avx2" and torch.cpu._is_avx2_supported()):
        os.environ.update(zip(VARIABLES, _LIMITS[level], strict=True))
    elif level == LEVELS[-1]:
        for variable in VARIABLES:
            os.environ.pop(variable, None)
