"""Batch, group and layer normalisation, which differ in what shares a mean."""

from collections.abc import Callable, Iterator
from functools import partial
from math import prod

import numpy as np

from opval.numerics.blocks import BLOCK_ELEMENTS, Index, blocks, pick
from opval.numerics.formats import F32, Array
from opval.numerics.layout import Shape
from opval.numerics.masks import select
from opval.numerics.rounding import UNIT
from opval.numerics.sums import add_up
from opval.numerics.threads import in_order
from opval.ops.common.functions import Function
from opval.ops.common.norms import NormCase
from opval.reference.common.ball import (
    HEADROOM,
    TO_OVERFLOW,
    Ball,
    distinct_products,
    distinct_values,
    long_sum,
)
from opval.reference.common.dots import rounding_error
from opval.reference.common.epilogue import Epilogue, expect_whole
from opval.reference.common.functions import evaluate
from opval.reference.common.long_lines import by_lines, combined, last_kept
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# In deviations. To fold a mean beyond this into a gradient leaves too little of the result.
_FARTHEST_FOLDED = 2.0**14
_TINY = F32.min_normal

type _Terms = Callable[[Index], Ball]


class _Norm:
    """The inputs. Groups get an axis of their own, so that their statistics broadcast."""

    def __init__(self, trial: Trial[NormCase], inputs: Inputs) -> None:
        self.trial, self.case, self._inputs = trial, (case := trial.case), inputs
        groups, channels = case.statistics_view[1], case.shape[1]
        self._group_size = channels // groups if 1 < groups < channels else 0
        self.shape, self.statistics_shape = map(self._split, (case.shape, case.statistics_view))
        views = dict.fromkeys(["mean", "variance"], self.statistics_shape)
        views |= dict.fromkeys(["scale", "shift"], self._split(case.parameter_view))
        views |= dict.fromkeys(["src", "src1", "diff_dst"], self.shape)
        viewed = {role: inputs[role].reshape(views[role]) for role in views.keys() & inputs}
        self.load = partial(Ball.load, trial, viewed)
        self.flush_loss = trial.flush_loss(inputs["src"], "src")
        self.type_of = trial.arithmetic.type_of
        axes = range(len(self.shape))
        # What a statistic is taken over, and what the gradient of a scale or a shift is.
        self.covered = tuple(at for at in axes if self.statistics_shape[at] != self.shape[at])
        channel_axes = (1, 2) if self._group_size else (case.channel_axis,)
        self.across = tuple(at for at in axes if at not in channel_axes)
        self.count = prod(self.shape) // prod(self.statistics_shape)

    def _split(self, shape: Shape) -> Shape:
        if not self._group_size:
            return shape
        groups = min(shape[1], self.case.statistics_view[1])
        return shape[0], groups, shape[1] // groups, *shape[2:]

    def mean(self, terms: _Terms, lines: Index, distinct: float = 0) -> Ball:
        distinct = distinct or distinct_products(self.trial)
        return long_sum(terms, lines, self.covered, distinct) / self.count

    def expectation(self, role: str, index: Index, result: Ball) -> Expectation:
        if size := self._group_size:  # a block has whole groups, or a part of one
            images, groups, within, *rest = index
            first, end = groups.start * size + within.start, (groups.stop - 1) * size + within.stop
            index = images, slice(first, end), *rest
            result = result.moved(lambda array: array.reshape(len(array), -1, *array.shape[3:]))
        value, epilogue = result.interval(), Epilogue(self.trial, self._inputs, index, role)
        if role == "dst":
            if self.case.has_relu:
                value = evaluate(Function("relu"), value, self.trial.arithmetic)
            value = epilogue.scale(value, ["src"])
        return role, index, epilogue.finish(value)


