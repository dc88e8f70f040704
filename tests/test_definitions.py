"""Small examples worked out from each definition, which the reference and `cpu` must both give.

The two share a case's geometry and options, so a mistake there would pass every other test.
"""

# ruff: noqa: E501

from math import atanh, cos, log, sin

import numpy as np
import pytest
from gguf import GGMLQuantizationType, dequantize

from opval.engines.common.protocol import EngineOptions
from opval.engines.cpu import CpuEngine
from opval.judge.interval import Interval
from opval.numerics.arithmetic import IEEE
from opval.numerics.function_names import FROM_DST, FUNCTIONS, OPERATORS
from opval.numerics.rounding import round_to
from opval.ops.common.case import Access, parse_case
from opval.ops.qmatmul import GGML
from opval.reference.common.trial import Trial, draw_inputs
from opval.registry import drivers, references
from opval.results import Fill

LN3, LN4 = log(3), log(4)
EXAMPLES = {}


def example(text, **tensors):
    """Each tensor that the case reads or writes, flat. `old_dst` is a dst that is read first."""
    EXAMPLES[text] = tensors


# fmt: off
example("zeropad shape=1x3 layout=aB8b", dst=[1, -2, 3])
example("matmul shape=2x2:2x2", src=[1, 2, 3, 4], wei=[5, 6, 7, 8], dst=[19, 22, 43, 50])
example("matmul shape=2x1x2:1x2x1", src=[1, 2, 3, 4], wei=[10, 1], dst=[12, 34])
example("matmul shape=1x2:2x2 bias=f32 post_ops=relu+sum:2+mul:f32:per_oc",
        src=[1, 2], wei=[5, 6, 7, 8], bias=[-20, 1], old_dst=[1, 3], post2=[3, -1], dst=[6, -29])
example("matmul shape=1x2:2x2 dtype=u8:s8:s8 scales=src+wei:per_oc+dst zero_points=src+dst",
        src=[3, 5], src_zero=[1], wei=[1, -1, 2, 3], src_scale=[0.5], wei_scale=[1, 2],
        dst_scale=[2], dst_zero=[3], dst=[6, 8])
example("matmul shape=1x4:4x1 dtype=f32:s8:f32 scales=wei:full:2x1 zero_points=wei:full:s8:2x1",
        src=[1, 2, 3, 4], wei=[1, 2, 3, 4], wei_zero=[1, 2], wei_scale=[10, 100], dst=[1120])
example("matmul shape=1x4:4x1 dtype=s8:s8:f32 scales=src:full:1x2",
        src=[1, 2, 3, 4], wei=[1, 1, 1, 2], src_scale=[1, 100], dst=[1103])

example("ip shape=1x2:2x2", src=[1, 2], wei=[3, 4, 5, 6], dst=[11, 17])
example("ip shape=1x2:2x2 dir=bwd_data", diff_dst=[1, 10], wei=[3, 4, 5, 6], diff_src=[53, 64])
example("ip shape=1x2:2x2 dir=bwd_weights bias=f32",
        src=[1, 2], diff_dst=[1, 10], diff_wei=[1, 2, 10, 20], diff_bias=[1, 10])

for options, dst in {
    "": [12, 23, 34],
    "stride=2 pad=1": [1, 23, 40],
    "dilation=2": [13, 24],
    "pad=1 pad_end=0": [1, 12, 23, 34],
}.items():
    example(f"conv shape=1x1x4:1x1x2 {options}", src=[1, 2, 3, 4], wei=[10, 1], dst=dst)
example("conv shape=1x1x2x3:1x1x2x2", src=[1, 2, 3, 4, 5, 6], wei=[1000, 100, 10, 1], dst=[1245, 2356])
example("conv shape=1x2x2:2x1x2 groups=2", src=[1, 2, 3, 4], wei=[10, 1, 100, 1], dst=[12, 304])
example("conv shape=1x1x2:1x1x2 dtype=u8:s8:s32 pad=1 zero_points=src",
        src=[6, 7], src_zero=[5], wei=[10, 1], dst=[1, 12, 20])
