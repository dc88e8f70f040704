"""The rnn driver: its formulas, the sharpness of its bounds, and benchdnn's words for it."""

import numpy as np
import pytest
from support.engines import check, faults

from opval.engines.common.protocol import EngineOptions
from opval.engines.cpu import CpuEngine
from opval.engines.cpu.convert import convert
from opval.engines.cpu.drivers import rnn as cpu
from opval.errors import BadInput
from opval.numerics.arithmetic import IEEE
from opval.numerics.formats import BF16, F16
from opval.ops.common.case import parse_case
from opval.planning.selection import Selection
from opval.reference import rnn as reference
from opval.reference.common.trial import Trial
from opval.results import Fill

LN2, LN3 = np.log(2), np.log(3)
# logistic is 1/2 at 0, 3/4 at ln 3 and 1/4 at -ln 3; tanh is 3/5 at ln 2 and 4/5 at ln 3.
WORKED_EXAMPLES = [
    # relu(2 * 1 + 3 * 1 - 1) = 4, and then relu(2 * -2 + 3 * 4 - 1) = 7.
    (
        "shape=2x1x1 activation=relu",
        {"src": [1, -2], "src_iter": 1, "wei": 2, "wei_iter": 3, "bias": -1},
        {"dst": [4, 7], "dst_iter": 7},
    ),
    # From the right: relu(-4 + 3 - 1) = 0, and then relu(2 + 0 - 1) = 1.
    (
        "shape=2x1x1 activation=relu direction=sum",
        {"src": [1, -2], "src_iter": 1, "wei": 2, "wei_iter": 3, "bias": -1},
        {"dst": [5, 7], "dst_iter": [7, 1]},
    ),
    # c = 1/4 * c + 3/4 * 3/5 = ln 3, and h = 1/2 * 4/5, which the projection makes 2.
    (
        "shape=1x1x1 cell=lstm projection=1",
        {"src": 1, "wei": [LN3, -LN3, LN2, 0], "src_iter_c": 4 * LN3 - 1.8, "wei_projection": 5},
        {"dst": 2, "dst_iter_c": LN3},
    ),
    # i and f see the old c: c = 3/4 * 0.4 + 1/2 * 4/5. o sees the new one, and is 1/4.
    (
        "shape=1x1x1 cell=lstm peephole=true",
        {"bias": [0, 0, LN3, 0], "src_iter_c": 0.4, "wei_peephole": [0, LN3 / 0.4, -LN3 / 0.7]},
        {"dst": 0.6043677771 / 4, "dst_iter_c": 0.7},
    ),
    # u = 3/4, r = 1/2 and o = tanh(ln 2 * r * 2) = 3/5, so h = 3/4 * 2 + 1/4 * 3/5.
    (
        "shape=1x1x1 cell=gru",
        {"src_iter": 2, "wei_iter": [0, 0, LN2], "bias": [LN3, 0, 0]},
        {"dst": 1.65},
    ),
    # The last bias is inside the reset: o = tanh(r * 2 ln 3) = 4/5. Attention halves u, to 3/8.
    (
        "shape=1x1x1 cell=lbr_augru",
        {"src_iter": 2, "bias": [LN3, 0, 0, 2 * LN3], "attention": 0.5},
        {"dst": 1.25},
    ),
    # h = (1 - a) * u * 2 with u = 1/2, so its slope is (1 - a) * u in h, and -2 * u in a.
    (
        "shape=1x1x1 cell=augru dir=bwd",
        {"src_iter": 2, "attention": 0.5, "diff_dst": 1},
        {"diff_src_iter": 0.25, "diff_attention": -1},
    ),
]


@pytest.mark.parametrize(("text", "given", "wanted"), WORKED_EXAMPLES)
def test_worked_example(text, given, wanted):
    case = parse_case(f"rnn {text}")
    read = {role: t.shape for role, t in case.tensors.items() if t.access.name == "READ"}
    inputs = {role: np.resize(np.float32(given.get(role, 0)), s) for role, s in read.items()}
    computed = cpu.compute(case, inputs)
    bounds = {
        role: it for role, _, it in reference.expect(Trial(case, Fill.RANDOM, 0, IEEE), inputs)
    }
    for role, values in wanted.items():
        for got in computed[role], bounds[role].low, bounds[role].high:
            assert got.ravel() == pytest.approx(np.ravel(values), abs=5e-5), role


class Mistaken(CpuEngine):
    def __init__(self, change):
        super().__init__(EngineOptions())
        self._change = change

    def compute(self, case, inputs):
        return super().compute(case, {**inputs, **self._change(inputs)})


def swapping_gates(first, second):
    def change(inputs):
        order = list(range(inputs["wei_iter"].shape[3]))
        order[first], order[second] = second, first
        return {"wei_iter": inputs["wei_iter"][:, :, :, order]}

    return change


