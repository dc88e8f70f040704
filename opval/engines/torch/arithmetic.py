"""How PyTorch computes on each kind of device. "Seen" on CUDA is 2.11.0 on an H200."""

from collections.abc import Callable

from opval.engines.torch.library import torch
from opval.engines.torch.products import Product
from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.formats import FORMATS
from opval.ops.common.case import Case
from opval.ops.conv import Conv

_F32 = FORMATS["f32"]
# ATen/cpu/vml.h takes sqrt from MKL's vector math, whose most accurate mode keeps within 1 ULP.
# Seen on an AMD EPYC: a fifth of 4 million f32 results are not the nearest, by up to 0.75 ULP.
_WITH_MKL = Arithmetic(accuracy={"sqrt": Accuracy(relative=2**-24)})


def declared_arithmetic(case: Case, device: str) -> Arithmetic:
    if device == "cuda" and isinstance(case, Product):
        return _of_cuda_products(case)
    has_mkl: Callable[[], bool] = torch.backends.mkl.is_available
    return _WITH_MKL if device == "cpu" and has_mkl() else IEEE


def _of_cuda_products(case: Product) -> Arithmetic:
    """They come from cuBLAS and cuDNN, for which docs/cuda.md has the sources."""
    format, may_be_tf32 = case.dtype[0], case.fpmath != "strict"
    is_fused = bool(case.post_ops or case.quantities)
    in_16_bits = format.bits == 16 and set(case.dtype) == {format} and not is_fused
    may_flush = may_be_tf32 or (in_16_bits and isinstance(case, Conv))
    return Arithmetic(
        flushes=frozenset([_F32] if may_flush else []),
        truncates_after=_F32.precision if in_16_bits or may_be_tf32 else 0,
        stages_in_output=in_16_bits and case.bias is format,
    )