example("conv shape=1x1x4:1x1x2 dir=bwd_data", diff_dst=[1, 2, 3], wei=[10, 1], diff_src=[10, 21, 32, 3])
example("conv shape=1x1x4:1x1x2 dir=bwd_weights bias=f32",
        src=[1, 2, 3, 4], diff_dst=[1, 10, 100], diff_wei=[321, 432], diff_bias=[111])

for options, dst in {
    "": [10, 21, 32, 3],
    "stride=2 pad=1": [1, 20, 2, 30],
    "dilation=2": [10, 20, 31, 2, 3],
    "pad=1 pad_end=0": [21, 32, 3],
}.items():
    example(f"deconv shape=1x1x3:1x1x2 {options}", src=[1, 2, 3], wei=[10, 1], dst=dst)
example("deconv shape=1x2x1:2x2x1", src=[1, 10], wei=[1, 2, 3, 4], dst=[21, 43])
example("deconv shape=1x1x3:1x1x2 dir=bwd_data", diff_dst=[1, 2, 3, 4], wei=[10, 1], diff_src=[12, 23, 34])
example("deconv shape=1x1x3:1x1x2 dir=bwd_weights", src=[1, 10, 100], diff_dst=[1, 2, 3, 4], diff_wei=[321, 432])

for options, dst in {
    "": [5, 5, -2],
    "dilation=2": [1, 5],
    "stride=2 pad=1": [1, 5, -4],
    "stride=2 pad=1 alg=avg_np": [1, 1.5, -4],
    "stride=2 pad=1 alg=avg_p": [0.5, 1.5, -2],
    "stride=2 pad=1 alg=avg_p dtype=s8": [0, 2, -2],
}.items():
    example(f"pool shape=1x1x4 kernel=2 {options}", src=[1, 5, -2, -4], dst=dst)
example("pool shape=1x1x2x3 kernel=2x1 stride=1x2", src=[1, 9, 6, 4, 9, 3], dst=[4, 6])
example("pool shape=1x1x4 kernel=2 dir=bwd_data",
        src=[1, 5, -2, -4], diff_dst=[1, 10, 100], diff_src=[0, 11, 100, 0])
for alg, diff_src in {"avg_np": [1, 5, 5, 100], "avg_p": [0.5, 5, 5, 50]}.items():
    example(f"pool shape=1x1x4 kernel=2 stride=2 pad=1 alg={alg} dir=bwd_data",
            diff_dst=[1, 10, 100], diff_src=diff_src)

# Two arguments, with the function's values and slopes there.
CURVES = {
    "abs": ([-1, 2], [1, 2], [-1, 1]),
    "clip:-0.5:2": ([-1, 2], [-0.5, 2], [0, 1]),
    "clip_v2:-2:2": ([-1, 2], [-1, 2], [1, 0]),
    "elu:2": ([-1, 2], [-1.264241, 2], [0.735759, 1]),
    "exp": ([-1, 2], [0.367879, 7.389056], [0.367879, 7.389056]),
    "gelu_erf": ([-1, 2], [-0.158655, 1.954500], [-0.083315, 1.085232]),
    "gelu_tanh": ([-1, 2], [-0.158808, 1.954598], [-0.082964, 1.086099]),
    "hardsigmoid": ([-1, 4], [1 / 3, 1], [1 / 6, 0]),
    "hardswish": ([-1, 4], [-1 / 3, 4], [1 / 6, 1]),
    "linear:3:1": ([-1, 2], [-2, 7], [3, 3]),
    "log": ([0.5, 2], [-0.693147, 0.693147], [2, 0.5]),
    "logistic": ([-1, 2], [0.268941, 0.880797], [0.196612, 0.104994]),
    "mish": ([-1, 2], [-0.303401, 1.943959], [0.059217, 1.069318]),
    "pow:2:3": ([-1, 2], [-2, 16], [6, 24]),
    "relu:0.25": ([-1, 2], [-0.25, 2], [0.25, 1]),
    "round": ([0.5, 1.5], [0, 2], None),
    "soft_relu:2": ([-1, 2], [0.063464, 2.009075], [0.119203, 0.982014]),
    "sqrt": ([0.25, 4], [0.5, 2], [1, 0.25]),
    "square": ([-1, 3], [1, 9], [-2, 6]),
    "swish:2": ([-1, 2], [-0.119203, 1.964028], [-0.090784, 1.052665]),
    "tanh": ([-1, 2], [-0.761594, 0.964028], [0.419974, 0.070651]),
}
for alg, (src, dst, slopes) in CURVES.items():
    text = f"eltwise shape=2 alg={alg}"
    example(text, src=src, dst=dst)
    if slopes:
        example(f"{text} dir=bwd_data", src=src, diff_dst=[1, 1], diff_src=slopes)
    if alg.split(":")[0] in FROM_DST:
        example(f"{text} dir=bwd_data use_dst=true", dst=dst, diff_dst=[1, 1], diff_src=slopes)

