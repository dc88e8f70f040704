"""Shards, merge, diff and --rerun-failed, which all read JSON Lines back."""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.assorted import INFO, REPORTS, assorted, case, report, wrong
from support.command import case_flags, opval, opval_with_records, read_records
from support.misbehaving import DECLINE, WRONG
from support.misbehaving import __file__ as plugin
from support.misbehaving import case as misbehaving

from opval.errors import BadInput
from opval.planning.settings import GivenSeconds
from opval.planning.shard import Shard, claim_shard, split
from opval.report.diff import Diff
from opval.results import ErrorSize, Failure, Fault, Fill, Group, Result, Status, Task
from opval.saved.merge import Merger
from opval.saved.read import read_run
from opval.saved.rerun import failed_groups, inherit

MISBEHAVING = [f"--plugin={plugin}", "--engine=misbehaving", "-j1"]


@pytest.fixture
def save(tmp_path):
    def save(groups=None, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl"
        report(assorted() if groups is None else groups, path, **options)
        return path

    return save


def merge(*paths):
    return Merger([read_run(path) for path in paths])


def test_shards_are_even_and_a_new_case_moves_no_other():
    def homes(sizes):
        groups = [Group("a", [case(size) for size in sizes])]
        parts = {index: split(groups, Shard(index, 4))[0][0].tasks for index in (1, 2, 3, 4)}
        assert sum(map(len, parts.values())) == len(sizes)
        return {task.text: index for index, tasks in parts.items() for task in tasks}

    before, after = homes(range(1, 4000)), homes(range(4000))
    assert before.items() < after.items()
    assert all(900 < count < 1100 for count in Counter(after.values()).values())


def test_googletest_variables_count_from_0_and_reach_no_child(monkeypatch, tmp_path):
    monkeypatch.setenv("GTEST_SHARD_INDEX", "0")
    monkeypatch.setenv("GTEST_TOTAL_SHARDS", "3")
    monkeypatch.setenv("GTEST_SHARD_STATUS_FILE", str(tmp_path / "status"))
    assert claim_shard(None) == Shard(1, 3)
    assert (tmp_path / "status").exists()
    assert "GTEST_TOTAL_SHARDS" not in os.environ
    monkeypatch.setenv("GTEST_TOTAL_SHARDS", "3")
    with pytest.raises(BadInput, match="GTEST_SHARD_INDEX"):
        claim_shard(None)


@pytest.mark.parametrize("text", ["0/2", "3/2", "1/0", "2", "", "a/b", "-1/2"])
def test_a_bad_shard(text):
    with pytest.raises(BadInput, match="I from 1 to N"):
        claim_shard(text)


@pytest.mark.parametrize("suffix", REPORTS)
@pytest.mark.parametrize("count", [1, 3, 20])
def test_a_merge_reports_as_the_whole_run_does(save, tmp_path, suffix, count):
    shards = [save(shard=Shard(index, count)) for index in range(count, 0, -1)]
    report(assorted(), whole := tmp_path / f"whole{suffix}")
    with (joined := tmp_path / "joined").open("w", encoding="utf-8") as file:
        assert merge(*shards).report([REPORTS[suffix](file)]).exit_code == 1
    assert joined.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"shard": Shard(1, 2)}, "are both shard 1/2"),
        ({"shard": Shard(2, 3)}, "differ in number of shards"),
        ({"seed": 1}, "differ in seed: 0 and 1"),
        ({"info": replace(INFO, version="2")}, "differ in library"),
        ({"info": replace(INFO, name="other")}, "differ in engine"),
        ({"groups": {"a": [Result(case(1))]}}, "differ in selection"),
        ({"stopped": "SIGINT"}, "unfinished: it was stopped by SIGINT"),
    ],
)
def test_a_mismatched_shard_is_refused(save, second, message):
    with pytest.raises(BadInput, match=message):
        merge(save(shard=Shard(1, 2)), save(**{"shard": Shard(2, 2)} | second))


def test_a_shard_that_lost_or_repeats_a_line_is_refused(save):
    lines = (path := save(shard=Shard(1, 1))).read_text().splitlines(keepends=True)
    damaged = [lines[:at] + lines[at + 1 :] for at in range(len(lines))]
    for kept in [*damaged, [*lines[:2], lines[1], *lines[3:]], lines * 2]:
        path.write_text("".join(kept))
        with pytest.raises(BadInput):
            merge(path)


def test_a_merge_names_every_instruction_set(save):
    other = save(shard=Shard(2, 2), info=replace(INFO, isa="amx"))
    assert merge(save(shard=Shard(1, 2)), other).report([]).info.isa == "avx2 | amx"


