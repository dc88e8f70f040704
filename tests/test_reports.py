"""JUnit and GitHub's reports."""

import re

import pytest
from junitparser import Error, JUnitXml, Skipped
from junitparser import Failure as Failed
from support.assorted import INFO, LOSES_ENGINE, NASTY, assorted, case, report, wrong
from support.command import case_flags, opval
from support.misbehaving import WRONG
from support.misbehaving import __file__ as plugin
from support.misbehaving import case as misbehaving

from opval.errors import EngineUnavailable
from opval.known.baseline import Baseline
from opval.known.lists import read_list
from opval.report.console import ConsoleReport
from opval.report.github import GitHubReport
from opval.report.screen import Pipe
from opval.report.text import printable
from opval.results import Failure, Fault, Result, Task


def test_junit(tmp_path):
    report(assorted(), path := tmp_path / "r.xml")
    smoke, empty, behaviour, program = JUnitXml.fromfile(str(path))
    assert (smoke.tests, smoke.failures, smoke.skipped, smoke.time) == (5, 1, 3, 0.5)
    assert (empty.tests, behaviour.tests) == (0, 1)
    facts = {each.name: each.value for each in smoke.properties()}
    assert facts.items() >= {"engine": "toy", "library": "/lib/toy.so", "seed": "0"}.items()
    passed, (failure,), (known,), (skipped,), _ = (test.result for test in smoke)
    assert passed == []
    assert (type(failure), failure.type) == (Failed, "mismatch")
    assert failure.message.startswith("wrong: mismatch on the exact fill")
    assert failure.text.endswith("opval explain --engine=cpu 'softmax shape=2 dtype=bf16:f32'")
    assert (type(known), known.type, skipped.message) == (Skipped, "known", "no f16 here")
    (crash,) = program
    assert crash.name == program.name == printable(NASTY)


def test_junit_gives_each_test_a_name_of_its_own(tmp_path):
    report({"a": [Result(case(1)), Result(case(1)), Result(case(1))]}, path := tmp_path / "r.xml")
    (suite,) = JUnitXml.fromfile(str(path))
    assert [test.name for test in suite] == [case(1).text + end for end in ("", " #2", " #3")]


@pytest.mark.parametrize(
    ("groups", "stopped", "message"),
    [
        ({"a": [Result(case(1), skip_reason="no")]}, "", "nothing was checked"),
        ({"a": [Result(case(1))]}, "SIGTERM", "stopped by SIGTERM"),
    ],
)
def test_junit_is_not_green_for_a_run_that_proves_nothing(tmp_path, groups, stopped, message):
    report(groups, path := tmp_path / "r.xml", stopped=stopped)
    *_, ((error,),) = ([test.result for test in suite] for suite in JUnitXml.fromfile(str(path)))
    assert isinstance(error, Error)
    assert message in error.message


def test_reports_are_finished_when_the_engine_is_lost(tmp_path):
    groups = {"a": [Result(case(1), wrong()), Result(Task(LOSES_ENGINE))], "b": [Result(case(2))]}
    with pytest.raises(EngineUnavailable, match="the device is gone"):
        report(groups, path := tmp_path / "r.xml")
    suites = JUnitXml.fromfile(str(path))
    assert (suites.tests, suites.failures, suites.errors) == (2, 1, 1)


def test_a_list_of_failures_leaves_out_lines_that_are_not_cases(tmp_path):
    baseline = Baseline(path := tmp_path / "known.yaml", INFO)
    baseline.add(Result(Task("--rnn l1", "rnn", skip_reason="no"), wrong(), skip_reason="no"))
    baseline.add(Result(case(1), wrong()))
    baseline.save()
    assert [entry.name for entry in read_list(path).entries] == [case(1).text]


@pytest.fixture
def on_github(tmp_path, monkeypatch, capsys):
    def run(groups):
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
        summary.write_text("earlier\n")
        pipe = Pipe(on_closed=pytest.fail)
        report(groups, GitHubReport(pipe), ConsoleReport(pipe, verbose=True, quiet=False))
        lines = capsys.readouterr().out.splitlines()
        commands = [line for line in lines if line.lstrip().startswith("::") or "##[" in line]
        return commands, summary.read_text()

    return run


def test_github_gets_only_our_commands_and_our_markup(on_github):
    groups = assorted()
    groups["softmax smoke"][1].failures[0].details = ("::stop-commands::x",)
    (second, first), summary = on_github(groups)  # the crash is worse, and comes first
    assert first.startswith("::error title=softmax shape=2 dtype=bf16%3Af32::mismatch on the")
    assert "%0Areplay:  opval " in first
    assert second.startswith("::error title=</script>")
    assert "%250A" in second
    assert summary.startswith("earlier\n### opval failed: 2 passed, 2 failed, 2 skipped, 1 known\n")
    assert set(re.findall(r"</?(\w+)", summary)) == {
        *["pre", "details", "summary", "table", "tr", "th", "td"]
    }
    assert summary.count("<pre>") == summary.count("</pre>") == 3


def test_github_stays_within_its_limits(on_github):
    crashes = [[Failure(Fault.CRASH, "<" * (900 + n))] for n in range(300)]  # each its own cause
    results = [Result(case(n), crashes[n], library_output="<" * 8000) for n in range(300)]
    commands, summary = on_github({"<" * 500 + str(n): [each] for n, each in enumerate(results)})
    assert len(commands) == 10
    assert commands[0].endswith("explain --engine=cpu 'softmax shape=0'")
    assert "And 276 more causes" in summary
    assert len(summary.encode()) < 2**20


def test_one_run_writes_every_report(tmp_path):
    flags = [f"--plugin={plugin}", "--engine=misbehaving", "--junit=r.xml", "--html=r.html"]
    cases = case_flags(misbehaving(1), misbehaving(WRONG))
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "missing/summary.md"}
    run = opval("-j1", *flags, *cases, cwd=tmp_path, **github)
    assert (run.code, run.totals, run.out.count("\n::error ")) == (1, (1, 1, 0), 1)
    assert "no step summary" in run.err
    assert JUnitXml.fromfile(str(tmp_path / "r.xml")).failures == 1
    assert "buffered words" in (tmp_path / "r.html").read_text()
    assert "named for two reports" in opval("--junit=r", "--html=r", cwd=tmp_path).err
