from collections.abc import Iterator

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.draw import Draw, extremes, tiny_values
from opval.numerics.formats import Array
from opval.numerics.rounding import UNIT
from opval.ops.common.case import Access
from opval.ops.rnn import Rnn
from opval.reference.common.cells import Layer, Rounding
from opval.reference.common.epilogue import expect_whole
from opval.reference.common.estimate import Estimate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# The lengths of a column of wei and of wei_iter. Under them a signal outlasts several layers and
# steps, and yet no error grows from step to step, as it would in a chaotic network.
_GAINS = {"relu": (0.8, 0.45), "tanh": (1.2, 0.7), "logistic": (3, 2), "lstm": (2, 1.2)}
_GRU_GAINS = 1.5, 1.0
_PROJECTION_GAIN = 1.5


def draw(trial: Trial[Rnn]) -> dict[str, Array]:
    case = trial.case
    roles = [role for role, tensor in case.tensors.items() if Access.READ in tensor.access]
    data = {role: _draw_tensor(trial, role, trial.draw(role)) for role in roles}
    if trial.fill is Fill.EDGE and not case.is_quantized:
        # Gates that saturate, and whose exp overflows.
        stream = trial.draw("src")
        data["src"] *= np.where(stream.generator.random((*case.shape[:2], 1)) < 1 / 8, 64, 1)
        if case.shape[1] >= 4 and not case.is_backward:  # which must not reach other sequences
            data["src"][case.shape[0] // 2, 1, -1] = np.nan
    return data


def _draw_tensor(trial: Trial[Rnn], role: str, stream: Draw) -> Array:
    case, format, is_exact = trial.case, stream.format, trial.fill is Fill.EXACT
    is_edge = trial.fill is Fill.EDGE
    if not format.is_float and role.startswith("wei"):
        limit = min(127, trial.arithmetic.weight_limit)
        return stream.small() * int(limit / 3) if is_exact else stream.integers(-limit, limit)
    if not format.is_float:
        reach = case.data_scale * (2 if role == "src" else 1)
        ends = np.clip([case.shift - reach, case.shift + reach], format.min, format.max)
        codes = stream.integers(*ends)
        stream.sprinkle(codes, extremes(format), codes.size // 8 * is_edge)
        return codes
    if role == "attention":
        return stream.choice([0, 0.25, 0.5, 1]) if is_edge else np.abs(stream.reals()) / 2
    # The exact fill's terms are all of about one size, so that the loss of any one shows.
    values = stream.small() / 2 if is_exact else stream.reals()
    if role in ("wei", "wei_iter", "wei_projection"):
        gains = _GAINS.get(case.activation if case.gates == 1 else case.cell, _GRU_GAINS)
        gain = _PROJECTION_GAIN if role == "wei_projection" else gains[role == "wei_iter"]
        values *= gain / stream.shape[2] ** 0.5 / 1.15
    elif role in ("src", "diff_dst") and not is_exact:
        values *= stream.spread(2, 1 / 2, axis=1) / 2
    elif role in ("src_iter", "wei_peephole", "bias"):
        values *= 0.47  # no power of 2, or relu would often meet exactly 0
    if is_edge:
        large = [-100, 100] * (role == "src_iter_c" and not case.is_backward)
        stream.sprinkle(values, [*tiny_values(format), *large], min(values.size // 16, 4096))
    return values


def expect(trial: Trial[Rnn], inputs: Inputs) -> Iterator[Expectation]:
    case, rounding = trial.case, Rounding(trial)
    source = np.stack([inputs["src"]] * len(case.reversals)).astype(np.float64)
    if case.is_quantized:
        stored = rounding.shifted(Estimate.of(rounding.dequantized(source)))
    else:
        stored = Estimate.of(source, rounding.lowered)
    stored, levels, layers = _in_running_order(case, stored), [], []
    for level in range(case.layers):
        layer = Layer(trial, inputs, rounding, level)
        outputs, stored = layer.forward(stored)
        levels.append(layer.results)
        layers += [layer] * case.is_backward
    if case.is_backward:
        results = {"diff_src": _backward(case, inputs, layers).interval()}
        levels = [layer.results for layer in layers]
    else:
        results = {"dst": _output(case, rounding, _in_running_order(case, outputs))}
    for role in levels[0].keys() & case.tensors.keys():
        value = Estimate.stacked([level[role] for level in levels], 0)
        if role in inputs:  # an old gradient, to which each term may be added in turn
            relative = UNIT * (case.shape[0] * case.shape[1]) ** 0.5
            value += Estimate.of(inputs[role].reshape(value.mean.shape), relative)
        if role == "dst_iter" and case.is_quantized:
            results[role] = _quantized(case, role, *rounding.codes(value))
        else:
            results[role] = value.noisy(max(UNIT, rounding.lowered)).interval()
    functions = {case.activation} if case.gates == 1 else {"logistic", "tanh"}
    for role in filter(results.__contains__, case.tensors):
        bounds = results[role]
        if functions & trial.arithmetic.drops_nan:
            bounds = bounds.unconstrained(np.isnan(bounds.low))
        yield expect_whole(trial, role, bounds)


def _in_running_order(case: Rnn, sequence: Estimate) -> Estimate:
    """Or back again."""
    orders = enumerate(case.reversals)
    return Estimate.stacked([sequence[at, :: -1 if flip else 1] for at, flip in orders], 0)


def _backward(case: Rnn, inputs: Inputs, layers: list[Layer]) -> Estimate:
    given, count = inputs["diff_dst"], len(case.reversals)
    halves = np.split(given, 2, -1) if case.direction == "concat" else [given] * count
    gradient = _in_running_order(case, Estimate.of(np.stack(halves)))
    for layer in reversed(layers):
        gradient = layer.backward(gradient)
    gradient = _in_running_order(case, gradient)
    return (gradient[0] + gradient[1]).noisy(UNIT) if count == 2 else gradient[0]


def _output(case: Rnn, rounding: Rounding, outputs: Estimate) -> Interval:
    def joined(directions: Array) -> Array:
        is_sum = case.direction == "sum"
        return directions.sum(0) if is_sum else np.concatenate(list(directions), -1)

    if case.is_quantized:
        return _quantized(case, "dst", *map(joined, rounding.codes(outputs)))
    if case.direction == "sum" or rounding.lowered:
        outputs = rounding.kept(outputs)
    return outputs.moved(joined).noisy(UNIT).interval()


def _quantized(case: Rnn, role: str, low: Array, high: Array) -> Interval:
    """The codes of two directions are added as they are, and so hold the shift twice."""
    low, high = (codes.clip(case.dtype[0].min, case.dtype[0].max) for codes in (low, high))
    if not case.tensors[role].format.is_float:
        return Interval(low, high)
    shift = case.shift * (2 if (role, case.direction) == ("dst", "sum") else 1)
    values = Interval((low - shift) / case.data_scale, (high - shift) / case.data_scale)
    return values.widened(3 * UNIT * (values.magnitude + abs(shift) / case.data_scale))