class _Lines:
    """A block of src on its way through the forward pass, whole or in parts.

    At each step an element's radius is `floor + slope * abs(x - mean)`, with one floor and one
    slope for each statistic. That takes a fraction of the passes of a `Ball` for each step.
    """

    def __init__(self, norm: _Norm, index: Index, given: bool) -> None:
        case, self._norm = norm.case, norm
        distinct, format = distinct_values(norm.trial, "src"), case.dtype[0]
        src = last_kept(partial(norm.load, "src"))
        self.statistics: dict[str, Ball] = {}
        if given:
            self.statistics["variance"] = norm.load("variance", index)
        floor: Array | float = _TINY + norm.flush_loss
        roundings = float(format.precision > F32.precision)
        self._centred: _Terms = src
        if "M" not in case.flags:
            mean = norm.load("mean", index) if given else norm.mean(src, index, distinct)
            self.statistics["mean"] = mean = mean.held_in(norm.type_of("mean"))
            # x * a + (b - mean * a) rounds at the size of the mean, not of the difference.
            folded = mean.size
            if given and case.is_backward:
                deviation = np.sqrt(self.statistics["variance"].mid + case.eps)
                folded = np.minimum(folded, _FARTHEST_FOLDED * deviation)
            floor = floor + mean.radius + UNIT * (3 * folded + roundings * mean.size) + _TINY
            roundings += 1
            if held := norm.type_of("centred"):
                unit = 2.0**-held.precision
                floor = floor * (1 + unit) + held.min_subnormal / 2
                roundings += unit * (1 + unit) / UNIT
            self._centred = last_kept(lambda part: Ball(src(part).mid - mean.mid))
        if not given:
            self.statistics["variance"] = self._variance(index, floor, roundings, distinct)
        held = norm.type_of("variance")
        self.statistics["variance"] = variance = self.statistics["variance"].held_in(held)
        inverse = (variance + case.eps).held_in(held).power(-0.5, 4)
        self.inverse_deviation = inverse = inverse.held_in(norm.type_of("inverse_deviation"))
        most = inverse.mid + inverse.radius + _TINY
        self._floor = most * floor + 2 * _TINY
        self._slope = most * (roundings * UNIT) + inverse.radius + _TINY + UNIT * inverse.mid

    def _variance(
        self, index: Index, floor: Array | float, roundings: float, distinct: float
    ) -> Ball:
        norm, centred, axes = self._norm, self._centred, self._norm.covered

        @last_kept
        def squares(part: Index) -> Ball:
            values = np.square(centred(part).mid)
            radius: Array | float = 0.0
            if held := norm.type_of("squares"):
                radius = rounding_error(
                    held, np.square((1 + roundings * UNIT) * (centred(part).size + floor))
                )
            if held := norm.type_of("centred"):  # which may overflow
                radius = radius + 0 * rounding_error(held, centred(part).size + floor)
            return Ball(values, radius, values)

        total = long_sum(squares, index, axes, distinct).rounded(2 * roundings + 1, HEADROOM)
        sizes = combined(np.add, lambda part: add_up(axes, centred(part).size), index, axes)
        return total.widened(2 * floor * sizes + norm.count * (floor * floor + _TINY)) / norm.count

    def normalised(self, part: Index, further_roundings: int = 0) -> Ball:
        centred, inverse = self._centred(part), self.inverse_deviation.mid
        # As for a product of balls, the radius overflows where another order of factors might.
        gain = np.maximum(inverse, 1 / HEADROOM) * (TO_OVERFLOW * HEADROOM)
        radius = centred.size * gain
        radius *= (self._slope + further_roundings * UNIT * inverse) / gain
        radius += self._floor
        result, held = Ball(centred.mid * inverse, radius), self._norm.type_of("normalised")
        return result.held_in(held).rounded() if held else result

    def before_relu(self, part: Index) -> Ball:
        flags, load = self._norm.case.flags, self._norm.load
        result = self.normalised(part, further_roundings="C" in flags)
        if "C" in flags:
            scale = load("scale", part)
            # Dividing by the least slope covers a scale that underflows before it meets its factor.
            radius = result.radius * (scale.size + scale.radius + _TINY / UNIT)
            if scale.radius:
                radius += result.size * scale.radius
            result = Ball(result.mid * scale.mid, radius).held_in(self._norm.type_of("scaled"))
        if "H" in flags:
            shift = load("shift", part)
            result = result + shift.widened(UNIT * shift.size)
        elif "C" in flags:
            result = result.widened(_TINY)
        return result + load("src1", part) if "A" in flags else result


