"""Each backward pass is the derivative of its forward pass, by finite differences."""

import numpy as np
import pytest

from opval.numerics.arithmetic import IEEE
from opval.numerics.function_names import FUNCTIONS
from opval.ops.common.case import Access, parse_case
from opval.reference.common.trial import Trial
from opval.registry import references
from opval.results import Fill

GEOMETRY = "shape=2x4x6x5:6x2x3x2 groups=2 stride=2x1 dilation=1x2 pad=1x0 pad_end=0x1 bias=f32"
CASES = [
    *(f"{d} {GEOMETRY} dir=bwd_{p}" for d in ("conv", "deconv") for p in ("data", "weights")),
    *(f"ip shape=3x4x2:5x4x2 bias=f32 dir=bwd_{p}" for p in ("data", "weights")),
    *(f"eltwise shape=40 alg={name} dir=bwd_data" for name in FUNCTIONS if name != "round"),
    *(f"softmax shape=3x7x2 axis=1 alg={a} dir=bwd_data" for a in ("softmax", "logsoftmax")),
    *(f"pool shape=1x2x7 kernel=3 pad=1 alg={a} dir=bwd_data" for a in ("max", "avg_p", "avg_np")),
    *(f"lrn shape=2x7x4x3 alpha=2 alg={a} dir=bwd_data" for a in ("across", "within")),
    *(f"resampling shape=1x2x4x7:1x2x9x3 alg={a} dir=bwd_data" for a in ("nearest", "linear")),
    *(f"bnorm shape=4x3x5 flags={flags} dir=bwd" for flags in ("CH", "GCH", "CHR", "CHA")),
    *(f"lnorm shape=4x9 flags={flags} dir=bwd" for flags in ("CH", "CM")),
    "gnorm shape=2x6x5 groups=2 flags=CH dir=bwd",
    *(
        f"rnn shape=3x2x2 states=initial dir=bwd cell={cell}"
        for cell in ("vanilla", "gru", "lbr_augru", "lstm peephole=true projection=3")
    ),
    "prelu shape=3x4x5:1x4x1 dir=bwd",
    "shuffle shape=2x6x2 group=2 dir=bwd_data",
]


def reference_outputs(case, inputs):
    outputs = {r: np.zeros(t.shape) for r, t in case.tensors.items() if Access.WRITE in t.access}
    read = {role: inputs[role] for role in case.tensors if role not in outputs}
    with np.errstate(all="ignore"):
        for role, index, value in references[case.driver].expect(
            Trial(case, Fill.RANDOM, 0, IEEE), read
        ):
            outputs[role][index] = (value.low + value.high) / 2
    return outputs


@pytest.mark.parametrize("text", CASES)
def test_gradient(text):
    backward, rng = parse_case(text), np.random.default_rng(0)
    forward = backward.forward
    point = {role: rng.normal(size=tensor.shape) for role, tensor in forward.tensors.items()}
    for role in point.keys() & {"variance", *["src"] * ("=log " in text or "sqrt" in text)}:
        point[role] = np.abs(point[role]) + 0.1
    incoming = rng.normal(size=forward.tensors["dst"].shape)
    gradients = reference_outputs(
        backward, point | reference_outputs(forward, point) | {"diff_dst": incoming}
    )
    assert gradients
    for role, gradient in gradients.items():
        name = role.removeprefix("diff_")
        step = 1e-3 * rng.normal(size=gradient.shape)
        ahead, behind = (
            reference_outputs(forward, point | {name: point[name] + sign * step})["dst"]
            for sign in (1, -1)
        )
        change = np.sum((ahead - behind) * incoming) / 2
        assert np.sum(gradient * step) == pytest.approx(change, rel=2e-3), role
