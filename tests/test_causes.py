"""Severities and causes, as the command shows and uses them."""

import shlex
from dataclasses import replace

import pytest
from support.assorted import case, report
from support.command import case_flags, opval, opval_with_records
from support.misbehaving import ABORT, DECLINE, WRONG
from support.misbehaving import __file__ as plugin
from support.misbehaving import case as misbehaving

from opval.causes import causes
from opval.report.console import ConsoleReport
from opval.report.screen import Pipe
from opval.results import ErrorSize, Failure, Fault, Fill, Result, Task
from opval.runner.explain_command import explain_command

MISBEHAVING = [f"--plugin={plugin}", "--engine=misbehaving", "-j1"]


def failing(text, implementation="jit:avx2", fault=Fault.MISMATCH, fill=Fill.EXACT):
    task = Task(text, text.split()[0], memory=len(text))
    failures = [Failure(fault, "3 of 9 elements are wrong", fill)]
    return Result(task, failures, implementation=implementation)


def test_failures_are_grouped_worst_first_with_what_they_share():
    results = [
        *(failing(f"lrn shape={n} dtype=bf16", f"jit:{n}") for n in ("2x33x5", "2x1x5", "2x17x5")),
        failing("lrn shape=2x8x5", fill=Fill.EDGE),
        failing("lrn shape=2x9x5", fault=Fault.OUT_OF_BOUNDS),
        failing("pool shape=2x3x4 post_ops=lt:f32:per_oc"),
        failing("softmax shape=2x3 post_ops=lt:f32:per_oc"),
        Result(case(1)),
    ]
    found = causes(results)
    assert [(c.severity, len(c.results)) for c in found] == [
        *[("broken", 1), ("wrong", 3), ("wrong", 2), ("special", 1)]
    ]
    assert found[1].smallest.task.text == "lrn shape=2x1x5 dtype=bf16"
    assert found[1].title == "lrn (jit): wrong values on exact data; all with dtype=bf16"
    assert found[2].shared == ["post_ops=lt:f32:per_oc"]


def test_the_console_gives_sizes_and_why_a_failure_is_known(capsys):
    size = ErrorSize(0.25, 2, 3)
    new = Failure(Fault.MISMATCH, "1 is wrong", Fill.RANDOM, error=size)
    known = replace(new, known="tails", why="The last\nlane is lost.")
    results = [Result(case(1), [new]), Result(case(2), [known])]
    report({"a": results}, ConsoleReport(Pipe(pytest.fail), verbose=False, quiet=False))
    out = capsys.readouterr().out
    assert "largest error: 0.25 (2 ulps, 3 times its bound)\n    severity: inexact" in out
    assert "1 tails: The last lane is lost." in out


def test_one_bug_in_a_plugin_is_one_report_with_a_count(tmp_path):
    (tmp_path / "bug.py").write_text(
        "import opval\n\n@opval.kernel('mine', 'softmax')\ndef mine(case, src):\n"
        "    raise KeyError(str(case))\n"
    )
    (tmp_path / "b.yaml").write_text("driver: softmax\ncases: [{shape: [2x9, 2x3, 2x12, 2x5]}]")
    run = opval(
        "--plugin=bug.py", "--engine=mine", "-j1", "--test=", "--batch=b.yaml", cwd=tmp_path
    )
    assert (run.code, run.out.count("  [ FAIL ]")) == (1, 1)
    assert "broken      4 softmax" in run.out
    assert "smallest: softmax shape=2x3\n" in run.out


def test_fail_on_picks_what_sets_the_exit_status(tmp_path):
    path = tmp_path / "run.jsonl"
    cases = case_flags(misbehaving(WRONG), misbehaving(1))
    run = opval(*MISBEHAVING, *cases, "--fail-on=broken", "--fail-fast", f"--jsonl={path}")
    assert run.code == 0
    assert "1 passed, 1 failed" in run.out
    assert "--fail-on=broken leaves 1 failure out of the exit status" in run.out
    assert opval("merge", path).code == 0
    assert opval("merge", path, "--fail-on=Special, wrong").code == 1
    assert "did you mean 'wrong'" in opval("merge", path, "--fail-on=wrng").err


@pytest.mark.parametrize(("size", "severity"), [(ABORT, "broken"), (DECLINE, "special")])
def test_fail_on_keeps_its_own_severity_and_forbidden_skips(size, severity):
    flags = f"--case={misbehaving(size)}", f"--fail-on={severity}", "--fail-on-skip=*"
    assert opval(*MISBEHAVING, *flags).code == 1


def test_fill_picks_the_data():
    cases = case_flags(misbehaving(WRONG), misbehaving(1) + " fill=exact")
    wrong, left_out = opval_with_records(*MISBEHAVING, *cases, "--fill=edge,random").cases
    assert [failure["fill"] for failure in wrong["failures"]] == ["random", "edge"]
    assert (wrong["severity"], left_out["status"]) == ("wrong", "skipped")
    assert "--fill=random,edge" in wrong["replay"]


def test_the_explain_command_keeps_the_conditions_and_the_quoting():
    result = failing("softmax shape=3")
    result.replay = "X='a b' opval --library='/my lib;.so' --jobs=1 --case='softmax shape=3'"
    words = ["X=a b", "opval", "explain", "--library=/my lib;.so", "softmax shape=3"]
    assert shlex.split(explain_command(result)) == words
