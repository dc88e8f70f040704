import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.drawn import DRIVERS, random_cases

from opval.errors import BadInput
from opval.ops.common.case import parse_case
from opval.ops.common.text import parse_f32, show_f32

SAMPLES = [case for driver in DRIVERS for case in random_cases(driver, 40)]


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("MATMUL dtype=F32:float32:fp32 SHAPE=2X3:3x4 layout=ABX", "matmul shape=2x3:3x4"),
        (
            "matmul shape=2x3:3x4 scales=wei:per_oc+src:0:1e-3 post_ops=sum:1.0+relu:0+add:f32:0",
            "matmul shape=2x3:3x4 post_ops=sum+relu+add:f32 scales=src:common:0.001+wei:per_oc",
        ),
        (
            "conv shape=1x2x5x5:4x2x3x3 stride=2x2 pad=1x0 pad_end=1x0 layout=nhwc",
            "conv shape=1x2x5x5:4x2x3x3 layout=axb pad=1x0 stride=2",
        ),
        ("softmax shape=2x3x4 axis=-2", "softmax shape=2x3x4 axis=1"),
        ("softmax shape=2x3x4 axis=2 threads=0", "softmax shape=2x3x4"),
        (
            "eltwise shape=010 alg=linear:1e+20 post_ops=linear:1e+2+add:f32:full:a+1",
            "eltwise shape=10 alg=linear:1e20:0 post_ops=linear:100:0+add:f32:full:a+1",
        ),
    ],
)
def test_the_canonical_text(typed, canonical):
    assert str(parse_case(typed)) == canonical
    assert {parse_case(typed)} == {parse_case(canonical)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("matmol shape=2x2:2x2", "did you mean 'matmul'"),
        ("matmul", "needs 'shape'"),
        ("matmul shape=2x3:4x5", "3 columns, but wei has 4 rows"),
        ("matmul shape=2x2x3:3x3x5", "do not broadcast"),
        ("matmul shape=2x3:3x5 dtype=f32:f32", "src:wei:dst"),
        ("matmul shape=2x3:3x5 scales=wei:full:2x1", "does not divide into groups"),
        ("matmul shape=2x3:3x5 zero_points=src", "integer type"),
        ("matmul shape=2x3:3x5 post_ops=add:f32:4", "beyond the 2"),
        ("matmul shape=2x3:3x5 shape=2x3:3x5", "given twice"),
        ("conv shape=1x4x3:2x4x5", "kernel spans 5"),
        ("conv shape=1x4x9:2x4x3 groups=2", "4 channels"),
        ("conv shape=1x4x9:2x4x3 pad=1x1", "2 values for 1 spatial"),
        ("eltwise shape=4 alg=gelu", "did you mean 'gelu_erf'"),
        ("eltwise shape=4 alg=tanh:1", "takes no numbers"),
        ("eltwise shape=4 alg=relu:nan", "not a finite"),
        ("eltwise shape=4 alg=relu scales=src", "takes no scale"),
        ("softmax shape=4x4 axis=2", "no axis 2"),
    ],
)
def test_an_impossible_case_names_the_cause(text, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        parse_case(text)


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_numbers_read_back(value):
    assert parse_f32(show_f32(value)) == value


@settings(max_examples=1500)
@given(st.sampled_from(SAMPLES), st.data())
def test_any_text_is_refused_or_reads_back_the_same(sample, data):
    start = data.draw(st.integers(0, len(sample)))
    stop = start + data.draw(st.integers(0, 4))
    insert = data.draw(st.text("0123456789abxB:+-=.e ", max_size=4) | st.text(max_size=2))
    case = None
    with suppress(BadInput):
        case = parse_case(sample[:start] + insert + sample[stop:])
    assert case is None or parse_case(str(case)) == case


def test_sigmoid_and_silu_are_logistic_and_swish():
    case = parse_case("eltwise shape=3 alg=Sigmoid post_ops=silu+silu:2")
    assert str(case) == "eltwise shape=3 alg=logistic post_ops=swish+swish:2"
