"""Each kind of wrong implementation fails, under the right name."""

import ctypes

import numpy as np
import pytest
from support.engines import Altered, check, faults

from opval.numerics.arithmetic import Arithmetic
from opval.numerics.formats import F32
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Access, parse_case
from opval.planning.selection import Selection

MATMUL = "matmul shape=24x256:256x40"
CONV = "conv shape=1x8x9x9:12x8x3x3 pad=1"
ELTWISE = "eltwise shape=9x111 alg=tanh"
BINARY = "binary shape=9x111:1x111 alg=mul"
SOFTMAX = "softmax shape=12x70"
ONE_OF_EACH = [MATMUL, CONV, ELTWISE, BINARY, SOFTMAX]
FILLS = ("exact", "random", "edge")


def on_inputs(change):
    return Altered(compute=lambda real, inputs: real({k: change(v) for k, v in inputs.items()}))


def on_output(change):
    return Altered(compute=lambda real, inputs: change(real(inputs)))


def afterwards(action):
    def run(real, buffers):
        real(buffers)
        action(buffers)

    return Altered(run)


def masked(values, mask):
    return (np.ascontiguousarray(values).view(np.uint32) & mask).view(np.float32)


def to_tf32(values):
    return masked(np.ascontiguousarray(values).view(np.uint32) + 0x1000, 0xFFFFE000)


@pytest.mark.parametrize("case", ONE_OF_EACH)
def test_zeros(case):
    assert faults(check(case, on_output(np.zeros_like))) == dict.fromkeys(FILLS, "mismatch")


@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16", "u8:s8:s32", "s8", "s8:u8:f32"])
@pytest.mark.parametrize("term", [0, 54_321, 99_999])
def test_one_dropped_term_in_100000(dtype, term):
    def compute(real, inputs):
        inputs["src"] = inputs["src"].copy()
        inputs["src"][:, term] = 0
        return real(inputs)

    result = check(f"matmul shape=1x100000:100000x1 dtype={dtype}", Altered(compute=compute))
    assert faults(result)["exact"] == "mismatch"


@pytest.mark.parametrize("dtype", ["bf16", "u8:s8:s8"])
def test_one_dropped_tap_of_a_deep_convolution(dtype):
    def compute(real, inputs):
        inputs["wei"] = inputs["wei"].copy()
        inputs["wei"][0, 1234, 2, 0] = 0
        return real(inputs)

    result = check(f"conv shape=1x2048x3x3:2x2048x3x3 dtype={dtype}", Altered(compute=compute))
    assert faults(result)["exact"] == "mismatch"


@pytest.mark.parametrize("case", [*ONE_OF_EACH, f"{MATMUL} dtype=u8:s8:s32 layout=ba+2"])
def test_unwritten_tail(case):
    def run(real, buffers):
        tail = buffers["dst"].array[..., -1]
        before = tail.copy()
        real(buffers)
        tail[...] = before

    assert faults(check(case, Altered(run))) == dict.fromkeys(FILLS, "unwritten")


@pytest.mark.parametrize("case", [*ONE_OF_EACH, "matmul shape=8x65536:65536x8"])
def test_tf32_inputs(case):
    assert faults(check(case, on_inputs(to_tf32)))["random"] == "mismatch"


@pytest.mark.parametrize("case", [MATMUL, CONV, BINARY, "matmul shape=1x9:9x1"])
@pytest.mark.parametrize(
    "change",
    [lambda x: np.clip(x, -65504, 65504), lambda x: np.where(np.abs(x) < 6e-8, 0, x)],
    ids=["clamped", "tiny lost"],
)
def test_inputs_held_to_the_range_of_f16(case, change):
    assert faults(check(case, on_inputs(change)))["random"] == "mismatch"


@pytest.mark.parametrize("case", [MATMUL, CONV, BINARY, ELTWISE])
def test_flushed_subnormals_fail_unless_declared(case):
    def compute(real, inputs):
        return real({k: np.where(abs(v) < F32.min_normal, v * 0, v) for k, v in inputs.items()})

    assert faults(check(case, Altered(compute=compute))) == {"edge": "mismatch"}
    declared = Altered(compute=compute, arithmetic=Arithmetic(flushes=frozenset([F32])))
    assert faults(check(case, declared)) == {}
    assert faults(check(case, declared, strict=True)) == {"edge": "mismatch"}


@pytest.mark.parametrize("case", [f"{MATMUL} dtype=s8:s8:s32", f"{CONV} dtype=s8:s8:f32"])
@pytest.mark.parametrize(("low", "high"), [(-127, 127), (-128, 126)])
def test_int8_extremes_off_by_one(case, low, high):
    assert faults(check(case, on_inputs(lambda x: np.clip(x, low, high))))["edge"] == "mismatch"


