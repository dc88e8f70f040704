"""Inputs that repeat the same memory along an axis."""

import numpy as np
import pytest
from support.engines import check

import opval
from opval import BadInput, EngineOptions, parse_case
from opval.engines.cpu import CpuEngine
from opval.registry import engines
from opval.results import Status

CASES = [
    "matmul shape=3x50x70:3x70x9 layout=abx:0x9x1:abx",
    "matmul shape=999x70:70x2 layout=0x1:ab:ab dtype=bf16",
    "matmul shape=5x700:700x9 layout=0x0:ba:ab",
    "matmul shape=1x9000:9000x3 layout=0x0:0x1:ab",
    "binary shape=5x33:5x33 alg=div layout=1x0:0x1:ab",
    "eltwise shape=5x33 alg=gelu_erf dir=bwd_data layout=ab:0x0",
    "softmax shape=5x33 layout=2x0:ab",
    "reduction shape=500x33:1x33 alg=sum layout=0x1:ab",
    "lnorm shape=5x33 flags=CH dir=bwd layout=ab:0x1",
    "conv shape=2x4x6x6:4x4x3x3 dir=bwd_weights layout=abx:abx:0x0x0x0",
    # With fewer keys than a vector holds, PyTorch has the defect sdpa-nan-query.
    "sdpa shape=1x4x9x8:1x4x17x8:1x4x17x8 layout=abx:136x0x8x1:136x0x8x1:abx",
    "cast shape=5x33 dtype=f32:bf16 layout=0x1:ab",
    "concat shape=2x3:2x5 layout=0x1:ab:ab",
]


@pytest.mark.parametrize("name", ["cpu", "torch"])
@pytest.mark.parametrize("text", CASES)
def test_right_kernels_pass(text, name):
    if name == "torch":
        pytest.importorskip("torch", reason="PyTorch is not installed")
    result = check(text, engines[name](EngineOptions()))
    assert result.status is Status.PASSED, result.failure or result.skip_reason


def test_a_kernel_that_takes_a_stride_of_0_for_1_fails():
    class Clamping(CpuEngine):
        def compute(self, case, inputs):
            src = inputs["src"]
            assert src.strides[1] == 0
            return {"dst": abs(np.lib.stride_tricks.as_strided(src, strides=(src.strides[0], 4)))}

    result = check("eltwise shape=5x3 alg=abs layout=4x0:ab", Clamping(EngineOptions()))
    assert result.failure.fault == "mismatch"


@pytest.mark.parametrize(
    "words", ["layout=0x1", "layout=0x1:any inplace=true", "layout=0x1:ab dir=bwd_data"]
)
def test_an_output_cannot_have_one(words):
    with pytest.raises(BadInput):
        parse_case(f"eltwise shape=5x3 alg=abs {words}")


@pytest.mark.parametrize("value", [0.1, 0.3, 0.7, 1.1])
@pytest.mark.parametrize(
    "text", ["reduction shape=9000x1:1x1 alg=sum", "matmul shape=1x9000:9000x1"]
)
def test_a_sum_in_order_of_a_users_equal_values_passes(tmp_path, text, value):
    class InOrder(CpuEngine):
        def compute(self, case, inputs):
            terms = inputs["src"].ravel() * inputs.get("wei", np.float32(1)).ravel()
            return {"dst": terms.cumsum()[-1:, None]}

    np.save(path := tmp_path / "x.npy", np.full(9000, value, np.float32))
    files = f"src:{path}" + f"+wei:{path}" * text.startswith("matmul")
    assert check(f"{text} inputs={files}", InOrder(EngineOptions())).status is Status.PASSED


def test_a_file_must_repeat_as_its_layout_does(tmp_path):
    np.save(path := tmp_path / "x.npy", np.eye(3, dtype=np.float32))
    text = f"eltwise shape=3x3 alg=abs layout=0x1:ab inputs={path}"
    assert "varies along" in check(text, CpuEngine(EngineOptions())).failure.reason


def test_a_capture_keeps_it_where_the_case_can(tmp_path):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    x = torch.randn(5, 3, requires_grad=True)
    with opval.capture_torch(tmp_path / "m.yaml") as workload:
        torch.nn.functional.gelu(x).sum().backward()
        torch.autograd.grad(x.tanh().sum(), x)  # whose dst has the layout of its gradient
    backward = [case for case in workload.calls if case.texts.get("dir") == "bwd_data"]
    assert [case.texts["layout"] for case in backward] == ["abx:0x0", "abx"]
