"""A captured case is the call that the program made: NumPy gets PyTorch's result from it."""

import numpy as np
import pytest

from opval import EngineOptions, capture_torch
from opval.batch.yaml_batch import read_batch
from opval.engines.cpu import CpuEngine
from opval.numerics.stored import open_file

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
F, aten, r = torch.nn.functional, torch.ops.aten, torch.randn
attend = F.scaled_dot_product_attention

# Each is given an image of 2x4x6x8. Autograd has one operator for the gradient of these.
DIFFERENTIABLE = {
    "conv": lambda x: F.conv2d(x, r(6, 2, 3, 2), r(6), (2, 1), (1, 0), (1, 2), groups=2),
    "conv1d": lambda x: F.conv1d(x[0], r(5, 6, 3), padding=1),
    "deconv": lambda x: F.conv_transpose2d(x, r(4, 3, 3, 3), r(6), 2, 1, (1, 0), groups=2),
    "deconv, one group": lambda x: F.conv_transpose2d(x, r(4, 1, 2, 2), stride=2),
    "linear": lambda x: F.linear(x, r(3, 8), r(3)),
    "bnorm": lambda x: F.batch_norm(x, None, None, r(4), r(4), True, eps=0.1),
    "bnorm, given": lambda x: F.batch_norm(x, r(4), torch.rand(4), r(4), r(4), eps=0.1),
    "lnorm": lambda x: F.layer_norm(x, (6, 8), r(6, 8), r(6, 8).requires_grad_(), 0.1),
    "lnorm, bare": lambda x: F.layer_norm(x, (8,), eps=0.1),
    "gnorm": lambda x: F.group_norm(x, 2, r(4), r(4), 0.1),
    "softmax": lambda x: x.softmax(1),
    "logsoftmax": lambda x: x.log_softmax(-1),
    "max pool": lambda x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
    "avg pool": lambda x: F.avg_pool2d(x, (3, 2), padding=1),
    "avg pool, no padding counted": lambda x: F.avg_pool2d(x[0], 3, 1, 1, count_include_pad=False),
    "adaptive pool": lambda x: F.adaptive_avg_pool2d(x, (3, 2)),
    "nearest": lambda x: F.interpolate(x, scale_factor=2),
    "bilinear": lambda x: F.interpolate(x, (9, 5), mode="bilinear"),
    "causal": lambda x: attend(x, r(2, 2, 6, 8), r(2, 2, 6, 8), is_causal=True, enable_gqa=True),
    "mask": lambda x: attend(x, r(2, 4, 5, 8), r(2, 4, 5, 8), r(1, 5), scale=0.5),
    "mask by head": lambda x: attend(x, r(2, 4, 5, 8), r(2, 4, 5, 8), r(1, 4, 6, 5)),
    "embedding": lambda x: F.embedding(torch.tensor([[1, 5, 1]]), x[0, 0]),
    "embedding, padded": lambda x: F.embedding(torch.tensor([[1, 5, 1]]), x[0, 0], padding_idx=5),
    "scaled": lambda x: x * 0.3,
    **{
        name: getattr(F, name)
        for name in (
            "relu",
            "gelu",
            "silu",
            "mish",
            "elu",
            "softplus",
            "hardswish",
            "hardsigmoid",
            "relu6",
            "leaky_relu",
            "tanh",
            "sigmoid",
        )
    },
}
FORWARD = {
    "in place": lambda x: x.add_(r(8), alpha=-0.1),
    "in place, a function": lambda x: x.tanh_(),
    "rsub": lambda x: 2 - x,
    "rsub, scaled": lambda x: torch.rsub(x, r(8), alpha=3),
    "expanded": lambda x: x / r(6, 1).expand(2, 4, 6, 8),
    "by a mask": lambda x: x * torch.ones(8, dtype=torch.bool),
    "comparison": lambda x: x >= 0.1,
    "clamp": lambda x: x.clamp(min=-0.2),
    "clamp_min": lambda x: x.clamp_min(0.2),
    "rsqrt": lambda x: x.abs().rsqrt(),
    "neg": lambda x: -x,
    "cube": lambda x: x**3,
    "mean": lambda x: x.mean((0, -1)),
    "sum of all": lambda x: x.sum(),
    "norm": lambda x: x.norm(1, dim=2),
    "amax": lambda x: x.amax(1),
    "cast": lambda x: x.transpose(1, 3).bfloat16(),
    "cat": lambda x: torch.cat([x[..., ::2], torch.empty(0), x], -1),
    "where": lambda x: torch.where(r(8) > 0, x, r(6, 1)),
    "masked_fill": lambda x: x.masked_fill(r(6, 8) > 0, -9),
    "gather": lambda x: x.gather(2, torch.randint(6, (2, 4, 3, 8))),
    "index_select": lambda x: x.index_select(-1, torch.tensor([7, 0])),
    "baddbmm": lambda x: torch.baddbmm(r(4, 1, 6), x[0], x[1].mT, alpha=0.5),
    "mv": lambda x: x[0, 0] @ r(8),
    "overlapping": lambda x: x.unfold(3, 4, 1).exp(),
    "addcmul": lambda x: x.addcmul_(r(8), r(6, 1), value=0.1),
    "addcdiv": lambda x: x.addcdiv(r(8), r(6, 1), value=-0.1),
    "lerp": lambda x: x.lerp_(r(8), 0.1),
    "foreach norm": lambda x: torch._foreach_norm([r(3), x], 3)[-1],
    "with an activation": lambda x: torch._addmm_activation(r(3), x[0, 0], r(8, 3), use_gelu=True),
    "foreach": lambda x: torch._foreach_mul([r(3), x], 0.5)[-1],
    "foreach in place": lambda x: (torch._foreach_add_([r(3), x], [r(3), r(8)], alpha=2), x)[1],
}


