"""What a library does to its process costs one case, and no worker outlives a run."""

import os
import signal
import subprocess

import pytest
from support import misbehaving
from support.command import (
    COMMAND,
    case_flags,
    environment,
    is_running,
    opval,
    opval_with_records,
    read_records,
    wait_until,
)
from support.misbehaving import case

from opval.planning import resources

MISBEHAVING = [f"--plugin={misbehaving.__file__}", "--engine=misbehaving"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_costs_one_case(jobs):
    expected = {
        misbehaving.SEGFAULT: ("crash", "killed by SIGSEGV"),
        misbehaving.ABORT: ("crash", "killed by SIGABRT"),
        misbehaving.CRASH_ON_PREPARE: ("crash", "killed by SIGABRT"),
        misbehaving.EXIT: ("crash", "exited with status 0"),
        misbehaving.ERROR: ("error", "launch returned 700"),
    }
    sizes = [size for good, bad in enumerate(expected, 1) for size in (bad, good)]
    run = opval_with_records(*MISBEHAVING, f"--jobs={jobs}", *case_flags(*map(case, sizes)))
    assert (run.code, run.totals) == (1, (5, 5, 0))
    for record, (fault, reason) in zip(run.cases[::2], expected.values(), strict=True):
        assert record["fault"] == fault
        assert reason in record["reason"]
    assert r"printed: kernel \x1b[31mgives up" in run.out
    assert "\x1b" not in run.out


def test_a_lost_device_costs_one_case():
    run = opval_with_records(
        *MISBEHAVING, "-j1", *case_flags(*map(case, [misbehaving.LOSE_DEVICE, 1, 2]))
    )
    assert [record.get("reason") for record in run.cases] == ["illegal address", None, None]


def test_each_device_gets_a_worker_that_releases_it(tmp_path):
    cases = case_flags(*map(case, [*range(1, 9), misbehaving.WRONG]))
    run = opval(*MISBEHAVING, "--device=3,5,6", *cases, CLOSED_DEVICES=str(tmp_path))
    assert run.totals == (8, 1, 0)
    assert "on device " in run.out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["3", "5", "6"]


def test_a_hang_costs_one_case():
    cases = case_flags(case(misbehaving.HANG), case(1))
    run = opval_with_records(*MISBEHAVING, "--jobs=1", "--timeout=1", *cases)
    assert [record.get("fault") for record in run.cases] == ["timeout", None]


def test_a_crash_while_the_engine_opens():
    run = opval(*MISBEHAVING, CRASH_AT_START="1")
    assert run.code == 2
    assert "SIGABRT" in run.err
    assert "cannot open the device" in run.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_results_and_leaves_no_worker(tmp_path, number):
    report, marker, pids = tmp_path / "r.jsonl", tmp_path / "hanging", tmp_path / "pids"
    pids.mkdir()
    cases = case_flags(case(1), case(misbehaving.HANG), case(2))
    process = subprocess.Popen(
        [*COMMAND, *MISBEHAVING, "--jobs=1", f"--jsonl={report}", *cases],
        stdout=subprocess.PIPE,
        text=True,
        env=environment(HANG_MARKER=str(marker), WORKER_PIDS=str(pids)),
    )
    wait_until(lambda: marker.exists() and report.read_text().count("\n") == 2)
    process.send_signal(number)
    out, _ = process.communicate(timeout=60)
    records = read_records(report)
    assert records[1]["status"] == "passed"
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert f"stopped by {number.name}, with 2 cases not run" in out
        assert "passed:  1\nfailed:  0\nskipped: 0" in out
        assert records[-1]["stopped"] == number.name
    (worker,) = pids.iterdir()
    wait_until(lambda: not is_running(worker.name))


@pytest.mark.parametrize("flag", ["-v", "--list"])
def test_a_closed_pipe(flag):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, flag], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


def test_a_case_too_large_is_a_skip_with_its_size():
    run = opval_with_records(*case_flags("matmul shape=900000x900000:900000x2", case(1)))
    assert run.code == 0
    assert run.cases[0]["status"] == "skipped"
    assert "MiB of memory" in run.cases[0]["reason"]


def test_cases_that_do_not_fit_together_take_turns(tmp_path):
    log, sizes = tmp_path / "log", [5_000_000, 5_000_001]
    cases = case_flags(*map(case, sizes))
    run = opval(*MISBEHAVING, "--jobs=2", "--memory=1024", *cases, OVERLAP_LOG=str(log))
    assert run.totals == (2, 0, 0)
    assert list(map(int, log.read_text().split())) == [sizes[0]] * 3 + [sizes[1]] * 3


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/memory.max": "4000", "memory.max": "max"}),
        (
            "2:cpu,cpuacct:/\n1:memory:/hidden",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "4000",
            },
        ),
    ],
    ids=["v2", "v1"],
)
def test_container_limits(tmp_path, monkeypatch, membership, files):
    for name, content in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    assert (resources.usable_cores(), resources.usable_memory()) == (1, 3000)


@pytest.mark.parametrize("flag", ["--memory=256", "--timeout=nan"])
def test_a_run_that_could_check_nothing_is_no_success(flag):
    done = opval("--test=test_verifier,test_where", flag)
    assert done.code == (5 if "memory" in flag else 2)