@pytest.mark.parametrize("case", [f"{MATMUL} dtype=s8", f"{BINARY} dtype=s8"])
def test_int8_saturation_off_by_one(case):
    assert faults(check(case, on_output(lambda x: np.maximum(x, -127))))["edge"] == "mismatch"


@pytest.mark.parametrize("case", ONE_OF_EACH)
@pytest.mark.parametrize(("dtype", "mask"), [("bf16", 0xFFFF0000), ("f16", 0xFFFFE000)])
def test_truncated_16_bit_output(case, dtype, mask):
    result = check(f"{case} dtype={dtype}", on_output(lambda x: masked(x, mask)))
    assert faults(result)["random"] == "mismatch"


@pytest.mark.parametrize(
    ("change", "way"),
    [
        (lambda x: x * np.float32(1 - 2**-21), "toward zero"),
        (lambda x: x + np.abs(x) * np.float32(2**-21), "upward"),
    ],
)
def test_a_bias_too_small_for_any_one_element(change, way):
    result = check(MATMUL, on_output(change))
    (failure,) = [failure for failure in result.failures if failure.fill == "random"]
    assert failure.fault == "mismatch"
    assert f"biased {way}" in failure.reason


def test_a_bias_that_fresh_data_does_not_confirm_is_no_failure():
    factors = iter([1, 1 - 2**-21, 1, 1])
    assert faults(check(MATMUL, on_output(lambda x: x * np.float32(next(factors))))) == {}
    assert next(factors, None) is None


@pytest.mark.parametrize("case", [*ONE_OF_EACH, "eltwise shape=64 alg=relu"])
def test_nan_turned_to_zero(case):
    engine = on_output(lambda x: np.where(np.isnan(x), 0, x))
    assert faults(check(case, engine)) == {"edge": "mismatch"}


@pytest.mark.parametrize("case", ONE_OF_EACH)
@pytest.mark.parametrize("weight", [0, 1])
def test_reading_the_old_output(case, weight):
    def run(real, buffers):
        old = buffers["dst"].read().copy()
        real(buffers)
        buffers["dst"].array[...] += weight * old

    failure = check(case, Altered(run)).failures[0]
    assert (failure.fill, failure.fault) == ("exact", "mismatch")
    assert "(all NaN)" in failure.reason
    assert "other old output" in failure.details[-1]


@pytest.mark.parametrize("case", ONE_OF_EACH)
def test_stale_result_on_the_second_call(case):
    results = []

    def compute(real, inputs):
        results.append(real(inputs))
        return results[0]

    assert faults(check(case, Altered(compute=compute))) == dict.fromkeys(FILLS[1:], "mismatch")


@pytest.mark.parametrize("role", ["dst", "src"])
@pytest.mark.parametrize("where", ["before", "past the end of"])
@pytest.mark.parametrize("distance", [0, 1000])
def test_a_write_outside_a_buffer(role, where, distance):
    def write(buffers):
        offset = -1 - distance if where == "before" else buffers[role].bytes.size + distance
        ctypes.memset(buffers[role].address + offset, 0, 1)

    result = check(ELTWISE, afterwards(write))
    assert faults(result) == dict.fromkeys(FILLS, "out_of_bounds")
    assert all(f"{where} {role}" in failure.reason for failure in result.failures)


@pytest.mark.parametrize(("offset", "fill"), [(-1, "edge"), (9 * 111 * 4, "random")])
def test_a_read_outside_a_buffer(offset, fill):
    engine = afterwards(lambda buffers: ctypes.string_at(buffers["src"].address + offset, 1))
    assert faults(check(ELTWISE, engine)) == {fill: "out_of_bounds"}


@pytest.mark.parametrize("role", ["dst", "src"])
def test_a_write_between_rows(role):
    engine = afterwards(lambda buffers: buffers[role].bytes[111 * 4 :][:1].fill(0))
    result = check(f"{ELTWISE} layout=ab+2", engine)
    assert faults(result) == dict.fromkeys(FILLS, "out_of_bounds")
    assert f"gap of {role}" in result.failure.reason


def test_padding_of_blocks_left_not_zero():
    engine = afterwards(lambda buffers: buffers["dst"].array[0, -1, -1].fill(1))
    assert "padding" in check("eltwise shape=2x5x3 alg=exp layout=aBx8b", engine).failure.reason


