"""Batch, group and layer normalisation, which differ in what shares a mean."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import log2, prod

import numpy as np

from opval.numerics.blocks import BLOCK_ELEMENTS, PIECE_ELEMENTS, Index, blocks, pick
from opval.numerics.draw import extremes, tiny_values
from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.numerics.masks import select
from opval.numerics.rounding import UNIT, fit
from opval.numerics.threads import for_each, in_order
from opval.ops.common.functions import Function
from opval.ops.common.norms import NormCase
from opval.reference.common.ball import Ball, distinct_values
from opval.reference.common.epilogue import Epilogue, expect_whole
from opval.reference.common.fills import (
    MOST_SPECIALS,
    draw_attributes,
    draw_summed,
    wanted_magnitude,
)
from opval.reference.common.functions import evaluate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# In deviations. To fold a mean beyond this into a gradient leaves too little of the result.
_FARTHEST_FOLDED = 2.0**14


def _in_parts(case: NormCase, values: Array) -> Array:
    """With each axis split in two: the part that picks a statistic, and the part that it covers."""
    pairs = zip(values.shape, case.statistics_view, case.shape, strict=True)
    parts = [
        (size, 1) if count == full else (count, -(-size // count)) for size, count, full in pairs
    ]
    return values.reshape([size for part in parts for size in part])


def _mean(case: NormCase, values: Ball, distinct: float = np.inf) -> Ball:
    count = prod(case.shape) // prod(case.statistics_view)
    total = values.moved(partial(_in_parts, case)).sum(
        tuple(range(1, 2 * len(case.shape), 2)), distinct
    )
    return total.moved(lambda array: array.reshape(array.shape[::2])) / count


def _per_element(case: NormCase, statistic: Array) -> Array:
    """Only a group's statistic needs more than broadcasting."""
    groups, channels = case.statistics_view[1], case.shape[1]
    return np.repeat(statistic, channels // groups, 1) if 1 < groups < channels else statistic


def _means_and_sizes(trial: Trial[NormCase]) -> list[tuple[float, float]]:
    """What is added to the values behind one statistic, and what they are then multiplied by."""
    format = trial.case.dtype[0]
    large = 2.0**20 if format.is_wide else min(512, format.max / 8)  # its square overflows f16
    near_eps = max(2.0 ** round(log2(trial.case.eps or 1e-5) / 2), 16 * format.min_subnormal)
    if trial.fill is Fill.RANDOM:
        return [
            (0.3, 1),
            (-1, large),
            (0, min(near_eps, large)),
            (2, 1),
            (0, 1),
            (2, 1 / 16),
            (0, 4),
        ]
    # A mean far above the spread is what an unstable formula for the variance cannot take.
    far = 31 * 2.0 ** min(format.precision - 4, 6)
    tiny = max(2.0**-22, format.min_normal / 4)
    return [
        (far, 1),
        (0, tiny),
        (2, large),
        (0, 1),
        (-far, 1 / 16),
        (0, max(2.0**-100 if trial.case.eps else 2.0**-40, format.min_normal / 4)),
        (-1, 1),
    ]


def _draw_src(trial: Trial[NormCase]) -> Array:
    case, source = trial.case, trial.draw("src")

    def in_turn(choices: Sequence[float]) -> Array:
        """So that even a few statistics get the first ones."""
        return _per_element(case, np.resize(np.array(choices, src.dtype), case.statistics_view))

    if trial.fill is Fill.EXACT:
        src = source.small()
        src += in_turn([1, 0, 4, 0, 1])
    elif not source.format.is_float:
        src = source.integers(source.format.min, source.format.max)
    else:
        src = source.reals()
        if trial.fill is Fill.EDGE and not case.is_backward:
            source.sprinkle(src, tiny_values(source.format), min(src.size // 64, MOST_SPECIALS))
        means, sizes = zip(*_means_and_sizes(trial), strict=True)
        src += in_turn(means)
        src *= in_turn(sizes)
    return src


def draw(trial: Trial[NormCase]) -> dict[str, Array]:
    case, src, format = trial.case, _draw_src(trial), trial.case.dtype[0]
    statistics = prod(case.statistics_view)
    data = {"src": src} | _draw_statistics(trial, src)
    if trial.fill is Fill.EDGE and format.is_float and not case.is_backward:
        trial.draw("src").sprinkle(src, extremes(format), min(statistics // 4, MOST_SPECIALS))
    gain = 1.0
    if not case.is_backward and "C" in case.flags and not case.scales:
        gain = wanted_magnitude(case) / 2
    for role in case.tensors.keys() & {"scale", "shift", "src1"}:
        other = trial.draw(role)
        data[role] = other.small() if trial.fill is Fill.EXACT else other.reals() * gain
    if case.is_backward:
        longest = src.size // min(statistics, case.shape[case.channel_axis])
        return data | {"diff_dst": draw_summed(trial, "diff_dst", longest)}
    return data | draw_attributes(trial, magnitude=2 * gain)


def _draw_statistics(trial: Trial[NormCase], src: Array) -> dict[str, Array]:
    case = trial.case
    if not ("G" in case.flags or case.is_backward):
        return {}
    parts = _in_parts(case, fit(src, case.dtype[0]).astype(np.float32, copy=False))
    covered, shape = tuple(range(1, parts.ndim, 2)), case.tensors["variance"].shape
    mean, variance = np.zeros((2, *(1 if at % 2 else n for at, n in enumerate(parts.shape))))

    def measure(index: Index) -> None:
        values = parts[index]
        if "M" not in case.flags:
            pick(mean, index)[...] = values.mean(covered, np.float64, keepdims=True)
            values = values - pick(mean, index).astype(np.float32)
        pick(variance, index)[...] = np.square(values).mean(covered, np.float64, keepdims=True)

    for_each(measure, blocks(parts.shape, covered, PIECE_ELEMENTS))
    mean, variance = mean.astype(np.float32).reshape(shape), variance.reshape(shape)
    if "G" in case.flags:  # unlike src's own, so that a kernel that computes them again fails
        noise = trial.draw("variance")
        variance = (variance + np.square(mean) / 64) * np.abs(noise.reals())
        mean = mean + np.sqrt(variance) * noise.reals() / 2
    return {"variance": variance} | ({} if "M" in case.flags else {"mean": mean})


class _Normalised:
    """A block of src, on its way through the forward pass."""

    def __init__(self, trial: Trial[NormCase], inputs: Inputs, index: Index, given: bool) -> None:
        self._trial, self._inputs, self._index = trial, inputs, index
        case, distinct = trial.case, distinct_values(trial, "src")
        type_of = trial.arithmetic.type_of
        # Given statistics are loaded for each element already.
        spread = (lambda array: array) if given else partial(_per_element, case)
        centred = src = Ball.load(trial, inputs, "src", index)
        self.statistics = {}
        if "M" not in case.flags:
            mean = self._load("mean", case.statistics_view) if given else _mean(case, src, distinct)
            self.statistics["mean"] = mean = mean.held_in(type_of("mean"))
            # x * a + (b - mean * a) rounds at the size of the mean, not of the difference.
            folded = mean.size
            if given and case.is_backward:
                deviation = np.sqrt(self._load("variance", case.statistics_view).mid + case.eps)
                folded = np.minimum(folded, _FARTHEST_FOLDED * deviation)
            centred = src - mean.widened(3 * UNIT * folded).moved(spread)
            centred = centred.held_in(type_of("centred"))
        if given:
            variance = self._load("variance", case.statistics_view)
        else:
            variance = _mean(case, (centred * centred).held_in(type_of("squares")), distinct)
        self.statistics["variance"] = variance = variance.held_in(type_of("variance"))
        inverse = (variance + case.eps).held_in(type_of("variance")).power(-0.5, units=4)
        self.inverse_deviation = inverse.held_in(type_of("inverse_deviation")).moved(spread)
        self.values = (centred * self.inverse_deviation).held_in(type_of("normalised"))

    def _load(self, role: str, view: Shape) -> Ball:
        values = self._inputs[role].reshape(view)
        if role in ("mean", "variance"):
            values = _per_element(self._trial.case, values)
        return Ball.load(self._trial, {role: values}, role, self._index)

    def scaled(self, values: Ball) -> Ball:
        case = self._trial.case
        return values * self._load("scale", case.parameter_view) if "C" in case.flags else values

    def before_relu(self) -> Ball:
        case, result = self._trial.case, self.scaled(self.values)
        result = result.held_in(self._trial.arithmetic.type_of("scaled"))
        if "H" in case.flags:
            shift = self._load("shift", case.parameter_view)
            result = result + shift.widened(UNIT * shift.size)
        return result + self._load("src1", case.shape) if "A" in case.flags else result


def _incoming(trial: Trial[NormCase], inputs: Inputs, index: Index) -> Ball:
    """The gradient before ReLU, if there is one."""
    case, gradient = trial.case, Ball.load(trial, inputs, "diff_dst", index)
    if not case.has_relu:
        return gradient
    result = _Normalised(trial, inputs, index, given="G" in case.flags).before_relu()
    is_unsure = ~(result.size > result.radius)
    # The product also lets a masked NaN or Inf through, as a kernel that multiplies would.
    doubt = gradient.size * is_unsure + gradient.radius
    return Ball(select(result.mid > 0, gradient.mid), doubt)


def _expect_backward(
    trial: Trial[NormCase], inputs: Inputs, covered: list[int]
) -> Iterator[Expectation]:
    case, spread = trial.case, partial(_per_element, trial.case)
    across = [axis for axis in range(len(case.shape)) if axis != case.channel_axis]
    # The gradients of scale and shift are sums over all else.
    summed = [role for role in ("diff_scale", "diff_shift") if role in case.tensors]
    # In batch norm, both kinds of sum can use the same blocks.
    is_one_walk = set(covered) <= set(across)

    def load(index: Index) -> tuple[Ball, _Normalised]:
        return _incoming(trial, inputs, index), _Normalised(trial, inputs, index, given=True)

    def add_up(gradient: Ball, normalised: _Normalised) -> list[Ball]:
        terms = (gradient * normalised.values if r == "diff_scale" else gradient for r in summed)
        return [each.sum(tuple(across)) for each in terms]

    def of_block(index: Index) -> tuple[list[Expectation], list[Ball]]:
        gradient, normalised = load(index)
        result = weighted = normalised.scaled(gradient)
        if "G" not in case.flags:
            result -= normalised.values * _mean(case, weighted * normalised.values).moved(spread)
            if "M" not in case.flags:
                result -= _mean(case, weighted).moved(spread)
        # The terms may be added in another order, and be scaled before or after.
        result = result.widened(4 * UNIT * weighted.size) * normalised.inverse_deviation
        outputs = {"diff_src1": gradient} if "A" in case.flags else {}
        expectations: list[Expectation] = [
            (role, index, Epilogue(trial, inputs, index, role).finish(ball.interval()))
            for role, ball in (outputs | {"diff_src": result}).items()
        ]
        return expectations, add_up(gradient, normalised) if is_one_walk else []

    sums = []
    whole = across if is_one_walk and summed else covered
    for expectations, parts in in_order(of_block, blocks(case.shape, whole)):
        yield from expectations
        sums.append(parts)
    if summed and not is_one_walk:
        # Narrower than a cache line, a block of columns would fetch mostly what it does not use.
        least = 16 * prod(case.shape[:-1]) * (case.channel_axis == len(case.shape) - 1)
        columns = blocks(case.shape, across, max(least, BLOCK_ELEMENTS))
        sums = list(in_order(lambda index: add_up(*load(index)), columns))
    for role, *parts in zip(summed, *sums, strict=True):
        is_exact = role == "diff_shift" and trial.fill is Fill.EXACT and not case.has_relu
        yield expect_whole(trial, role, Ball.joined(parts).interval(is_exact))


def expect(trial: Trial[NormCase], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    view = case.statistics_view
    covered = [axis for axis, size in enumerate(case.shape) if view[axis] != size]
    if case.is_backward:
        yield from _expect_backward(trial, inputs, covered)
        return
    written = [role for role in ("mean", "variance") if role in case.tensors and role not in inputs]
    statistics = {role: np.empty((2, *view)) for role in written}

    def of_block(index: Index) -> Expectation:
        normalised = _Normalised(trial, inputs, index, given="G" in case.flags)
        for role, (mid, radius) in statistics.items():
            ball = normalised.statistics[role]
            mid[index], radius[index] = ball.mid, ball.radius
        value, epilogue = normalised.before_relu().interval(), Epilogue(trial, inputs, index)
        if case.has_relu:
            value = evaluate(Function("relu"), value, trial.arithmetic)
        return "dst", index, epilogue.finish(epilogue.scale(value, ["src"]))

    yield from in_order(of_block, blocks(case.shape, whole=covered))
    for role, (mid, radius) in statistics.items():
        yield expect_whole(trial, role, Ball(mid, radius).interval())
