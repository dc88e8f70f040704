"""oneDNN's allowances follow the implementation that runs, and excuse no more than they say."""

import ml_dtypes
import numpy as np
import pytest
from support.engines import Altered, check, faults

from opval.engines.onednn.arithmetic import declared_arithmetic
from opval.ops.common.case import parse_case

NEWEST = "avx512_core_bf16"


def declared(text, implementation, isa=NEWEST):
    return declared_arithmetic(parse_case(text), isa, implementation)


@pytest.mark.parametrize(
    ("implementation", "isa", "saturates"),
    [
        ("jit_uni_int8:avx2", NEWEST, True),
        ("brg_deconv:avx512_core+brgconv_strided:avx512_core", NEWEST, True),
        ("jit_uni_int8:avx2_vnni", NEWEST, False),
        ("brg_conv_fwd:avx512_core_vnni", NEWEST, False),
        ("conv:any+x64:gemm_s8s8s32:jit", NEWEST, False),
        ("conv:any+x64:gemm_s8s8s32:jit", "avx2", True),
        ("conv:any+ref:any", "avx2", False),
    ],
)
def test_int8_weights_are_limited_only_in_kernels_without_vnni(implementation, isa, saturates):
    arithmetic = declared("deconv shape=1x2x3:2x2x1 dtype=s8", implementation, isa)
    assert (arithmetic.weight_limit == 64, arithmetic.weight_step == 2) == (saturates, saturates)


def test_functions_are_as_accurate_as_their_kernel():
    def accuracy(implementation, layout="abx"):
        return declared(f"eltwise shape=2x8 alg=exp layout={layout}", implementation).accuracy

    assert accuracy("ref:any") == {}
    assert "gelu_erf" in accuracy("jit:avx512_core")
    assert "gelu_erf" not in accuracy("jit:avx2")
    assert accuracy("jit:avx2")["exp"].relative == accuracy("jit:uni")["exp"].relative == 0
    assert accuracy("jit:sse41")["exp"].relative == accuracy("jit:uni", "aB4b")["exp"].relative > 0


def in_bf16(values):
    return values.astype(ml_dtypes.bfloat16).astype(np.float32)


def pool_gradient(inputs, taps=5):
    shares = inputs["diff_dst"].astype(np.float32) / 5
    total = np.zeros((*shares.shape[:2], shares.shape[2] + 4), np.float32)
    for tap in range(taps):
        window = total[:, :, tap : tap + shares.shape[2]]
        window[...] = in_bf16(window + shares)
    return total


def lrn_gradient(inputs, taps=5):
    def window_sum(values):
        padded = np.pad(values, [(0, 0), (2, 2), (0, 0)])
        return sum(padded[:, tap : tap + values.shape[1]] for tap in range(taps))

    src, gradient = (inputs[role].astype(np.float32) for role in ("src", "diff_dst"))
    base = 1 + window_sum(src * src) * np.float32(2 / 5)
    scale = base**0.75
    spill = window_sum(gradient * in_bf16(src / scale / base))
    return gradient / in_bf16(scale) - src * np.float32(2 * 2 * 0.75 / 5) * spill


@pytest.mark.parametrize(
    ("text", "gradient"),
    [
        ("pool shape=2x9x40 alg=avg_p kernel=5 dir=bwd_data dtype=bf16", pool_gradient),
        ("lrn shape=2x16x20 alpha=2 dir=bwd_data dtype=bf16", lrn_gradient),
    ],
)
def test_a_gradient_may_wait_in_bf16_but_not_lose_a_term(text, gradient):
    def run(implementation, **flaw):
        engine = Altered(arithmetic=declared(text, implementation))
        engine.compute = lambda case, inputs: {"diff_src": gradient(inputs, **flaw)}
        return faults(check(text, engine))

    assert run("jit:avx512_core") == {}
    assert run("simple_nchw:any")["random"] == "mismatch"
    assert run("jit:avx512_core", taps=4)["exact"] == "mismatch"