def test_after_a_post_op_the_padding_is_judged_only_without_infinities():
    engine = afterwards(lambda buffers: buffers["dst"].array[0, -1, -1].fill(-1))
    result = check("conv shape=2x5x3:5x5x1 layout=aBx8b post_ops=clip:-1:1", engine)
    assert faults(result) == {"exact": "mismatch", "random": "mismatch"}


@pytest.mark.parametrize("role", ["src", "wei", "bias"])
def test_a_modified_input(role):
    def flip_a_bit(buffers):
        buffers[role].bytes[-1] ^= 1

    result = check(f"{MATMUL} bias=f32", afterwards(flip_a_bit))
    assert faults(result) == dict.fromkeys(FILLS, "input_modified")
    assert role in result.failure.reason


@pytest.mark.parametrize(
    "role", ["bias", "src_scale", "wei_scale", "dst_scale", "src_zero", "dst_zero", "post0"]
)
def test_an_ignored_attribute(role):
    def compute(real, inputs):
        return real(inputs | {role: np.full_like(inputs[role], role.endswith("scale"))})

    case = f"{MATMUL} dtype=u8:s8:s8 bias=f32 scales=src+wei:per_oc+dst zero_points=src+dst"
    result = check(f"{case} post_ops=add:f32:per_oc", Altered(compute=compute))
    assert faults(result)["random"] == "mismatch"


def test_softmax_that_does_not_subtract_the_maximum():
    def compute(real, inputs):
        terms = np.exp(inputs["src"])
        return terms / terms.sum(-1, keepdims=True)

    assert faults(check(SOFTMAX, Altered(compute=compute)))["exact"] == "mismatch"


def test_an_exception_is_an_error_and_never_a_skip():
    result = check(ELTWISE, afterwards(lambda buffers: buffers["no such role"]))
    assert faults(result) == dict.fromkeys(FILLS, "error")


def test_the_report_says_how_many_where_and_what():
    def spoil(buffers):
        buffers["dst"].array[2:5, 7] = 1000

    failure = check(MATMUL, afterwards(spoil)).failure
    assert failure.reason == "3 of 960 elements of dst are wrong, in [2:5, 7]"
    assert sorted(detail[:6] for detail in failure.details) == ["[2, 7]", "[3, 7]", "[4, 7]"]
    assert all("expected exactly" in d and d.endswith("got 1000") for d in failure.details)


def each_output():
    """For every driver and pass, the first shipped f32 case, once for each of its outputs."""
    chosen = {}
    for group in Selection(tests=[], batches=["all"], excludes=["regressions"]).groups():
        for task in group.tasks:
            case = parse_case(task.text)
            if isinstance(case, FusedCase) and all(t.format is F32 for t in case.tensors.values()):
                for role, tensor in case.tensors.items():
                    if Access.WRITE in tensor.access:
                        chosen.setdefault((case.driver, case.texts.get("dir"), role), task.text)
    return [(text, role) for (*_, role), text in chosen.items()]


@pytest.mark.parametrize(("case", "role"), each_output())
def test_every_output_is_held_to_more_than_16_bits(case, role):
    def cut(buffers):
        buffers[role].write(masked(buffers[role].read(), 0xFFFFE000))

    assert faults(check(case, afterwards(cut)))["random"] == "mismatch"


@pytest.mark.parametrize("dtype", ["f32", "s8:s32"])
def test_one_dropped_term_of_a_long_reduction(dtype):
    def compute(real, inputs):
        return real(inputs) - inputs["src"][:, 77_777:77_778]

    case = f"reduction shape=1x100000:1x1 alg=sum dtype={dtype}"
    assert faults(check(case, Altered(compute=compute)))["exact"] == "mismatch"


def test_a_variance_by_the_unstable_formula():
    def compute(real, inputs):
        src = inputs["src"]
        mean = src.mean(1, keepdims=True)
        variance = (src * src).mean(1, keepdims=True) - mean * mean
        return (src - mean) / np.sqrt(variance + np.float32(1e-5))

    assert "edge" in faults(check("lnorm shape=32x64", Altered(compute=compute)))


def test_in_place_shares_memory_and_is_judged():
    def run(real, buffers):
        assert buffers["dst"].address == buffers["src"].address

    result = check("eltwise shape=100 alg=tanh inplace=true", Altered(run))
    assert faults(result) == dict.fromkeys(FILLS, "mismatch")


def test_a_write_to_an_empty_tensor():
    engine = afterwards(lambda buffers: ctypes.memset(buffers["dst"].address, 0, 4))
    assert faults(check("eltwise shape=0x16 alg=exp", engine))["exact"] == "out_of_bounds"
