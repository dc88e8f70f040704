"""Twins share their data and their verdicts, and hide nothing by it."""

import numpy as np
import pytest
from support.drawn import DRIVERS, random_cases
from support.engines import Altered, faults

from opval.checking import check as checking
from opval.checking.check import Checker, reference_of
from opval.checking.twins import digest
from opval.explore.simpler import changed
from opval.judge.interval import Interval
from opval.numerics.arithmetic import IEEE
from opval.ops.common.case import parse_case
from opval.ops.common.twins import twin_key
from opval.planning.selection import case_task
from opval.reference.common.trial import Trial, draw_inputs
from opval.results import Fill, Task
from opval.workers.messages import Job
from opval.workers.neighbours import by_shared_work

FIRST = "eltwise shape=5x7 alg=tanh"
TWIN = f"{FIRST} layout=ba"


def answers(case):
    trial, reference = Trial(case, Fill.RANDOM, 0, IEEE), reference_of(case)
    with np.errstate(all="ignore"):
        inputs = draw_inputs(reference, trial)
        blocks = [block for _, _, block in reference.expect(trial, inputs)]
    ends = [b.ends if isinstance(b, Interval) else [b.values] for b in blocks]
    return [array.tobytes() for arrays in (inputs.values(), *ends) for array in arrays]


@pytest.mark.parametrize("driver", DRIVERS)
def test_twins_have_the_same_data_and_the_same_right_answers(driver):
    for case in map(parse_case, random_cases(driver, 8)):
        changes = [("dir", "fwd"), ("dir", "fwd_train"), ("layout", "abx"), ("threads", "5")]
        changes += [("inplace", "true"), ("inplace", "false")]
        others = (changed(case, {key: text}) for key, text in changes if key in case.texts)
        twins = {
            str(other): other for other in others if other and twin_key(other) == twin_key(case)
        }
        expected = None if case.is_empty else answers(case)
        assert twins
        assert not expected or all(answers(twin) == expected for twin in twins.values()), case


def check_both(engine):
    checker = Checker(engine)
    return [checker.check(case_task("", parse_case(t)), has_twins=True) for t in (FIRST, TWIN)]


def test_the_same_bits_are_judged_once_and_computed_twice(monkeypatch):
    runs, tallies, tally = [], [], checking.Tally
    monkeypatch.setattr(checking, "Tally", lambda *given: tallies.append(1) or tally(*given))
    first, twin = check_both(Altered(run=lambda real, buffers: runs.append(real(buffers))))
    assert (len(runs), len(tallies)) == (6, 3)
    assert (twin.status, twin.bound_used) == ("passed", first.bound_used)


@pytest.mark.parametrize("fault", ["mismatch", "input_modified"])
def test_a_twin_of_a_case_that_passed_can_fail(fault):
    def run(real, buffers):
        real(buffers)
        if buffers["dst"].layout.strides[0] == 1:
            buffers["dst" if fault == "mismatch" else "src"].array[4, 6] = 2.5

    first, twin = check_both(Altered(run=run))
    assert (faults(first), faults(twin)) == ({}, dict.fromkeys(Fill, fault))


def test_the_same_wrong_bits_fail_twice():
    results = check_both(Altered(compute=lambda real, inputs: real(inputs) + 1))
    assert [result.status for result in results] == ["failed", "failed"]


def test_a_digest_is_of_the_logical_order():
    values = np.arange(2**21 + 2**11, dtype=np.float32).reshape(-1, 2**11)
    assert digest({"dst": values}) == digest({"dst": np.asfortranarray(values)})
    assert digest({"dst": values}) != digest({"dst": values[::-1]})


def test_jobs_that_share_work_go_out_together():
    texts = ["ip shape=1", "ip shape=2", "ip shape=1 post_ops=relu", "ip shape=1 layout=ba"]
    jobs = by_shared_work([Job(place, Task(text)) for place, text in enumerate(texts)])
    assert [job.position for job in jobs] == [0, 3, 2, 1]
    assert [bool(job.twins) for job in jobs] == [True, True, False, False]