OF_1_2_3_AND_2 = {
    "add": [3, 4, 5], "sub": [-1, 0, 1], "mul": [2, 4, 6], "div": [0.5, 1, 1.5],
    "max": [2, 2, 3], "min": [1, 2, 2], "eq": [0, 1, 0], "ne": [1, 0, 1],
    "ge": [0, 1, 1], "gt": [0, 0, 1], "le": [1, 1, 0], "lt": [1, 0, 0],
}
for alg, dst in OF_1_2_3_AND_2.items():
    example(f"binary shape=3:1 alg={alg}", src0=[1, 2, 3], src1=[2], dst=dst)
example("binary shape=2x1:1x2 alg=sub scales=src1", src0=[1, 2], src1=[3, 4], src1_scale=[10], dst=[-29, -39, -28, -38])

example("prelu shape=2x2:1x2", src=[-1, -2, 3, -4], wei=[10, 0.5], dst=[-10, -1, 3, -2])
example("prelu shape=2x2:1x2 dir=bwd", src=[-1, -2, 3, -4], wei=[10, 0.5], diff_dst=[1, 2, 3, 4],
        diff_src=[10, 1, 3, 2], diff_wei=[-1, -20])

example("softmax shape=2x2", src=[0, LN3, 7, 7], dst=[0.25, 0.75, 0.5, 0.5])
example("softmax shape=2x2 axis=0", src=[0, 7, LN3, 7], dst=[0.25, 0.5, 0.75, 0.5])
example("softmax shape=2 alg=logsoftmax", src=[0, LN3], dst=[-LN4, LN3 - LN4])
example("softmax shape=2 dir=bwd_data", dst=[0.25, 0.75], diff_dst=[4, 8], diff_src=[-0.75, 0.75])
example("softmax shape=2 alg=logsoftmax dir=bwd_data", dst=[-LN4, LN3 - LN4], diff_dst=[4, 4], diff_src=[2, -2])

# 1 and 5 have the mean 3 and the variance 4, so with this eps they become -1/2 and 1/2.
BNORM, GNORM, LNORM = "bnorm shape=2x1 eps=12", "gnorm shape=1x2x1 groups=1 eps=12", "lnorm shape=1x2 eps=12"
MOMENTS = {"src": [1, 5], "mean": [3], "variance": [4]}
example("bnorm shape=2x2 eps=12", src=[1, 12, 5, 8], dst=[-0.5, 0.5, 0.5, -0.5])
example("gnorm shape=1x4x1 groups=2 eps=12", src=[1, 5, 12, 8], dst=[-0.5, 0.5, 0.5, -0.5])
example("lnorm shape=2x2 eps=12", src=[1, 5, 12, 8], dst=[-0.5, 0.5, 0.5, -0.5])
for norm in (BNORM, GNORM, LNORM):
    example(f"{norm} flags=G", src=[1, 5], mean=[1], variance=[4], dst=[0, 1])
    example(f"{norm} flags=G dir=bwd_data", **MOMENTS, diff_dst=[1, 3], diff_src=[0.25, 0.75])
example(f"{BNORM} flags=CH dir=fwd_train", **MOMENTS, scale=[2], shift=[10], dst=[9, 11])
example(f"{BNORM} flags=C dir=bwd", **MOMENTS, scale=[2], diff_dst=[1, 3], diff_src=[-0.375, 0.375], diff_scale=[1])
example(f"{BNORM} flags=R", src=[1, 5], dst=[0, 0.5])
example(f"{BNORM} flags=A", src=[1, 5], src1=[2, -2], dst=[1.5, 0])
example(f"{BNORM} flags=R dir=bwd_data", **MOMENTS, diff_dst=[7, 8], diff_src=[-0.75, 0.75])
for norm in (GNORM, LNORM):
    example(f"{norm} flags=CH dir=fwd_train", **MOMENTS, scale=[2, 4], shift=[10, 20], dst=[9, 22])
    example(f"{norm} flags=CH dir=bwd", **MOMENTS, scale=[2, 4], shift=[10, 20], diff_dst=[1, 3],
            diff_src=[-0.9375, 0.9375], diff_scale=[-0.5, 1.5], diff_shift=[1, 3])