def assert_replayed(tmp_path, compute):
    with capture_torch(out := tmp_path / "m.yaml", values=True) as workload:
        wanted = compute()
    assert not workload.uncovered
    *_, (_, case) = read_batch(out)
    inputs = {
        role: open_file(out.parent / path, tensor.format, tensor.shape)[""].values()
        for role, path in case.input_files.items()
        for tensor in [case.tensors[role]]
    }
    results = CpuEngine(EngineOptions()).compute(case, inputs)
    got = next(results[role] for role in ("diff_src", "diff_query", "dst") if role in results)
    got = np.asarray(got).astype(np.float32).reshape(wanted.shape)
    np.testing.assert_allclose(got, wanted.detach().float(), rtol=1e-4, atol=1e-4)


@pytest.fixture
def image():
    torch.manual_seed(0)
    return r(2, 4, 6, 8)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
@pytest.mark.parametrize("name", DIFFERENTIABLE | FORWARD)
def test_forward(tmp_path, image, name, mode):
    with mode():
        assert_replayed(tmp_path, lambda: (DIFFERENTIABLE | FORWARD)[name](image))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_backward(tmp_path, image, name):
    result = DIFFERENTIABLE[name](image.requires_grad_())
    source = {"conv1d": 0, "avg pool, no padding counted": 0}.get(name, ...)
    source = (0, 0) if name.startswith("embedding") else source
    gradient = r(result.shape)
    assert_replayed(tmp_path, lambda: torch.autograd.grad(result, image, gradient)[0][source])


@pytest.mark.parametrize(
    "compute",
    [
        lambda x: x.to_sparse() * 2,
        lambda x: x.double().exp(),
        lambda x: x.cfloat() * 2j,
        lambda x: x.div(3, rounding_mode="floor"),
        lambda x: x.max(1),
        lambda x: F.threshold(x, 0, 5),
        lambda x: F.adaptive_avg_pool2d(x, 5),
        lambda x: F.interpolate(x, (7, 7)),
        lambda x: F.interpolate(x, scale_factor=1.3, mode="bilinear"),
        lambda x: F.interpolate(x, (7, 7), mode="bilinear", align_corners=True),
    ],
)
def test_what_no_case_can_say_is_not_covered(tmp_path, image, compute):
    with capture_torch(tmp_path / "m.yaml", values=True) as workload:
        compute(image)
    assert workload.uncovered
    assert {case.driver for case in workload.calls} <= {"cast"}
