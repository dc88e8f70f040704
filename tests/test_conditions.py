"""--isa and --threads as lists."""

import platform
import shlex

import pytest
from support import misbehaving
from support.command import opval, opval_with_records, read_records
from support.misbehaving import WRONG, case

MISBEHAVING = [f"--plugin={misbehaving.__file__}", "--engine=misbehaving", "--jobs=1"]
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the levels are x86-64's")


def test_a_list_of_threads_repeats_the_work_and_a_rerun_keeps_each_count(tmp_path):
    path = tmp_path / "run.jsonl"
    run = opval(*MISBEHAVING, "--case", case(WRONG), "--threads=1, 3", f"--jsonl={path}")
    assert (run.code, run.totals) == (1, (0, 2, 0))
    assert "covered: 1 thread, 3 threads" in run.out
    assert ["--threads=3" in r["replay"] for r in read_records(path)[1:-1]] == [False, True]
    assert opval("merge", path).out == run.out
    again = opval_with_records(f"--rerun-failed={path}", "--jobs=1")
    assert [record["threads"] for record in again.cases] == [1, 3]
    assert opval(f"--rerun-failed={path}", "--threads=2").code == 2


@on_x86
def test_all_is_each_level_that_the_cpu_has(libdnnl):
    onednn = ["--engine=onednn", f"--library={libdnnl}", "--jobs=1"]
    arguments = [*onednn, "--isa=all", "--case=eltwise shape=999 alg=log", "--known-failures="]
    run = opval_with_records(*arguments, "--strict", ONEDNN_MAX_CPU_ISA="AVX")
    assert [(r["isa"], r["implementation"]) for r in run.cases] == [
        ("sse41", "jit:sse41"),
        ("avx", "jit:avx"),
    ]
    assert "covered: sse41, avx\n" in run.out
    _, _, *replay = shlex.split(run.cases[0]["replay"])
    assert opval_with_records(*replay).cases[0]["implementation"] == "jit:sse41"


@on_x86
def test_a_level_that_the_cpu_lacks_is_refused(libdnnl):
    for levels in ("avx10_2_amx_2", "sse41,avx10_2_amx_2"):
        run = opval("--engine=onednn", f"--library={libdnnl}", f"--isa={levels}")
        assert (run.code, "has no avx10_2_amx_2" in run.err) == (2, True)


@on_x86
def test_a_case_names_its_own_level(libdnnl):
    levels = ["sse41", "avx", "avx10_2_amx_2", "sse41"]
    cases = [f"--case=eltwise shape={n} alg=relu isa={isa}" for n, isa in enumerate(levels, 1)]
    run = opval_with_records("--engine=onednn", f"--library={libdnnl}", "--isa=avx", "-j1", *cases)
    assert [r.get("implementation") for r in run.cases] == [
        "jit:sse41",
        "jit:avx",
        None,
        "jit:sse41",
    ]
    assert "has no avx10_2_amx_2" in run.cases[2]["reason"]
    assert opval(*cases, "-j1").totals == (4, 0, 0)  # NumPy has no such setting
