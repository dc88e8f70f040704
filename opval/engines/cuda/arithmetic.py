"""How NVIDIA's cards and libraries compute. "Seen" is on an H200: cuBLASLt 13.1, cuDNN 9.19.

The math library needs no entry. The CUDA C++ Programming Guide allows expf, tanhf and erff 2 ULP,
logf, log1pf and expm1f 1, and powf 4, all within what the references allow any library.
"""

from dataclasses import replace

from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.formats import BF16, F16, F32, F64
from opval.ops.cast import Cast
from opval.ops.common.case import Case
from opval.ops.common.products import ProductCase
from opval.ops.conv import Conv
from opval.ops.softmax import Softmax

# Tensor cores line terms up with the largest, and cut them off: Khattak and Mikaitis, "Accurate
# Models of NVIDIA Tensor Cores", arXiv:2512.07004. None keeps fewer bits than f32 has, but for FP8:
# 14 on Hopper, by section 3.3.2 of the DeepSeek-V3 report, arXiv:2412.19437.
_KEPT_BITS, _KEPT_BITS_OF_FP8 = F32.precision, 14
# cublasLt.h: without FAST_ACCUM, FP8 sums are "periodically promoted to a higher precision".
_FP8_RUN = 128
_CUBLASLT = Arithmetic(
    # cublasLt.h defines relu as max(x, 0), and CUDA's max prefers a number to a NaN.
    drops_nan=frozenset({"relu"}),
    # Seen: off by up to 5.52e-6, on every 16th f32 of either sign from 2^-6 to 16.
    accuracy={"gelu_tanh": Accuracy(absolute=6e-6)},
)
_FLUSHING = frozenset({F32})


def declared_arithmetic(case: Case) -> Arithmetic:
    if isinstance(case, ProductCase):
        return _of_products(case)
    if isinstance(case, Cast) and (case.dtype[0] is F64 or case.dtype[1].bits == 64):
        # PTX ISA, cvt: there a NaN becomes the integer with only its top bit set, and not 0.
        return Arithmetic(drops_nan=frozenset({"cast"}))
    if case.driver == "pool":  # seen: the maximum of nothing but -Inf is -FLT_MAX
        return Arithmetic(extremes_start_finite=True)
    if isinstance(case, Softmax) and case.dtype[1] is not F32:
        # Seen along a long axis, and matched bit for bit along a strided one.
        return Arithmetic(stages_in_output=True)
    return IEEE


def _of_products(case: ProductCase) -> Arithmetic:
    source, _, result = case.dtype
    # Seen in f32 and bf16: cuDNN's sums become 0 below f32's normal range.
    base = Arithmetic(flushes=_FLUSHING) if isinstance(case, Conv) else _CUBLASLT
    if case.is_integral:  # cuBLASLt offers an f32 result only with CUBLAS_COMPUTE_32F
        return replace(base, sums_integers_in_f32=result is F32)
    if source is F32 and not case.lowered_precision:
        return base  # strict f32 may not use tensor cores
    return replace(
        base,
        # TF32 has no room for a subnormal's low bits, and the smallest become 0.
        flushes=_FLUSHING if source is F32 else base.flushes,
        truncates_after=_KEPT_BITS_OF_FP8 if source.bits == 8 else _KEPT_BITS,
        promotes_every=_FP8_RUN if source.bits == 8 else 0,
        # Seen: some of cuBLASLt's algorithms store the product, and then add to it. cuDNN's bias
        # is a call of its own.
        stages_in_output=result in (F16, BF16) and bool(case.bias or case.post_ops),
    )
