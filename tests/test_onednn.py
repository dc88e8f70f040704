"""On a real libdnnl."""

import os
import subprocess
import sys

import pytest
from support.command import case_flags, opval, opval_with_records


@pytest.fixture
def onednn(libdnnl):
    return ["--engine=onednn", f"--library={libdnnl}"]


@pytest.mark.parametrize("isa", ["avx512_core_bf16", "avx2"])
def test_the_main_job(met_onednn, isa):
    """test_onednn_defects.py has the regressions batch."""
    run = opval_with_records(*met_onednn, "--batch=all", "--exclude=regressions", f"--isa={isa}")
    if f"has no {isa}" in run.err:
        pytest.skip(f"this CPU has no {isa}")
    assert run.code == 0, run.out
    passed = [record for record in run.cases if record["status"] == "passed"]
    # For AVX2, oneDNN has next to no kernels of 16 bits.
    expected = [each for each in run.cases if isa != "avx2" or "f16" not in each["case"]]
    assert sum(record["status"] == "passed" for record in expected) > len(expected) / 2
    assert all(record["implementation"] for record in passed)
    assert "no longer failing" not in run.out


def test_strict_assumes_ieee(onednn):
    case = "--case=eltwise shape=100 alg=relu"
    assert opval(*onednn, case).code == 0
    assert "expected exactly nan, got 0" in opval(*onednn, case, "--strict").out


def test_a_replay_carries_the_library_and_the_isa(onednn, libdnnl):
    cases = case_flags("eltwise shape=1024 alg=log")
    run = opval_with_records(*onednn, "--known-failures=", *cases, ONEDNN_MAX_CPU_ISA="AVX2")
    assert run.records[0]["isa"] == "avx2"
    assert run.cases[0]["replay"].startswith("ONEDNN_MAX_CPU_ISA=AVX2 opval --engine=onednn")
    assert f"--library={libdnnl}" in run.cases[0]["replay"]


def test_the_math_mode_stays_strict_and_threads_are_set(onednn):
    arguments = [*onednn, "--jobs=0", "--threads=3", "--case=matmul shape=64x64:64x64"]
    run = opval(*arguments, ONEDNN_VERBOSE="1", ONEDNN_DEFAULT_FPMATH_MODE="BF16")
    assert run.code == 0
    assert "nthr:3" in run.out
    assert "fpmath:bf16" not in run.out


@pytest.mark.parametrize("variable", ["OPVAL_ONEDNN_LIBRARY", "CONDA_PREFIX"])
def test_finding_the_library(libdnnl, variable):
    value = libdnnl.parent.parent if variable == "CONDA_PREFIX" else libdnnl
    assert "onednn   oneDNN 3." in opval("engines", **{variable: str(value)}).out


def test_device_memory_through_the_library(libdnnl):
    """The calls that a GPU needs, made on the CPU engine, which has them too."""
    script = f"""
from opval.planning.settings import Settings
engine = Settings("onednn", {str(libdnnl)!r}).open_engine()
engine.memory = engine.device
from opval.results import Task
from opval.checking.check import Checker
tasks = [Task(f"test_{{name}}_buffer") for name in ("copy", "offset", "reuse")]
tasks.append(Task("conv shape=2x5x9:7x5x3 dtype=s8 layout=any", "conv"))
print(*(Checker(engine).check(task).status for task in tasks))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["passed"] * 4, done.stderr


def test_onednn_2_is_refused_by_name(tmp_path):
    source = "int v[8] = {2, 6, 3}; int *dnnl_version(void) { return v; }"
    library = tmp_path / "libdnnl.so.2"
    compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    run = opval("--engine=onednn", f"--library={library}")
    assert run.code == 2
    assert "is oneDNN 2.6.3, whose C API differs" in run.err


def test_weights_that_the_library_wants_halved_go_through_its_reorder(onednn):
    """Without VNNI, the chosen layout looks plain and carries a factor that no query shows."""
    case = "--case=deconv shape=1x1x8x40:1x1x2x4 dtype=s8:s8:s32 layout=axb:any:axb stride=2x1"
    run = opval_with_records(*onednn, "--known-failures=", case, ONEDNN_MAX_CPU_ISA="AVX512_CORE")
    assert [record["status"] for record in run.cases] == ["passed"], run.out