example("lnorm shape=1x2 flags=M eps=11", src=[1, 7], dst=[1 / 6, 7 / 6])
example("lnorm shape=1x2 flags=M eps=11 dir=bwd_data", src=[1, 7], variance=[25], diff_dst=[6, 0], diff_src=[71 / 72, -7 / 72])

for options in ("shape=1x3x1 alpha=3", "shape=1x1x1x3 alpha=9 alg=within"):
    example(f"lrn {options} size=3 beta=1", src=[1, 2, 3], dst=[1 / 6, 2 / 15, 3 / 14])
    example(f"lrn {options} size=3 beta=1 dir=bwd_data", src=[1, 2, 3], diff_dst=[1, 0, 0], diff_src=[1 / 9, -1 / 9, 0])
example("lrn shape=1x1x1 size=1 alpha=1 beta=0.5 k=16", src=[3], dst=[0.6])

for options, dst in {
    "max": 3, "min": -4, "sum": -1, "mul": -12, "mean": -0.5, "norm_lp_sum p=1": 7,
    "norm_lp_sum eps=11": 6, "norm_lp_max eps=11": 5, "norm_lp_max eps=49": 7,
    "norm_lp_power_p_sum eps=11": 36, "norm_lp_power_p_max p=3": 91,
}.items():
    example(f"reduction shape=2:1 alg={options}", src=[3, -4], dst=[dst])
example("reduction shape=2x2:1x2 alg=sum", src=[1, 2, 10, 20], dst=[11, 22])

example("resampling shape=1x1x2:1x1x4", src=[1, 5], dst=[1, 1, 5, 5])
example("resampling shape=1x1x4:1x1x2", src=[1, 2, 3, 4], dst=[2, 4])
example("resampling shape=1x1x2:1x1x4 alg=linear", src=[1, 5], dst=[1, 2, 4, 5])
example("resampling shape=1x1x2:1x1x4 dir=bwd_data", diff_dst=[1, 2, 3, 4], diff_src=[3, 7])
example("resampling shape=1x1x2:1x1x4 alg=linear dir=bwd_data", diff_dst=[1, 2, 3, 4], diff_src=[3.25, 6.75])

example("reorder shape=3 dtype=f32:s8 scales=src+dst zero_points=dst",
        src=[1, -3, 100], src_scale=[6], dst_scale=[4], dst_zero=[1], dst=[2, -4, 127])
example("shuffle shape=1x6 group=2", src=[0, 1, 2, 3, 4, 5], dst=[0, 2, 4, 1, 3, 5])
example("shuffle shape=1x6 group=2 dir=bwd_data", diff_dst=[0, 2, 4, 1, 3, 5], diff_src=[0, 1, 2, 3, 4, 5])
example("concat shape=2x1:2x2", src0=[1, 2], src1=[3, 4, 5, 6], dst=[1, 3, 4, 2, 5, 6])
example("sum shape=2 weights=10:-1", src0=[1, 2], src1=[3, 4], dst=[7, 16])
example("where shape=3", cond=[1, 0, -2], src0=[1, 2, 3], src1=[4, 5, 6], dst=[1, 5, 3])
for mode, dst in {
    "rint": [2, -2, 1], "round": [3, -3, 1], "floor": [2, -3, 1],
    "ceil": [3, -2, 2], "trunc": [2, -2, 1], "odd": [3, -3, 1],
}.items():
    example(f"cast shape=3 dtype=f32:s8 rounding={mode}", src=[2.5, -2.5, 1.25], dst=dst)
example("cast shape=2 dtype=f32:bf16", src=[257, 259], dst=[256, 260])
example("cast shape=1 dtype=s32:s8", src=[200], dst=[-56])
example("cast shape=1 dtype=s32:s8 saturate=true", src=[200], dst=[127])

