import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from opval.errors import BadInput
from opval.numerics.blocks import blocks
from opval.numerics.buffer import Buffer, byte_size
from opval.numerics.formats import BF16, F16, F32, S8
from opval.numerics.layout import parse_tag
from opval.numerics.rounding import round_quickly, round_to
from opval.reference.common.normal import normal_cdf


@pytest.mark.parametrize("format", [F16, BF16], ids=str)
def test_rounding_at_every_boundary_of_a_16_bit_format(format):
    codes = np.arange(2**15, dtype=np.uint16)
    with np.errstate(all="ignore"):
        values = codes.view(format.dtype).astype(float)
    values = values[np.isfinite(values)]
    lower, upper = values[:-1], values[1:]
    ties = (lower + upper) / 2
    even = np.where(np.arange(len(ties)) % 2, upper, lower)
    for sign in (1, -1):
        assert (round_to(sign * ties, format) == sign * even).all()
        assert (round_to(sign * np.nextafter(ties, 0), format) == sign * lower).all()
        assert (round_to(sign * np.nextafter(ties, np.inf), format) == sign * upper).all()
    is_normal = lower >= format.min_normal
    assert (round_quickly(ties, format) == even)[is_normal].all()
    overflow = values[-1] + (values[-1] - values[-2]) / 2
    assert round_to(np.array([np.nextafter(overflow, 0), overflow]), format).tolist() == [
        format.max,
        np.inf,
    ]


def test_integers_round_to_even_and_saturate():
    values = np.array([0.5, 1.5, -2.5, 127.5, -1e9, np.inf])
    assert round_to(values, S8).tolist() == [0, 2, -2, 127, -128, 127]


@pytest.mark.parametrize(
    ("tag", "offset_of_1_9_2", "span"),
    [
        ("abx", 1 * 30 + 9 * 3 + 2, 60),
        ("axb", 1 * 30 + 2 * 10 + 9, 60),
        ("CBA", 2 * 20 + 9 * 2 + 1, 60),
        ("abc+1", 1 * 41 + 9 * 4 + 2, 82),
        ("100x1x20", 100 + 9 + 40, 200),
        ("aBx8b", 1 * 48 + 1 * 24 + 2 * 8 + 1, 96),
        ("ABc2b4a4b", 1 * 96 + 2 * 32 + 0 * 16 + 1 * 4 + 1, 192),
    ],
)
def test_where_a_layout_puts_an_element(tag, offset_of_1_9_2, span):
    layout = parse_tag(tag).layout((2, 10, 3))
    buffer = Buffer(F32, layout, np.zeros(byte_size(F32, layout), np.uint8), 0)
    values = np.arange(60, dtype=np.float32).reshape(2, 10, 3)
    buffer.write(values)
    assert layout.span == span
    assert buffer.bytes.view(np.float32)[offset_of_1_9_2] == values[1, 9, 2]
    assert (buffer.read() == values).all()


@pytest.mark.parametrize("tag", ["ab", "abb", "abcd", "aBc", "abc8b", "aBc8b+1", "3x1x1", "3x1"])
def test_a_layout_that_does_not_fit_is_refused(tag):
    with pytest.raises(BadInput):
        parse_tag(tag).layout((2, 10, 3))


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.integers(1, 200), st.data())
def test_blocks_cover_each_element_once(shape, elements, data):
    axis = data.draw(st.integers(0, len(shape) - 1))
    visits = np.zeros(shape, int)
    for index in blocks(tuple(shape), [axis], elements):
        visits[index] += 1
        assert visits[index].shape[axis] == shape[axis]
    assert (visits == 1).all()


def test_the_normal_distribution_agrees_with_scipy():
    x = np.append(np.random.default_rng(0).uniform(-14.9, 12, 100_000), [0, np.inf, np.nan])
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(normal_cdf(x), ndtr(x), rtol=1e-7)
        np.testing.assert_allclose(normal_cdf(x[x > -6]), ndtr(x[x > -6]), rtol=1e-9)
    assert normal_cdf(np.array([-np.inf, -20])).tolist() == [0, 0]