def test_shards_and_merge_as_commands(tmp_path):
    flags = [*MISBEHAVING, "--case", misbehaving(WRONG)]
    shards = [opval(*flags, f"--shard={i}/2", f"--jsonl={i}", cwd=tmp_path) for i in (1, 2)]
    empty, full = sorted(shards, key=lambda run: run.code)
    assert (empty.code, full.code) == (0, 1)
    assert "this shard is empty" in empty.out
    merged = opval("merge", "1", "2", "--jsonl=all", cwd=tmp_path)
    assert (merged.code, merged.out.splitlines()[1:]) == (1, full.out.splitlines()[1:])
    assert read_records(tmp_path / "all")[-1]["failed"] == 1
    refused = opval("merge", "1", "--jsonl=all", cwd=tmp_path)
    assert (refused.code, refused.err) == (2, "opval: missing shard 2/2\n")
    assert opval("diff", "all", "all", cwd=tmp_path).code == 0


def test_shards_of_nothing_are_not_a_success(save):
    assert report({}, shard=Shard(1, 2)).exit_code == 5
    skipped = {"a": [Result(case(1), skip_reason="no")]}
    shards = [save(skipped, shard=Shard(index, 2)) for index in (1, 2)]
    assert merge(*shards).report([]).exit_code == 5


RESULTS = {
    "passed": [Result(case(1))],
    "failed": [Result(case(1), wrong())],
    "known": [Result(case(1), wrong("listed"))],
    "skipped": [Result(case(1), skip_reason="no")],
    "absent": [],
}


@pytest.mark.parametrize(
    ("olds", "new", "change", "code"),
    [
        ("passed known skipped absent", "failed", "newly failing", 1),
        ("passed", "known", "newly failing", 1),
        ("passed failed known", "skipped", "newly skipped", 1),
        ("passed failed known skipped", "absent", "missing", 1),
        ("failed known", "passed", "fixed", 0),
        ("failed", "failed", "still failing", 0),
        ("failed known", "known", "still failing", 0),
        ("skipped absent", "passed", "newly checked", 0),
    ],
)
def test_diff(save, olds, new, change, code):
    def run(status):
        return read_run(save({"a": RESULTS[status], "b": [Result(case(2))]}))

    for old in olds.split():
        diff = Diff(run(old), run(new))
        assert diff.exit_code == code
        assert f"1 {change}," in list(diff.lines(verbose=False))[-1]


def off(by, count=2, fill=Fill.RANDOM, is_gross=False):
    size = ErrorSize(by, by, by, by / 1000, is_gross=is_gross)
    return Failure(Fault.MISMATCH, f"{count} of 99 elements of dst are wrong", fill, error=size)


CRASH = Failure(Fault.CRASH, "killed", Fill.EXACT)
FIRST_TEST, SECOND_TEST = (Failure(Fault.MISMATCH, f"failed: Suite.{name}") for name in "ab")


@pytest.mark.parametrize(
    ("old", "new", "how"),
    [
        ([off(2)], [off(3, count=3)], ""),
        ([off(200)], [off(2)], ""),
        ([CRASH], [off(2), off(2, fill=Fill.EDGE)], ""),
        ([off(2)], [off(200)], "it was off by only 2"),
        ([off(2)], [off(2, count=90)], "90 elements are wrong, and 2 were"),
        ([off(2)], [off(3, is_gross=True)], "was inexact, now wrong"),
        ([off(2)], [CRASH], "was inexact, now broken"),
        ([off(2)], [off(2), off(2, fill=Fill.EDGE)], "now also mismatch on the edge fill"),
        ([FIRST_TEST], [FIRST_TEST, SECOND_TEST], "now also failed: Suite.b"),
    ],
)
def test_diff_sees_a_failure_get_worse(save, old, new, how):
    diff = Diff(*(read_run(save({"a": [Result(case(1), each)]})) for each in (old, new)))
    text = "\n".join(diff.lines(verbose=False))
    assert diff.exit_code == bool(how)
    assert (f"({how}" if how else "1 still failing") in text


def test_diff_sees_through_fail_on_skip(save):
    def run(status):
        results = [replace(each, failures=[*each.failures]) for each in RESULTS[status]]
        return read_run(save({"a": results, "b": [Result(case(2))]}, fail_on_skip=("*",)))

    diff = Diff(run("failed"), run("skipped"))
    assert diff.exit_code == 1
    assert "1 newly skipped, 0 missing, 0 fixed, 0 still failing" in list(diff.lines(False))[-1]
    assert Diff(run("skipped"), run("failed")).exit_code == 1