# The three keys weigh 1, 3 and 4.
SDPA, KEYS = "sdpa shape=1x1x2x1:1x1x3x1:1x1x3x1", {"key": [0, LN3, LN4], "value": [4, 8, 15]}
for options, dst in {
    "": [11, 11], "mask=causal": [4, 7], "mask=causal_end": [7, 11], "mask=causal_end window=2": [7, 12],
}.items():
    example(f"{SDPA} {options}", query=[1, 1], **KEYS, dst=dst)
example(f"{SDPA} scale=0.25", query=[4, 0], **KEYS, dst=[11, 9])
example(f"{SDPA} mask=additive", query=[1, 1], **KEYS, mask=[0, -LN3, -np.inf, 0, 0, 0], dst=[6, 11])
example(f"{SDPA} softcap=2", query=[1, 0], key=[0, 2 * atanh(LN3 / 2), 2 * atanh(LN4 / 2)], value=[4, 8, 15], dst=[11, 9])
example(f"{SDPA} cache=padded mask=causal_end", query=[1, 1], **KEYS, lengths=[2], dst=[4, 7])
example(f"{SDPA} cache=paged page=2", query=[1, 0], key=[LN4, 9, 0, LN3], value=[15, 99, 4, 8],
        lengths=[3], pages=[1, 0], dst=[11, 9])
example("sdpa shape=1x1x1x4:1x1x2x4:1x1x2x1", query=[2, 0, 0, 0], key=[0, 0, 0, 0, LN3, 0, 0, 0], value=[4, 8], dst=[7])
example("sdpa shape=1x4x1x1:1x2x1x1:1x2x1x1", query=[1, 1, 1, 1], key=[1, 1], value=[5, 6], dst=[5, 5, 6, 6])
example("sdpa shape=1x1x1x1:1x1x2x1:1x1x2x1 dir=bwd", query=[1], key=[0, LN3], value=[4, 8], diff_dst=[1],
        diff_query=[0.75 * LN3], diff_key=[-0.75, 0.75], diff_value=[0.25, 0.75])

# The first pair makes a quarter turn, and the second none.
ROPE, TURNS = "rope shape=1x1x1x4", {"cos": [0, 1], "sin": [1, 0]}
example(ROPE, src=[1, 2, 3, 4], **TURNS, dst=[-3, 2, 1, 4])
example(f"{ROPE} pairing=interleaved", src=[1, 2, 3, 4], **TURNS, dst=[-2, 1, 3, 4])
example(f"{ROPE} dir=bwd_data", diff_dst=[1, 2, 3, 4], **TURNS, diff_src=[3, 2, -1, 4])
example(f"{ROPE} rotary=2", src=[1, 2, 3, 4], cos=[0], sin=[1], dst=[-2, 1, 3, 4])
example(f"{ROPE} base=4", src=[1, 1, 0, 0], positions=[2], dst=[cos(2), cos(1), sin(2), sin(1)])

example("glu shape=1", gate=[LN3], up=[8], dst=[6 * LN3])
example("glu shape=2 alg=relu packed=true", src=[-1, 2, 3, 4], dst=[0, 8])
example("glu shape=1 alg=logistic dir=bwd_data", gate=[LN3], up=[8], diff_dst=[2], diff_gate=[3], diff_up=[1.5])
example("glu shape=1 alg=relu packed=true dir=bwd_data", src=[2, 3], diff_dst=[10], diff_src=[30, 20])
example("add_rmsnorm shape=1x2 eps=11", src=[3, 2], residual=[-2, 5], scale=[6, 12], sum=[1, 7], dst=[1, 14])

example("embedding shape=3x2:2", src=[1, 2, 3, 4, 5, 6], indices=[2, 0], dst=[5, 6, 1, 2])
example("embedding shape=2x3:1 axis=1", src=[1, 2, 3, 4, 5, 6], indices=[2], dst=[3, 6])
example("embedding shape=2x2:2 dir=bwd_data", indices=[1, 1], diff_dst=[1, 2, 10, 20], diff_src=[0, 0, 11, 22])
example("gather shape=3x2:1x2", src=[1, 2, 3, 4, 5, 6], indices=[2, 0], dst=[5, 2])
example("gather shape=2x2:2x2 axis=1 dir=bwd_data", indices=[1, 1, 1, 0], diff_dst=[1, 2, 10, 20], diff_src=[0, 3, 20, 10])

