"""On a real PyTorch, which is also an outside opinion on the references."""

from importlib.util import find_spec
from unittest.mock import Mock

import pytest
from support.command import ROOT, case_flags, opval, opval_with_records
from support.drawn import DRIVERS, random_cases
from support.engines import check, faults

from opval import EngineOptions, EngineUnavailable, parse_case
from opval.checking.check import Checker
from opval.errors import DeviceLost
from opval.known.lists import shipped_list
from opval.known.matching import KnownFailures
from opval.registry import engines
from opval.results import Status, Task

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")

ELTWISE = "opval.engines.torch.drivers.eltwise.forward"


@pytest.fixture
def engine():
    pytest.importorskip("torch", reason="PyTorch is not installed")
    return engines["torch"](EngineOptions())


def marked(engine, texts):
    known = KnownFailures([shipped_list("torch")], engine.info)
    results = [check(text, engine) for text in texts]
    for result in results:
        known.mark(result)
    return results


@needs_torch
def test_a_share_of_the_main_job():
    flags = "--batch=all", "--shard=1/6", "--test=", "--jobs=1", "--isa=avx2"
    run = opval_with_records("--engine=torch", *flags)
    if "has no avx2" in run.err:
        pytest.skip("this CPU has no avx2")
    assert run.code == 0, run.out
    passed = [record for record in run.cases if record["status"] == "passed"]
    assert len(passed) > 0.75 * len(run.cases)
    unchecked = {record["driver"] for record in run.cases} - {record["driver"] for record in passed}
    assert unchecked <= {"zeropad"}  # PyTorch has no blocked layouts


@pytest.mark.parametrize("driver", DRIVERS)
def test_random_cases(engine, driver):
    if driver not in engine.drivers.names():
        pytest.skip("the engine has no such driver")
    results = marked(engine, random_cases(driver, 15))
    assert [(r.task.text, r.failure) for r in results if r.status is Status.FAILED] == []
    assert sum(result.status is Status.PASSED for result in results) >= len(results) // 5


@pytest.mark.parametrize(
    "text",
    [
        "eltwise shape=999 alg=hardsigmoid",
        "eltwise shape=9999 alg=hardswish dir=bwd_data",
        "eltwise shape=999 alg=sqrt",
        "resampling shape=2x9x9x11:2x9x18x22 alg=linear",
        "resampling shape=1x20x14:1x20x23",
        "resampling shape=1x20x26:1x20x11 dir=bwd_data",
    ],
)
def test_formulas_unlike_the_references_are_right_too(engine, text):
    assert marked(engine, [text])[0].status is Status.PASSED


@pytest.mark.parametrize("flags", ["M", "CM", "CHM"])
def test_autograd_agrees_on_the_gradient_of_rms_norm(engine, flags):
    assert check(f"lnorm shape=3x5x67 dir=bwd flags={flags}", engine).status is Status.PASSED


@pytest.mark.parametrize(
    ("text", "implementation"),
    [
        ("matmul shape=9x33:33x7 dtype=bf16 bias=bf16", "bfloat16, row-major"),
        ("matmul shape=9x33:33x7 dtype=bf16 post_ops=tanh", "widened to float32, row-major"),
        ("conv shape=2x3x5x5:4x3x3x3 layout=axb", "float32, channels last"),
        ("eltwise shape=9x33 alg=relu dtype=f16 layout=ab+2 inplace=true", "float16, strided"),
        ("eltwise shape=99 alg=clip:-1e9:1e9 dtype=f16", "widened to float32, row-major"),
        ("ip shape=9x33:7x33 dtype=s8:s8:f32 scales=src:host", "int8, row-major"),
        ("ip shape=9x33:7x33 dtype=u8:u8:f32", "widened to int64, row-major"),
    ],
)
def test_the_implementation_tells_what_really_ran(engine, text, implementation):
    result = check(text, engine)
    assert result.status is Status.PASSED
    assert result.implementation.partition(", oneDNN")[0] == implementation


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("eltwise shape=2x9x3 alg=relu layout=aBx8b", "blocked layouts"),
        ("softmax shape=2x9 inplace=true", "in place"),
        ("cast shape=9 dtype=f32:s4", "no tensors of s4"),
        ("cast shape=9 dtype=f32:f16 rounding=floor", "rounding=floor"),
        ("pool shape=1x2x4x4x4 kernel=2 alg=avg_p dtype=bf16", "not implemented for 'BFloat16'"),
        ("shuffle shape=2x4 group=2 dtype=s8 dir=bwd_data", "gradients of integers"),
    ],
)
def test_what_pytorch_lacks_is_skipped(engine, text, reason):
    result = check(text, engine)
    assert result.status is Status.SKIPPED
    assert reason in result.skip_reason


