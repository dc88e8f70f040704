"""The cuda engine's binding, on a stand-in that computes on the host. No card is involved."""

import ctypes
import re
from contextlib import closing

import pytest
from support import cuda_card
from support.command import ROOT, opval
from support.cuda_cases import CASES
from support.cuda_stand_in import build_stand_in

from opval.checking.check import Checker
from opval.engines.common.implementations import implementations
from opval.engines.common.protocol import EngineOptions
from opval.errors import EngineUnavailable
from opval.known.lists import shipped_list
from opval.ops.common.case import parse_case
from opval.registry import engines
from opval.results import Fault, Status, Task

GEMM, CONV = "matmul shape=4x8:8x6", "conv shape=1x2x6x6:2x2x3x3"
POOL = "pool shape=1x2x6x6 kernel=2"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_stand_in(tmp_path_factory.mktemp("cuda"))


@pytest.fixture
def engine(library):
    with closing(engines["cuda"](EngineOptions(library))) as engine:
        yield engine
    assert ctypes.CDLL(library).stand_in_leaks() == 0


def check(engine, text):
    case = parse_case(text)
    return Checker(engine).check(Task(str(case), driver=case.driver))


@pytest.mark.parametrize("driver", sorted({text.split()[0] for text in CASES}))
def test_every_path_gives_right_results(engine, driver):
    results = [check(engine, text) for text in CASES if text.startswith(f"{driver} ")]
    wrong = [r for r in results if r.status is not Status.PASSED]
    assert not [(r.task.text, r.skip_reason, r.failure) for r in wrong]


def test_each_algorithm_can_be_chosen(engine, monkeypatch):
    assert len(implementations(engine, parse_case(CONV))) == 3
    assert check(engine, f"{CONV} impl=*_ALGO_GEMM").implementation.endswith(":FWD_ALGO_GEMM")
    monkeypatch.setenv("STAND_IN_FAULT", "second_tile")
    assert check(engine, GEMM).status is Status.PASSED
    other = check(engine, f"{GEMM} skip_impl=tile0")
    assert (other.implementation, other.status) == ("cublasLt:algo7:tile1", Status.FAILED)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("lrn shape=1x4x3x3", "no lrn"),
        ("eltwise shape=0x4 alg=exp", "empty"),
        ("eltwise shape=1x8x2 alg=exp layout=aBx8b", "blocked"),
        ("eltwise shape=8 alg=exp dir=bwd_data", "derivatives"),
        ("cast shape=8 dtype=f32:s8", "always saturates"),
        ("cast shape=8 dtype=f32:f16 rounding=odd", "rounding mode odd"),
        ("cast shape=8 dtype=f32:f8_e4m3", "with saturation"),
        ("cast shape=8 dtype=f32:f16 tile=4", "no tile"),
        (f"{GEMM} layout=0x1:ab:ab", "no stride of 0"),
        (f"{GEMM} threads=2", "no threads"),
        (f"{GEMM} dtype=s8 zero_points=src", "no zero_points"),
        (f"{GEMM} dtype=u8:s8:s32", "no u8:s8:s32"),
        (f"{GEMM} dtype=s8:s8:s32 scales=src", "no epilogue"),
        (f"{GEMM} dtype=f8_e4m3:f8_e4m3:f32", "NOT_SUPPORTED"),
        (f"{GEMM} dtype=f16 bias=f32", "needs a f16 bias"),
        (f"{GEMM} bias=f32 bias_mask=full", "bias runs along"),
        (f"{GEMM} post_ops=relu:0.5", "post-ops"),
        (f"{GEMM} post_ops=relu+sum", "post-ops"),
        (f"{GEMM} post_ops=sum:1:2", "post-ops"),
        (f"{GEMM} scales=wei:full", "inside a sum"),
        (f"{GEMM} scales=src:1", "scales run along"),
        (f"{GEMM} scales=src:host", "host scales"),
        (f"{GEMM} scales=dst bias=f32", "after a bias"),
        (f"{GEMM} layout=32x2:ab:ab", "dense rows"),
        (f"{GEMM} overflow=saturate", "saturating"),
        ("ip shape=2x3x4:5x3x4 layout=axb:abx:ab", "one order"),
        (f"{CONV} pad_end=1", "both ends"),
        (f"{CONV} layout=axb:any:abx", "all abx or all axb"),
        (f"{CONV} layout=abx:bacd:abx", "weights are dense"),
        (f"{CONV} dtype=f16 bias=f32", "needs a f16 bias"),
        ("deconv shape=1x2x6x6:3x2x3x3", "dense, as bax or bxa"),
        (f"{POOL} dilation=2", "dilation"),
        ("softmax shape=4x6 layout=ab+1", "dense layout"),
        ("bnorm shape=4x6 flags=G dir=bwd", "no G"),
    ],
)
def test_what_cannot_be_expressed_is_skipped(engine, text, reason):
    result = check(engine, text)
    assert result.status is Status.SKIPPED and reason in result.skip_reason