# The scale is 0.5 in f16. The next byte holds weights 0 and 16, each as 8 more than it is.
example("qmatmul shape=1x32:32x1", src=[1, *[0] * 15, 10, *[5] * 15], wei=[0x00, 0x38, 0xF1, *[0x88] * 15], dst=[31.5])
# Row k holds k in every column, and column n has the stored zero point n.
WORD = 0x76543210
GPTQ = {"src": [1, 0, 0, 0, 0, 0, 0, 1], "qweight": [WORD] * 8, "qzeros": [WORD], "scales": [2] * 8}
example("qmatmul shape=1x8:8x8 format=gptq_v2 group=8", **GPTQ, dst=[14, 10, 6, 2, -2, -6, -10, -14])
example("qmatmul shape=1x8:8x8 format=gptq group=8", **GPTQ, dst=[10, 6, 2, -2, -6, -10, -14, -18])
example("qmatmul shape=1x8:8x8 format=gptq_v2 group=4 act_order=true",
        src=[0, 1, 0, 0, 0, 0, 0, 1], qweight=[WORD] * 8, qzeros=[0, 0], scales=[1] * 8 + [10] * 8,
        g_idx=[1, 1, 1, 1, 0, 0, 0, 0], dst=[17] * 8)
# fmt: on


def by_reference(case, inputs):
    """For each output, the least and the greatest values that pass."""
    ends = {}
    for role, index, expected in references[case.driver].expect(
        Trial(case, Fill.RANDOM, 0, IEEE), inputs
    ):
        tensor = case.tensors[role]
        pair = (
            (expected.low, expected.high)
            if isinstance(expected, Interval)
            else [expected.values] * 2
        )
        for side, end in zip(
            ends.setdefault(role, np.empty((2, *tensor.shape))), pair, strict=True
        ):
            side[index] = round_to(end.astype(float), tensor.format)
    return ends


def by_cpu_engine(case, inputs):
    outputs = CpuEngine(EngineOptions()).compute(case, inputs)
    written = {role: t for role, t in case.tensors.items() if Access.WRITE in t.access}
    return {
        role: [round_to(outputs[role].astype(float), tensor.format)]
        for role, tensor in written.items()
    }


@pytest.mark.parametrize("compute", [by_reference, by_cpu_engine])
@pytest.mark.parametrize("text", EXAMPLES)
def test_worked_example(text, compute):
    case, given = parse_case(text), EXAMPLES[text]
    inputs = {
        role: np.array(given.get(f"old_{role}", given[role]), tensor.format.dtype).reshape(
            tensor.shape
        )
        for role, tensor in case.tensors.items()
        if Access.READ in tensor.access
    }
    with np.errstate(all="ignore"):
        outputs = compute(case, inputs)
    assert outputs.keys() >= given.keys() - inputs.keys() - {"old_dst"} and outputs
    for role, candidates in outputs.items():
        for values in candidates:
            np.testing.assert_allclose(values.ravel(), given[role], rtol=2e-5, atol=2e-5)


def test_nothing_is_without_an_example():
    # The recurrent cells have theirs in test_rnn.py.
    assert {text.split()[0] for text in EXAMPLES} | {"rnn"} >= set(drivers.names())
    assert {alg.split(":")[0] for alg in CURVES} == set(FUNCTIONS)
    assert set(OF_1_2_3_AND_2) == set(OPERATORS)


@pytest.mark.parametrize("compute", [by_reference, by_cpu_engine])
@pytest.mark.parametrize("format", GGML)
def test_ggml_blocks_mean_what_gguf_says(format, compute):
    case = parse_case(f"qmatmul shape=512x512:512x3 format={format}")
    inputs = draw_inputs(references["qmatmul"], Trial(case, Fill.RANDOM, 0, IEEE))
    inputs["src"] = np.eye(512, dtype=np.float32)
    weights = dequantize(inputs["wei"], GGMLQuantizationType[format.upper()]).T
    assert len(np.unique(weights)) > 100
    np.testing.assert_allclose(np.mean(compute(case, inputs)["dst"], 0), weights, rtol=0, atol=1e-6)
