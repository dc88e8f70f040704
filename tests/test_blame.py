"""A failure belongs to its own case, or names the cases that it needs."""

import shlex

import pytest
from support import misbehaving
from support.command import case_flags, opval, opval_with_records
from support.misbehaving import AFTER_ONE, AFTER_TWO, DAMAGE, MORE_DAMAGE, WRONG, case

from opval.results import Failure, Fault, Result, Task
from opval.workers import confirm
from opval.workers.confirm import Confirmer, Triage
from opval.workers.messages import Job

MISBEHAVING = [f"--plugin={misbehaving.__file__}", "--engine=misbehaving", "--jobs=1"]


def run(*sizes, **variables):
    return opval_with_records(*MISBEHAVING, *case_flags(*map(case, sizes)), **variables)


def statuses(finished):
    return [record["status"] for record in finished.cases]


def test_a_failure_that_needs_an_earlier_case_is_replayed_with_it(tmp_path):
    report = tmp_path / "run.jsonl"
    cases = case_flags(*map(case, [1, DAMAGE, 2, 3, AFTER_ONE, 4]))
    first = opval(*MISBEHAVING, *cases, f"--jsonl={report}")
    assert (first.code, first.totals) == (1, (5, 1, 0))
    assert f"it passes alone, and fails after: {case(DAMAGE)}\n" in first.out
    replay = next(line for line in first.out.splitlines() if "replay: " in line)
    again = opval(*shlex.split(replay.partition("replay:  opval")[2]))
    assert (again.code, again.totals) == (1, (1, 1, 0))
    assert opval(f"--rerun-failed={report}").code == 1


def test_a_failure_can_need_two_earlier_cases():
    done = run(DAMAGE, 1, 2, MORE_DAMAGE, 3, AFTER_TWO)
    assert done.cases[-1]["failures"][0]["after"] == [case(DAMAGE), case(MORE_DAMAGE)]


@pytest.mark.parametrize("earlier", [[], [1]])
def test_a_failure_that_comes_and_goes_stays_a_failure(tmp_path, earlier):
    done = run(*earlier, misbehaving.WRONG_ONCE, ONCE_MARKER=str(tmp_path / "marker"))
    assert done.code == 1
    assert done.cases[-1]["failures"][0]["is_intermittent"]
    assert "it comes and goes" in done.out


def test_a_library_that_forks_shifts_no_verdict():
    done = run(misbehaving.FORK, 1, WRONG, 2)
    assert statuses(done) == ["passed", "passed", "failed", "passed"]
    assert "passes alone" not in done.out


def test_a_library_that_writes_to_the_socket_fails_its_own_case():
    done = run(1, misbehaving.SCRIBBLE, 2)
    assert statuses(done) == ["passed", "failed", "passed"]
    assert "wrote to a file descriptor" in done.cases[1]["reason"]


def test_only_the_end_of_what_a_library_prints_is_kept():
    done = opval(*MISBEHAVING, "--timeout=60", *case_flags(case(misbehaving.CHATTER)))
    assert "enough said" in done.out
    assert "last words" in done.out


def test_past_its_time_only_the_first_failures_of_a_kind_are_confirmed(monkeypatch):
    monkeypatch.setattr(confirm, "_FREE_SECONDS", -(10**6))
    confirmer, triage, confirmed = Confirmer(), Triage(lambda result: True), []
    for driver in ["sum"] * 5 + ["pool"]:
        result = Result(Task(driver, driver), [Failure(Fault.MISMATCH, "wrong")])
        history = [Job(0, Task("earlier")), Job(1, result.task)]
        if confirmer.is_due(result, history[:-1], triage):
            confirmer.confirm(result, history, lambda jobs, alone=result: alone, triage)
            confirmed.append(driver)
        else:
            assert "not run again alone" in result.failure.details[0]
    assert confirmed == ["sum", "sum", "pool"]
