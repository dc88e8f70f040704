"""Right implementations pass, however they order and round their work."""

import ml_dtypes
import numpy as np
import pytest
from support.drawn import DRIVERS, random_cases
from support.engines import Altered, check, faults

from opval.numerics.arithmetic import Arithmetic


def terms(inputs):
    src, wei = (inputs[role].astype(np.float32) for role in ("src", "wei"))
    return src.T[:, :, None] * wei[:, None, :]


def in_order(products):
    return np.add.accumulate(products, dtype=np.float32)[-1]


def in_lanes(products):
    return in_order(np.stack([in_order(products[lane::16]) for lane in range(len(products[:16]))]))


def as_a_tree(products):
    if len(products) <= 2:
        return in_order(products)
    return as_a_tree(products[: len(products) // 2]) + as_a_tree(products[len(products) // 2 :])


def fused(inputs):
    total = inputs["bias"].astype(np.float32)
    for column, row in zip(inputs["src"].T.astype(float), inputs["wei"].astype(float), strict=True):
        total = (total + column[:, None] * row).astype(np.float32)
    return total


ORDERS = {
    "forward": lambda i: in_order(terms(i)) + i["bias"],
    "backward": lambda i: in_order(terms(i)[::-1]) + i["bias"],
    "lanes": lambda i: in_lanes(terms(i)) + i["bias"],
    "tree": lambda i: as_a_tree(terms(i)) + i["bias"],
    "fused, from the bias": fused,
    "float64": lambda i: i["src"].astype(float) @ i["wei"].astype(float) + i["bias"],
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("dtype", ["f32", "bf16", "f16"])
def test_summation_orders(order, dtype):
    engine = Altered(compute=lambda real, inputs: ORDERS[order](inputs))
    for depth, seeds in [(1, 8), (2, 8), (7, 8), (100, 8), (3000, 1)]:
        for seed in range(seeds):
            case = f"matmul shape=20x{depth}:{depth}x24 dtype={dtype} bias=f32"
            assert check(case, engine, seed=seed).failures == [], (case, seed)


def test_zero_times_what_may_have_overflowed_need_not_be_nan():
    steps = "add:f32:full+hardswish+hardswish+mul:s8:per_oc"
    assert check(f"ip shape=2x1:17x1 dtype=u8:s8:f32 post_ops={steps}").failures == []


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_cpu_engine_on_any_case(driver):
    engine = Altered()
    unproved = 0
    for seed, case in enumerate(random_cases(driver, 100)):
        result = check(case, engine, seed=seed)
        unproved += (is_unproved := "too wide" in result.skip_reason)
        assert result.status == "passed" or is_unproved, (case, seed, result.failures)
    assert unproved <= 3


def test_an_accumulator_that_starts_from_the_scaled_old_output():
    def compute(real, inputs):
        return in_order(np.concatenate([[inputs["dst"] * np.float32(0.3)], terms(inputs)]))

    case = "matmul shape=20x2:2x24 post_ops=sum:0.3"
    assert check(case, Altered(compute=compute)).failures == []


def test_scales_applied_to_each_term():
    def compute(real, inputs):
        return in_order(terms(inputs) * inputs["src_scale"]) + inputs["bias"]

    for scale in ["src:common:0.3", "src:common:7", "src"]:
        case = f"matmul shape=20x33:33x24 bias=f32 scales={scale}"
        assert check(case, Altered(compute=compute)).failures == []


def test_a_fused_multiply_add_whose_product_is_a_tie():
    def compute(real, inputs):
        # 1.5 * x is exact in float64; where that absorbs the addend, it only breaks the tie.
        product = 1.5 * inputs["src"].astype(float)
        total = product - 0.25
        return np.where(np.isfinite(total) & (total == product), total - abs(total) / 2**50, total)

    assert check("eltwise shape=4096 alg=linear:1.5:-0.25", Altered(compute=compute)).failures == []


def test_a_bias_after_an_inexact_scale_rounds_even_on_the_exact_fill():
    case = "matmul shape=1x1x2x1:1x1x1x12 bias=f32 post_ops=add:f32"
    assert check(f"{case} scales=src:common:0.3+wei:per_oc").failures == []


def test_a_convolution_that_multiplies_its_padding():
    def compute(real, inputs):
        padded = np.pad(inputs["src"], [(0, 0), (0, 0), (1, 1)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, 3, axis=2)
        return np.einsum("ncwk,ock->now", windows, inputs["wei"])

    for seed in range(5):
        result = check("conv shape=2x4x9:24x4x3 pad=1", Altered(compute=compute), seed=seed)
        assert result.failures == []


@pytest.mark.parametrize("length", [3, 100, 5000])
def test_softmax_in_one_pass(length):
    def compute(real, inputs):
        logits = inputs["src"]
        top, total = np.full(len(logits), np.finfo("f").min), np.zeros(len(logits), "f")
        for column in logits.T:
            new_top = np.maximum(top, column)
            top, total = new_top, total * np.exp(top - new_top) + np.exp(column - new_top)
        return np.exp(logits - top[:, None]) * (1 / total)[:, None]

    assert check(f"softmax shape=16x{length}", Altered(compute=compute)).failures == []


@pytest.mark.parametrize("dtype", ["f32", "bf16:f32"])
def test_a_long_sum_of_squares_in_order_loses_its_smallest_terms(dtype):
    def compute(real, inputs):
        return in_order(np.square(inputs["src"].astype(np.float32)).T)[:, None]

    case = f"reduction shape=3x60000:3x1 alg=norm_lp_power_p_sum dtype={dtype}"
    assert check(case, Altered(compute=compute)).failures == []


def test_an_accumulator_that_truncates_passes_only_if_declared():
    def compute(real, inputs):
        total = np.zeros((20, 24))
        for products in terms(inputs):
            mantissa, exponent = np.frexp(total + products)
            total = np.ldexp(np.trunc(mantissa * 2**24), exponent - 24)
        return total

    case = "matmul shape=20x2000:2000x24 dtype=f16:f16:f32"
    declared = Altered(compute=compute, arithmetic=Arithmetic(truncates_after=24))
    assert check(case, declared).failures == []
    assert check(case, Altered(compute=compute)).failure.fill == "random"


def test_tensor_cores_line_up_a_subnormal_factor_as_the_smallest_normal():
    def compute(real, inputs):
        src, wei = (inputs[role].astype(float) for role in ("src", "wei"))
        src, wei = src[..., None], wei[..., None, :, :]
        exponents = np.maximum(np.frexp(src)[1], -13) + np.maximum(np.frexp(wei)[1], -13)
        step = 2.0 ** (np.where(src * wei == 0, -99, exponents).max(-2, keepdims=True) - 2 - 25)
        return (np.trunc(src * wei / step) * step).sum(-2)

    engine = Altered(compute=compute, arithmetic=Arithmetic(truncates_after=24))
    for seed in range(10):
        case = "matmul shape=3x3x35x2:3x3x2x4 dtype=f16:f16:f32"
        assert check(case, engine, seed=seed).failures == [], seed


def staged_softmax(inputs, hold):
    exponentials = np.exp(inputs["src"] - inputs["src"].max(-1, keepdims=True))
    return hold(exponentials) / exponentials.sum(-1, keepdims=True)


PRODUCT = "matmul shape=40x9:9x30"
STAGED = {
    "softmax shape=99x7": staged_softmax,
    f"{PRODUCT} bias=f32": lambda i, hold: hold(i["src"] @ i["wei"]) + i["bias"],
    f"{PRODUCT} post_ops=sum": lambda i, hold: hold(i["src"] @ i["wei"]) + i["dst"],
    f"{PRODUCT} bias=f32 post_ops=sum": (
        lambda i, hold: hold(i["src"] @ i["wei"] + i["bias"]) + i["dst"]
    ),
    f"{PRODUCT} bias=f32 post_ops=sum+relu": (
        lambda i, hold: np.maximum(hold(i["src"] @ i["wei"] + i["dst"]) + i["bias"], 0)
    ),
}


@pytest.mark.parametrize("case", STAGED)
@pytest.mark.parametrize(("dtype", "type"), [("f16", np.float16), ("bf16", ml_dtypes.bfloat16)])
def test_a_wait_in_the_output_passes_only_if_declared_and_rounded_to_nearest(case, dtype, type):
    def run(hold, seed=0, **declared):
        def compute(real, inputs):
            return STAGED[case]({role: x.astype(np.float32) for role, x in inputs.items()}, hold)

        engine = Altered(compute=compute, arithmetic=Arithmetic(**declared))
        return faults(check(f"{case} dtype={dtype}", engine, seed=seed))

    def nearest(values):
        return values.astype(type).astype(np.float32)

    def cut_short(values):
        dropped = 23 - ml_dtypes.finfo(type).nmant
        return (values.view(np.uint32) >> dropped << dropped).view(np.float32)

    for seed in range(5):
        assert run(nearest, seed, stages_in_output=True) == {}
        assert run(lambda values: values, seed, stages_in_output=True) == {}
    assert run(nearest)["random"] == "mismatch"
    assert run(cut_short, stages_in_output=True)["random"] == "mismatch"


@pytest.mark.parametrize("role", ["src", "wei"])
@pytest.mark.parametrize("scales", ["src:common:0.3", "wei:common:7", "dst"])
def test_a_scale_applied_to_a_factor(role, scales):
    def compute(real, inputs):
        (name,) = inputs.keys() - {"src", "wei"}
        inputs[role] = inputs[role] * (1 / inputs[name] if name == "dst_scale" else inputs[name])
        return in_order(terms(inputs))

    for seed in range(10):
        case = f"matmul shape=40x1:1x40 scales={scales}"
        assert check(case, Altered(compute=compute), seed=seed).failures == [], seed


def test_integers_added_up_as_floats_pass_only_if_declared():
    def compute(real, inputs):
        return in_order(terms(inputs | {"src": inputs["src"] * inputs["src_scale"]}))

    case = "matmul shape=20x50:50x24 dtype=s8:s8:f32 scales=src"
    declared = Altered(compute=compute, arithmetic=Arithmetic(sums_integers_in_f32=True))
    assert check(case, declared).failures == []
    assert check(case, Altered(compute=compute)).failure.fill == "random"


def test_pooled_gradients_added_up_before_they_are_divided():
    def run(real, buffers):
        padded = np.pad(buffers["diff_dst"].read(), [(0, 0), (0, 0), (2, 2)])
        buffers["diff_src"].write((padded[..., 2:] + padded[..., 1:-1] + padded[..., :-2]) / 3)

    for seed in range(20):
        case = "pool shape=3x9x40 kernel=3 alg=avg_p dir=bwd_data"
        assert check(case, Altered(run=run), seed=seed).failures == [], seed


def test_a_neighbour_weighted_by_zero_along_an_axis_that_keeps_its_size():
    def compute(real, inputs):
        src = inputs["src"]
        return real({"src": src + 0 * src[..., [*range(1, 8), 7]]})

    for seed in range(5):
        case = "resampling shape=9x9x3x8:9x9x5x8 alg=linear"
        assert check(case, Altered(compute=compute), seed=seed).failures == [], seed