def rounding(role, format):
    return lambda inputs: {role: convert(inputs[role], format).astype(np.float32)}


def losing_one_weight(inputs):
    weights = inputs["wei_iter"].copy()
    weights.flat[np.abs(weights.astype(float)).argmax()] = 0
    return {"wei_iter": weights}


LONG = "rnn shape=120x2x16"
TYPES = ["f32", "bf16", "u8:u8:s8:u8"]


@pytest.mark.parametrize(
    ("text", "change"),
    [
        *((f"cell={c} dtype={t}", swapping_gates(0, 1)) for c in ("lstm", "gru") for t in TYPES),
        *((f"cell=lstm dtype={t}", losing_one_weight) for t in TYPES),
        ("cell=lstm dir=bwd dtype=bf16", swapping_gates(0, 3)),
        ("cell=lbr_gru layers=3", rounding("wei_iter", F16)),
        ("cell=lstm peephole=true", rounding("wei_peephole", F16)),
        ("dir=bwd", rounding("wei_iter", BF16)),
    ],
)
def test_wrong_weights_fail(text, change):
    assert faults(check(f"{LONG} {text} fill=random", Mistaken(change))) == {"random": "mismatch"}


@pytest.mark.parametrize(
    "text",
    [
        *(f"cell={cell} dtype={dtype}" for cell in ("lstm", "gru") for dtype in TYPES),
        *(f"activation={name} dtype=bf16" for name in ("tanh", "relu", "logistic")),
        "cell=lstm dir=bwd",
        "cell=lbr_gru dir=bwd dtype=bf16",
    ],
)
def test_a_stale_state_in_one_late_step_fails(text, monkeypatch):
    case, states, step = f"{LONG} {text} fill=random", [], cpu.Cell.step
    assert not check(case).failures

    def stale(self, x, h, c, attention):
        states.append(h)
        return step(self, x, states[-2] if len(states) % 120 == 115 else h, c, attention)

    monkeypatch.setattr(cpu.Cell, "step", stale)
    assert faults(check(case)) == {"random": "mismatch"}


@pytest.mark.parametrize("cell", ["vanilla", "lstm", "gru"])
def test_bounds_do_not_grow_with_the_steps(cell):
    trial = Trial(parse_case(f"rnn shape=500x2x32 cell={cell}"), Fill.RANDOM, 0, IEEE)
    _, _, bounds = next(reference.expect(trial, reference.draw(trial)))
    widths = bounds.high - bounds.low
    assert widths[-50:].mean() < 1.5 * widths[5:55].mean()
    assert widths.max() < 6e-5


def only_task(line):
    (task,) = Selection(cases=[f"--rnn {line}"]).groups()[0].tasks
    return task


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("sic16", "shape=1x2x16 activation=relu alpha=0.9 layout=any"),
        (
            "--alg=VANILLA_LSTM --with-projection=true --prop=BWD_DW --flags=O sic4slc5dhc6dic7",
            "shape=1x2x5 cell=lstm dir=bwd hidden=6 layout=any projection=7 state_channels=4",
        ),
        (
            "--alg=LBR_GRU --cfg=bf16f32 --tag=ntc:ldigo:tnc --trivial-strides=false "
            "--l=2 --t=3 --mb=4 l8t9mb10_sic5",
            "shape=3x4x5 cell=lbr_gru dtype=bf16 gap=1 layers=2 layout=bac:abx:abx",
        ),
        (
            "--alg=VANILLA_GRU --cfg=f32u8f32u8 --scaling=per_oc --direction=sum sic8",
            "shape=1x2x8 cell=gru direction=sum dtype=u8:f32:s8:u8 layout=any wei_scales=per_oc",
        ),
    ],
)
def test_benchdnn_lines(line, text):
    assert only_task(line).text == f"rnn {text}"


@pytest.mark.parametrize("line", ["sic4dic5", "--trivial-strides=false sic4", "l2sic4slc5"])
def test_what_benchdnn_calls_invalid_is_skipped(line):
    assert only_task(line).skip_reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("shape=2x3", "steps x batch x channels"),
        ("shape=2x3x4 layers=2 hidden=5", "src needs the 5 channels"),
        ("shape=2x3x4 peephole=true", "only lstm"),
        ("shape=2x3x4 cell=augru direction=sum", "left2right"),
        ("shape=2x3x4 cell=lstm dtype=u8:u8:s8:u8 dir=bwd", "dir=fwd"),
        ("shape=2x3x4 gap=1 layout=any", "plain layouts"),
    ],
)
def test_impossible_cases_are_refused(text, reason):
    with pytest.raises(BadInput, match=reason):
        parse_case(f"rnn {text}")
