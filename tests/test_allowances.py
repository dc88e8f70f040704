"""No declared arithmetic, and no known failure about rounding, lets a plainly wrong kernel pass."""

from math import inf

import numpy as np
import pytest
from support.engines import Altered, check

from opval.engines.ascend import arithmetic as ascend
from opval.engines.cuda import arithmetic as cuda
from opval.engines.onednn import arithmetic as onednn
from opval.known.lists import shipped_list
from opval.numerics.arithmetic import IEEE
from opval.numerics.formats import F8_E4M3, F8_E5M2
from opval.ops.common.case import parse_case
from opval.results import Fault, Fill, Status

FP8 = "dtype=f8_e4m3:f8_e4m3:f32"
FUNCTIONS = "exp logistic swish log mish soft_relu gelu_erf gelu_tanh sqrt tanh"
CASES = [
    *(
        f"matmul shape=8x{depth}:{depth}x16 {form}"
        for depth in (64, 4096)
        for form in ("dtype=f32", "fpmath=tf32", "dtype=f16:f16:f32", "dtype=bf16:bf16:f32", FP8)
    ),
    *(f"matmul shape=8x65536:65536x16 {form}" for form in ("dtype=bf16:bf16:f32", FP8)),
    *(f"matmul shape=16x256:256x32 dtype={t} bias={t} post_ops=relu" for t in ("f16", "bf16")),
    *(f"matmul shape=16x256:256x32 dtype=s8:s8:{t}" for t in ("s32", "f32")),
    "matmul shape=16x64:64x32 post_ops=gelu_tanh",
    *(
        f"matmul shape=16x64:64x32 dtype=f32:f32:{t} stochastic=1"
        for t in ("f16", "f8_e4m3", "f8_e5m2", "f4_e2m1")
    ),
    *(f"conv shape=2x16x9x9:8x16x3x3 dtype={t}" for t in ("f32", "f16", "bf16", "s8:s8:s32")),
    *(f"eltwise shape=4096 alg={name}" for name in FUNCTIONS.split()),
    "eltwise shape=4096 alg=soft_relu dir=bwd_data",
    "binary shape=64x64:64x64 alg=add dtype=s32",
    *(f"softmax shape=16x300 dtype={t}" for t in ("f32", "f16", "bf16")),
    *(f"pool shape=2x8x12x12 kernel=3 alg={alg} dtype=f16" for alg in ("max", "avg_p")),
    "pool shape=2x8x12x12 kernel=3 stride=1 alg=avg_p dtype=bf16 dir=bwd_data",
    "reduction shape=64x100:64x1 alg=max",
    "rnn shape=3x4x32 cell=lstm dtype=u8:f32:s8:f32",
    "lrn shape=2x32x5x5 alpha=2",
    "lrn shape=2x32x5x5 alpha=2 dtype=bf16 dir=bwd_data",
    *(f"lnorm shape=16x256 flags=CH dtype={t}" for t in ("f32", "bf16")),
    *(f"glu shape=16x256 alg={alg}" for alg in ("swish", "gelu_erf", "gelu_tanh", "logistic")),
    *(f"sdpa shape=1x2x16x64:1x2x48x64:1x2x48x64 dtype={t}" for t in ("f16", "bf16")),
    *(f"cast shape=4096 dtype={pair}" for pair in ("f32:f8_e4m3", "f32:s64", "f32:bf16")),
]
KERNELS = "jit:sse41", "jit:avx2", "jit:avx512_core", "ref:any"
OF_THE_RUN = "isa=", "impl=", "skip_impl=", "threads="
# From f32 to TF32, from f16 to bf16, from bf16 to e4m3, and then a bit at a time.
NEXT_LOWER = {24: 11, 11: 8, 8: 4, 4: 3, 3: 2, 2: 1}


def of_onednn(case):
    return [onednn.declared_arithmetic(case, "avx512_core", name) for name in KERNELS]


def of_torch(case):
    pytest.importorskip("torch")
    from opval.engines.torch.arithmetic import declared_arithmetic

    return [declared_arithmetic(case, device) for device in ("cpu", "cuda")]


DECLARATIONS = {
    "ascend": lambda case: [ascend.declared_arithmetic(case, "A2")],
    "cuda": lambda case: [cuda.declared_arithmetic(case)],
    "onednn": of_onednn,
    "torch": of_torch,
}


class Zeros(Altered):
    def compute(self, case, inputs):
        return {role: np.zeros_like(each) for role, each in super().compute(case, inputs).items()}