@pytest.mark.parametrize(
    "mistake",
    [
        lambda src: src @ src,
        lambda src: src.long().softmax(0),
        lambda src: src & src,
        lambda src: src[:1],
    ],
)
def test_a_mistake_in_a_driver_is_no_skip(engine, monkeypatch, mistake):
    monkeypatch.setattr(ELTWISE, lambda case, call: mistake(call["src"]))
    assert faults(check("eltwise shape=2x9 alg=abs", engine)) == {"None": "error"}


def test_an_error_of_the_device_gives_it_up(engine, monkeypatch):
    import torch

    monkeypatch.setattr(ELTWISE, Mock(side_effect=torch.AcceleratorError("illegal")))
    with pytest.raises(DeviceLost), engine.prepare(parse_case("eltwise shape=9 alg=abs")):
        pass


def test_operators_work_on_the_guarded_memory_itself(engine, monkeypatch):
    monkeypatch.setattr(ELTWISE, lambda case, call: call["src"].abs_())
    result = check("eltwise shape=5x9 alg=abs layout=ba+2", engine)
    assert set(faults(result).values()) == {"input_modified"}


def test_only_a_case_can_lower_the_precision_of_f32(engine):
    import torch

    flags = [torch.backends.mkldnn.matmul, torch.backends.cuda.matmul, torch.backends.cudnn.conv]
    for fpmath, precision in [("tf32", "tf32"), ("strict", "ieee")]:
        assert check(f"matmul shape=9x9:9x9 fpmath={fpmath}", engine).status is Status.PASSED
        assert [flag.fp32_precision for flag in flags] == [precision] * 3


def test_device_memory(engine):
    """The copies that an accelerator needs, made between two places on the host."""
    from opval.engines.torch.device import Memory, choose_device

    engine.memory = Memory(choose_device("cpu"))
    results = [Checker(engine).check(Task(f"test_{n}_buffer")) for n in ("copy", "offset", "reuse")]
    texts = [
        "conv shape=2x5x9:7x5x3 layout=acb+2 bias=f32 dir=bwd_weights",
        "binary shape=9x7:1x7 alg=add inplace=true",
        "matmul shape=3x0:0x3",
    ]
    assert {result.status for result in results + marked(engine, texts)} == {Status.PASSED}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (EngineOptions(device="cuda:99"), "has no device cuda:99 here, only cpu"),
        (EngineOptions(device="npu:99"), "has no device npu:99"),
        (EngineOptions(device="0"), "takes --device=cpu"),
        (EngineOptions(library="libtorch.so"), "takes no --library"),
    ],
)
@needs_torch
def test_it_never_falls_back(options, message):
    with pytest.raises(EngineUnavailable, match=message):
        engines["torch"](options)


@needs_torch
def test_a_case_can_hold_pytorch_and_its_onednn_to_an_instruction_set():
    conv = "conv shape=2x16x9x9:16x16x3x3"
    flags = case_flags(f"{conv} isa=default", f"{conv} isa=avx512_core_amx")
    held, unknown = opval_with_records("--engine=torch", "--jobs=1", *flags).cases
    assert held["status"] == "passed" and "avx" not in held["implementation"]
    assert unknown["status"] == "skipped"


@needs_torch
def test_the_summary_counts_widened_cases_apart():
    matmul = "matmul shape=3x5:5x7 dtype=bf16"
    run = opval("--engine=torch", "--jobs=0", *case_flags(matmul, f"{matmul} post_ops=tanh"))
    assert "1 ran in their own types; 1 were widened" in run.out


def test_attention_runs_on_the_back_end_that_is_asked_for(engine):
    for back_end in ("math", "flash"):
        result = check(f"sdpa shape=1x2x9x8:1x2x33x8:1x2x33x8 impl=*{back_end}*", engine)
        assert result.status is Status.PASSED
        assert back_end in result.implementation.split(", ")


def test_without_pytorch_it_says_what_to_install(tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('gone')")
    run = opval("--engine=torch", PYTHONPATH=f"{tmp_path}:{ROOT}")
    assert run.code == 2
    assert "pip install 'opval[torch]'" in run.err