def test_diff_pairs_by_implementation(tmp_path):
    def run(name, failing, *implementations):
        results = [
            Result(replace(case(1), impl=each), wrong() * (each == failing), implementation=each)
            for each in implementations
        ]
        report({"a": results}, tmp_path / name)
        return read_run(tmp_path / name)

    diff = Diff(run("a.jsonl", "jit", "jit", "ref", "gemm"), run("b.jsonl", "ref", "ref", "jit"))
    text = "\n".join(diff.lines(verbose=False))
    for change, name in [("newly failing", "ref"), ("missing", "gemm"), ("fixed", "jit")]:
        assert f"{change}:\n  softmax shape=1 [{name}]" in text


def test_a_report_of_the_first_release_opens_whole():
    run = read_run(Path(__file__).with_name("data") / "report-format-1.jsonl")
    counts = Merger([run]).report([]).counts
    assert {str(status): counts[status] for status in Status} == {
        str(status): getattr(run.summary, status) for status in Status
    }
    assert counts[Status.FAILED] > 0
    assert Diff(run, run).exit_code == 0


def test_a_diff_of_nothing_is_not_a_success(save):
    run = read_run(save({"a": RESULTS["skipped"]}))
    assert Diff(run, run).exit_code == 5


def test_rerun_failed_keeps_the_engine_the_seed_and_the_policy(tmp_path):
    cases = case_flags(*map(misbehaving, [1, WRONG, DECLINE]))
    path = tmp_path / "first.jsonl"
    opval(*MISBEHAVING, *cases, "--seed=7", "--fail-on-skip=*chip", f"--jsonl={path}")
    again = opval_with_records("-j1", f"--rerun-failed={path}", OPVAL_ENGINE="cpu")
    failures = [record["failures"] for record in read_records(path)[2:4]]
    assert (again.code, [record["failures"] for record in again.cases]) == (1, failures)
    elsewhere = opval("-j1", f"--rerun-failed={path}", "--engine=cpu", "--match=*=105 *")
    assert (elsewhere.code, elsewhere.totals) == (0, (1, 0, 0))
    assert "also read by this run" in opval(f"--rerun-failed={path}", f"--jsonl={path}").err


def test_rerun_failed_keeps_the_library_and_each_kind_of_task(save, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    run = read_run(save(info=replace(INFO, takes_library=True, environment=(("ISA", "sse"),))))
    inherit(run, flags := {"engine": "other", "library": ""}, given=["engine"])
    assert (flags["library"], os.environ) == ("", {})
    inherit(run, flags, given=[])
    assert (flags["library"], os.environ) == (INFO.library, {"ISA": "sse"})
    failed = [r.task for results in assorted().values() for r in results if r.status == "failed"]
    assert [task for group in failed_groups(run, ()) for task in group.tasks] == failed


@pytest.mark.parametrize("fault", [Fault.TIMEOUT, Fault.CRASH])
def test_rerun_failed_limits_a_native_program_that_hung(save, fault):
    result = Result(Task("gtest a", program="/a"), [Failure(fault, "")])
    inherit(read_run(save({"gtest a": [result]})), flags := {}, given=[])
    assert isinstance(flags["timeout"], GivenSeconds) == (fault is Fault.TIMEOUT)


def test_a_killed_run_keeps_what_it_finished(save):
    text = (path := save()).read_text()
    path.write_text(text[: text.index('"test_copy"')])
    assert len((run := read_run(path)).results) == 5
    assert "killed" in run.unfinished


@pytest.mark.parametrize("change", ["\ufeff{}".format, lambda text: text.replace("\n", "\r\n\n")])
def test_a_report_that_an_editor_saved(save, change):
    clean = read_run(path := save())
    path.write_bytes(change(path.read_text()).encode())
    assert read_run(path) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is empty"), ("<xml>", ":1: not JSON"), ('{"type": "run", "format": 2}', "format is 2")],
)
def test_another_kind_of_file(tmp_path, content, message):
    (path := tmp_path / "r").write_text(content)
    with pytest.raises(BadInput, match=message):
        read_run(path)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def test_a_damaged_field_is_refused_or_harmless(save):
    text = (path := save(shard=Shard(1, 1))).read_text()

    @given(st.data())
    def check(data):
        records = [json.loads(line) for line in text.splitlines()]
        record = records[data.draw(st.integers(0, len(records) - 1))]
        record[data.draw(st.sampled_from(list(record)))] = data.draw(VALUES)
        path.write_text("".join(f"{json.dumps(each)}\n" for each in records))
        try:
            merger = merge(path)
        except BadInput:
            return
        with open(os.devnull, "w") as file:  # noqa: PTH123
            assert merger.report([kind(file) for kind in REPORTS.values()]).exit_code == 1

    check()