class _Gradients:
    """What the backward pass adds up, for a block."""

    def __init__(self, norm: _Norm, index: Index) -> None:
        self._norm, self._index, case = norm, index, norm.case
        self._given = given = _Lines(norm, index, given=True)
        self._normalised = last_kept(given.normalised)
        forward = _Lines(norm, index, False) if case.has_relu and "G" not in case.flags else given

        @last_kept
        def incoming(part: Index) -> Ball:
            """The gradient before ReLU, if there is one."""
            gradient = norm.load("diff_dst", part)
            if not case.has_relu:
                return gradient
            result = forward.before_relu(part)
            is_unsure = ~(result.size > result.radius)
            # The product also lets a masked NaN or Inf through, as a kernel that multiplies would.
            doubt = gradient.size * is_unsure + gradient.radius
            return Ball(select(result.mid > 0, gradient.mid), doubt)

        self._incoming = incoming

    def parameter_terms(self, role: str, part: Index) -> Ball:
        incoming = self._incoming(part)
        return incoming if role == "diff_shift" else incoming * self._normalised(part)

    def of_sources(self) -> Callable[[Index], list[Expectation]]:
        norm, incoming, normalised = self._norm, self._incoming, self._normalised
        flags, slope, level = norm.case.flags, None, None

        @last_kept
        def weighted(part: Index) -> Ball:
            return incoming(part) * norm.load("scale", part) if "C" in flags else incoming(part)

        if "G" not in flags:
            slope = norm.mean(lambda part: weighted(part) * normalised(part), self._index)
            level = None if "M" in flags else norm.mean(weighted, self._index)

        def of_part(part: Index) -> list[Expectation]:
            result = weighted(part)
            # The terms may be added in another order, and be scaled before or after.
            reordering = 4 * UNIT * result.size
            if slope:
                result -= normalised(part) * slope
            if level:
                result -= level
            results = {"diff_src1": incoming(part)} if "A" in flags else {}
            results["diff_src"] = result.widened(reordering) * self._given.inverse_deviation
            return [norm.expectation(role, part, ball) for role, ball in results.items()]

        return of_part


def _expect_backward(norm: _Norm) -> Iterator[Expectation]:
    case, shape = norm.case, norm.shape
    summed = [role for role in ("diff_scale", "diff_shift") if role in case.tensors]
    sums_shape = tuple(1 if axis in norm.across else size for axis, size in enumerate(shape))
    # In batch norm, both kinds of sum can use the same blocks.
    is_one_walk = sums_shape == norm.statistics_shape
    sums = {role: np.empty((2, *sums_shape)) for role in summed}

    def add_up_role(gradients_of: Callable[[Index], _Gradients], index: Index, role: str) -> None:
        total = long_sum(
            lambda at: gradients_of(at).parameter_terms(role, at),
            index,
            norm.across,
            distinct_products(norm.trial),
        )
        _store(sums[role], index, total)

    def prepare(index: Index) -> Callable[[Index], list[Expectation]]:
        gradients = _Gradients(norm, index)
        for role in summed if is_one_walk else ():
            add_up_role(lambda _: gradients, index, role)
        return gradients.of_sources()

    def add_up_columns(index: Index) -> None:
        gradients_of = last_kept(partial(_Gradients, norm))
        for role in summed:
            add_up_role(gradients_of, index, role)

    for expectations in by_lines(shape, norm.covered, prepare):
        yield from expectations
    if summed and not is_one_walk:
        # Narrower than a cache line, a block of columns would fetch mostly what it does not use.
        least = 16 * prod(shape[:-1]) * (len(shape) - 1 not in norm.across)
        columns = blocks(shape, norm.across, max(least, BLOCK_ELEMENTS))
        list(in_order(add_up_columns, columns))
    for role, (mid, radius) in sums.items():
        is_exact = role == "diff_shift" and norm.trial.fill is Fill.EXACT and not case.has_relu
        yield expect_whole(norm.trial, role, Ball(mid, radius).interval(is_exact))


def _store(mids_and_radii: Array, index: Index, ball: Ball) -> None:
    pick(mids_and_radii[0], index)[...] = ball.mid
    pick(mids_and_radii[1], index)[...] = ball.radius


def expect(trial: Trial[NormCase], inputs: Inputs) -> Iterator[Expectation]:
    case, norm = trial.case, _Norm(trial, inputs)
    if case.is_backward:
        yield from _expect_backward(norm)
        return
    written = [role for role in ("mean", "variance") if role in case.tensors and role not in inputs]
    statistics = {role: np.empty((2, *norm.statistics_shape)) for role in written}
    given = "G" in case.flags

    def prepare(index: Index) -> Callable[[Index], Expectation]:
        lines = _Lines(norm, index, given)
        for role, whole in statistics.items():
            _store(whole, index, lines.statistics[role])
        return lambda part: norm.expectation("dst", part, lines.before_relu(part))

    yield from by_lines(norm.shape, () if given else norm.covered, prepare)
    for role, (mid, radius) in statistics.items():
        yield expect_whole(trial, role, Ball(mid, radius).interval())
