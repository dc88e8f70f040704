"""Where PyTorch departs from IEEE arithmetic by design. "Seen" on CUDA is 2.11.0 on an H200."""

import os
from collections.abc import Callable
from dataclasses import replace

from opval.engines.torch.call import Call
from opval.engines.torch.library import torch
from opval.engines.torch.products import Product
from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.formats import BF16, F32
from opval.ops.common.case import Case
from opval.ops.conv import Conv

# ATen/cpu/vml.h takes sqrt from MKL's vector math, whose most accurate mode keeps within 1 ULP.
# Seen on an AMD EPYC: a fifth of 4 million f32 results are not the nearest, by up to 0.75 ULP.
_WITH_MKL = Arithmetic(accuracy={"sqrt": Accuracy(relative=2**-24)})
# For AVX-512, oneDNN's erf is a table of polynomials. See the same rule of the onednn engine.
_GELU_BY_TABLE = {"gelu_erf": Accuracy(absolute=3.4e-7)}
_WITHOUT_VNNI = ("SSE41", "AVX", "AVX2", "AVX512_CORE")


def declared_arithmetic(case: Case, device: str) -> Arithmetic:
    if device == "cuda" and isinstance(case, Product):
        return _of_cuda_products(case)
    # ATen/native/RNN.cpp builds a cell from plain operators, each of which rounds to 16 bits.
    if case.driver == "rnn" and all(tensor.format.bits == 16 for tensor in case.tensors.values()):
        return Arithmetic(stages_in_output=True)
    has_mkl: Callable[[], bool] = torch.backends.mkl.is_available
    return _WITH_MKL if device == "cpu" and has_mkl() else IEEE


def with_onednn(own: Arithmetic, call: Call, kernels: str) -> Arithmetic:
    """What is added where these kernels of oneDNN ran."""
    case, is_product = call.case, isinstance(call.case, Product)
    if "gelu_erf" in str(case) and ("avx512" in kernels or "avx10" in kernels):
        own = replace(own, accuracy={**own.accuracy, **_GELU_BY_TABLE})
    # oneDNN's Data Types page. The instructions for a bf16 dot product flush their factors and
    # their f32 sums, and the one that converts to bf16 flushes its result.
    if call.dtype is torch.bfloat16 or case.texts.get("fpmath") == "bf16":
        return replace(own, flushes=frozenset([BF16, F32] if is_product else [BF16]))
    # oneDNN's Nuances of int8 Computations: without VNNI, pairs of products saturate at 16 bits.
    # PyTorch calls it only on a CPU that has VNNI, so this takes a limit on oneDNN's ISA.
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA", "")
    if call.dtype is torch.int8 and limit.upper() in _WITHOUT_VNNI:
        return replace(own, weight_limit=64)
    return own


def _of_cuda_products(case: Product) -> Arithmetic:
    """They come from cuBLAS and cuDNN, for which docs/cuda.md has the sources."""
    format, may_be_tf32 = case.dtype[0], case.fpmath != "strict"
    is_fused = bool(case.post_ops or case.quantities)
    in_16_bits = format.bits == 16 and set(case.dtype) == {format} and not is_fused
    may_flush = may_be_tf32 or (in_16_bits and isinstance(case, Conv))
    return Arithmetic(
        flushes=frozenset([F32] if may_flush else []),
        truncates_after=F32.precision if in_16_bits or may_be_tf32 else 0,
        stages_in_output=in_16_bits and case.bias is format,
    )
