"""A large case's exact and edge fills repeat, and every element is still judged."""

import numpy as np
import pytest
from support.drawn import random_cases
from support.engines import Altered, check, faults

from opval.checking import repeats
from opval.checking.check import reference_of
from opval.numerics.arithmetic import IEEE
from opval.ops.common.case import parse_case
from opval.reference.common.trial import Trial, draw_inputs
from opval.results import Fill

LARGE = "eltwise shape=1031x1033 alg=abs"


def smaller(text, fill):
    case = parse_case(text)
    return repeats.can_repeat(case) and repeats.smaller(Trial(case, fill, 0, IEEE))


def middles(trial, inputs):
    found = {role: np.zeros(tensor.shape) for role, tensor in trial.case.tensors.items()}
    for role, index, block in reference_of(trial.case).expect(trial, inputs):
        found[role][index] = block.low + block.high if hasattr(block, "low") else block.values
    return found


@pytest.mark.parametrize("driver", repeats.INDEPENDENCE)
def test_the_right_answers_repeat_as_the_data_does(driver, monkeypatch):
    for name in ("LARGE_ELEMENTS", "_LEAST_ELEMENTS", "_RESULTS_PER_SPECIAL"):
        monkeypatch.setattr(repeats, name, 0)
    monkeypatch.setattr(repeats, "_LEAST_PERIOD", 3)
    pairs = [(text, smaller(text, Fill.EDGE)) for text in random_cases(driver, 40)]
    pairs = [(parse_case(text), small) for text, small in pairs if small][:12]
    assert pairs
    for case, small in pairs:
        trial = Trial(case, Fill.EDGE, 0, IEEE)
        with np.errstate(all="ignore"):
            inputs = draw_inputs(reference_of(case), trial)
            whole = middles(trial, inputs)
            parts = middles(small, repeats.first_parts(inputs, small.case))
        for role, part in parts.items():
            expected = repeats._repeated(part, whole[role].shape)
            np.testing.assert_allclose(whole[role], expected, 1e-6, 1e-9, err_msg=str(case))


@pytest.mark.parametrize(
    ("text", "fill", "shape"),
    [
        (LARGE, Fill.EXACT, "127x1033"),
        (LARGE, Fill.RANDOM, None),
        (f"{LARGE} dropout=0.5", Fill.EXACT, None),
        ("binary shape=16x256x56x56:1x256x1x1 alg=add", Fill.EDGE, "11x256x11x11:1x256x1x1"),
        ("softmax shape=8192x1024", Fill.EXACT, "1031x1024"),
        ("softmax shape=8192x1024", Fill.EDGE, None),  # it would have fewer rows with a NaN
        ("lnorm shape=8192x256 flags=CH dir=bwd", Fill.EXACT, None),
    ],
)
def test_what_repeats(text, fill, shape):
    small = smaller(text, fill)
    assert (small.case.texts["shape"] if small else None) == shape


@pytest.mark.parametrize(
    "places", [np.s_[0, 0], np.s_[126, 5], np.s_[127, 0], np.s_[-1, -1], np.s_[3::127, 7]]
)
def test_a_wrong_element_is_found_in_any_repeat_or_in_all(places):
    def spoil(real, inputs):
        dst = real(inputs)
        dst[places] = -1
        return dst

    result = check(LARGE, Altered(compute=spoil))
    assert faults(result) == dict.fromkeys(Fill, "mismatch")
    assert all(f" of {1031 * 1033} " in failure.reason for failure in result.failures)


def test_the_random_fill_shows_a_row_from_another_repeat():
    def misplace(real, inputs):
        dst = real(inputs)
        dst[127] = dst[0]
        return dst

    assert faults(check(LARGE, Altered(compute=misplace))) == {"random": "mismatch"}


def test_a_difference_is_seen_along_each_axis():
    values = repeats._repeated(np.arange(15.0).reshape(3, 5), (7, 12))
    assert repeats.repeats(values, (3, 5))
    for place in np.ndindex(values.shape):
        changed = values.copy()
        changed[place] = -1
        assert not repeats.repeats(changed, (3, 5))