def test_an_older_card_skips_newer_instructions(library):
    with closing(engines["cuda"](EngineOptions(library, device="1"))) as engine:
        assert "needs sm_89" in check(engine, "cast shape=8 dtype=f8_e4m3:f32").skip_reason


@pytest.mark.parametrize(
    ("fault", "text", "kind", "reason"),
    [
        ("declines", GEMM, Fault.ERROR, "documents this case"),
        ("declines", POOL, Fault.ERROR, "documents this case"),
        ("bad-param", f"{POOL} dtype=f16", Fault.ERROR, "CUDNN_STATUS_BAD_PARAM"),
        ("no-compiler", "where shape=8", Fault.ERROR, "COMPILATION: no compiler"),
        ("overrun", GEMM, Fault.OUT_OF_BOUNDS, "past the end of workspace"),
    ],
)
def test_a_faulty_library_fails(engine, monkeypatch, fault, text, kind, reason):
    monkeypatch.setenv("STAND_IN_FAULT", fault)
    failure = check(engine, text).failure
    assert failure.fault is kind and reason in failure.reason


def test_a_refusal_that_comes_only_with_the_call_is_a_skip(engine, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAULT", "declines")
    assert "NOT_SUPPORTED" in check(engine, f"{POOL} dtype=f16").skip_reason


def test_the_checks_for_a_card_hold(library):
    flag = f"--library={library}"
    cuda_card.tf32_passed_off_as_f32_fails(flag)
    assert cuda_card.tf32_override_fails_or_changes_nothing(flag) == "failed"
    cuda_card.stray_writes_are_named(flag)


def test_known_failures_are_in_the_manual_and_spare_an_older_cudnn(engine):
    entries, manual = shipped_list("cuda").entries, (ROOT / "docs/cuda.md").read_text()
    assert [entry.name for entry in entries] == re.findall(r"^\| (\w+-[\w-]+) \|", manual, re.M)
    assert not any(form.applies_to(engine.info) for entry in entries for form in entry.forms)


def test_a_listed_defect_that_does_not_show_fails_the_check_for_a_card(library, monkeypatch):
    monkeypatch.setattr(cuda_card, "DEFECTS", cuda_card.DEFECTS[:1])
    monkeypatch.setenv("STAND_IN_FAULT", "cudnn9.19")
    with pytest.raises(AssertionError, match="conv-f16-negative-infinity did not show"):
        cuda_card.listed_defects_show(f"--library={library}")


def test_gpu_means_cuda_first_and_copies_buffers(library):
    finished = opval("--engine=gpu", f"--library={library}", "--test=*_buffer", "--jobs=1")
    assert "engine cuda" in finished.out and finished.totals == (3, 0, 0)


@pytest.mark.parametrize(
    ("name", "fault", "device", "cause"),
    [
        ("cuda", "no-card", "", "CUDA_ERROR_NO_DEVICE"),
        ("cuda", "", "2", "from 0 to 1"),
        ("gpu", "cudnn8", "", "^[^ ]* is cuDNN 8"),
    ],
)
def test_an_engine_that_cannot_start_says_why(library, monkeypatch, name, fault, device, cause):
    monkeypatch.setenv("STAND_IN_FAULT", fault)
    with pytest.raises(EngineUnavailable, match=cause):
        engines[name](EngineOptions(library, device))


def test_no_card_is_exit_2():
    finished = opval("--engine=cuda", CUDA_VISIBLE_DEVICES="")
    assert finished.code == 2 and "NVIDIA's driver" in finished.err