class Coarser(Altered):
    """Reads its inputs in the precision below the lowest that the case allows."""

    def compute(self, case, inputs):
        allowed = [tensor.format.precision for tensor in case.tensors.values() if is_float(tensor)]
        allowed += [getattr(case, "lowered_precision", 0) or 24]

        def coarser(role):
            values = inputs[role]
            if not is_float(case.tensors[role]):
                return values >> 1 << 1
            mantissas, exponents = np.frexp(values.astype(np.float64))
            step = 2.0 ** -NEXT_LOWER[min(allowed)]
            return np.ldexp(np.rint(mantissas / step) * step, exponents).astype(values.dtype)

        return super().compute(case, {role: coarser(role) for role in inputs})


def is_float(tensor):
    return tensor.format.is_float


def on_ordinary_data(result):
    return [f for f in result.failures if f.fill is not Fill.EDGE and f.fault is not Fault.ERROR]


@pytest.mark.parametrize("engine", DECLARATIONS)
def test_zeros_and_the_next_lower_precision_fail_under_every_declaration(engine):
    passed = []
    for text in CASES:
        declared = {each.key: each for each in DECLARATIONS[engine](parse_case(text))}
        for arithmetic in (each for each in declared.values() if each != IEEE):
            assert check(text, Altered(arithmetic=arithmetic)).status is Status.PASSED, text
            for wrong in (Zeros, Coarser):
                if not on_ordinary_data(check(text, wrong(arithmetic=arithmetic))):
                    passed.append((wrong.__name__, text))
    assert not passed, "\n".join(map(str, passed))


def test_the_cases_meet_every_rule_of_onednn():
    codes = [onednn._code(name, "avx512_core", False) for name in KERNELS]
    for rule in onednn.RULES:
        pairs = ((parse_case(text), code) for text in CASES for code in codes)
        assert any(rule.applies(case, code) for case, code in pairs), rule.evidence


def test_e4m3_read_as_e5m2_fails_on_cuda():
    def misread(real, inputs):
        return real({role: each.view(F8_E5M2.dtype) for role, each in inputs.items()})

    case = parse_case(f"matmul shape=8x4096:4096x16 {FP8}")
    assert case.dtype[0] is F8_E4M3
    engine = Altered(compute=misread, arithmetic=cuda.declared_arithmetic(case))
    assert on_ordinary_data(check(str(case), engine))


def is_about_rounding(form):
    """The exact fill has no rounding. A defect that spares it, or has a size, is not garbage."""
    fills = form.patterns.get("fill", [Fill.EXACT])
    return "mismatch" in form.patterns["fault"] and (form.error != inf or Fill.EXACT not in fills)


@pytest.mark.parametrize("engine", ["cuda", "onednn", "torch"])
def test_zeros_fail_under_every_entry_about_rounding(engine):
    entries = [e for e in shipped_list(engine).entries if all(map(is_about_rounding, e.forms))]
    assert entries
    for entry in entries:
        case = " ".join(word for word in entry.example.split() if not word.startswith(OF_THE_RUN))
        failures = check(case, Zeros()).failures
        excused = [failure for form in entry.forms for failure in form.excused(failures)]
        assert any(failure not in excused for failure in failures), entry.name


def on_fp8_tensor_cores(real, inputs):
    """32 products and the sum so far are lined up with the largest, and cut off after 14 bits."""

    def cut(values, exponents):
        step = np.ldexp(1.0, exponents - 14)
        return np.trunc(values / step) * step

    terms = inputs["src"].astype(float)[:, :, None] * inputs["wei"].astype(float)
    runs = terms.reshape(len(terms), -1, 128, terms.shape[2])
    partial = np.zeros_like(runs[:, :, :1])
    for block in np.split(runs, 4, axis=2):
        addends = np.concatenate([partial, block], axis=2)
        _, largest = np.frexp(np.abs(addends).max(2, keepdims=True))
        partial = cut(addends, largest).sum(2, keepdims=True)
        partial = cut(partial, np.frexp(partial)[1])
    return partial.astype(np.float32).sum((1, 2))


@pytest.mark.parametrize("depth", [128, 4096, 65536])
def test_fp8_sums_that_are_promoted_every_128_terms_pass_on_cuda(depth):
    case = parse_case(f"matmul shape=8x{depth}:{depth}x16 {FP8}")
    engine = Altered(compute=on_fp8_tensor_cores, arithmetic=cuda.declared_arithmetic(case))
    assert check(str(case), engine).failures == []
