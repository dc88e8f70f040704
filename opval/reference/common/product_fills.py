"""Data for the two factors of a sum of products."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import log2, sqrt

import numpy as np

from opval.numerics.blocks import blocks
from opval.numerics.draw import Draw, extremes, tiny_values
from opval.numerics.formats import F32, Array
from opval.numerics.layout import Shape
from opval.numerics.rounding import fit, shortened
from opval.numerics.threads import for_each
from opval.ops.common.products import ProductCase
from opval.ops.common.twins import NON_FACTOR_KEYS
from opval.reference.common.cache import LruCache, trial_key
from opval.reference.common.fills import (
    MOST_SPECIALS,
    draw_attributes,
    draw_zero_points,
    drawn_scales,
    fixed_gain,
    wanted_magnitude,
)
from opval.reference.common.quantities import per_element
from opval.reference.common.trial import Trial
from opval.results import Fill

_SMALL_RMS = 2.2
_UPDATE_ELEMENTS = 2**18
# One factor is raised and the other lowered by this, so both leave f16's range in every case.
_OPPOSITE_GAIN = 2.0**50
_FACTORS: LruCache[tuple[dict[str, Array], float]] = LruCache(32 * 2**20)


@dataclass(frozen=True)
class Axes:
    """How a factor is summed: `view` is its shape as (before, summed axis, after)."""

    view: Shape
    outer: int  # an axis of the tensor that is not summed over, such as rows or output channels


class _Factor:
    """One factor's values, relative to its zero point."""

    def __init__(self, trial: Trial[ProductCase], role: str, axes: Axes, zero: Array | int) -> None:
        self.draw, self.axes, self.zero = trial.draw(role), axes, zero
        self.format = format = self.draw.format
        self.step, self.low, self.high = 1, format.min, format.max
        if role == "wei" and trial.case.is_integral:
            self.step, limit = trial.arithmetic.weight_step, trial.arithmetic.weight_limit
            self.low, self.high = max(self.low, -limit), min(self.high, limit)
            self.high -= self.high % self.step
        # How far it can go to both sides of its zero point.
        least, most = (zero, zero) if isinstance(zero, int) else (zero.min(), zero.max())
        self.reach = min(self.high - most, least - self.low)
        if format.bits <= 8 and max(-least, most) < 2**14:  # large weights take half the memory
            self.draw.integer_type = np.int16
        if trial.fill is Fill.EXACT:
            self.values = self.draw.small(signed=self.reach >= 3)
            if self.step > 1:
                self.values *= self.step
            self.rms = _SMALL_RMS * self.step
        elif format.is_float:
            self.values, self.rms = self.draw.reals(), 1.0
        elif trial.fill is Fill.RANDOM:
            self.values = self.draw.integers(self.low, self.high)
            self.values -= zero
            self.rms = (self.high - self.low) / 3
        else:
            ends = [self.low, self.high, self.low + self.step, self.high - self.step, 0, self.step]
            self.values, self.rms = self.draw.choice(ends), (self.high - self.low) / 2
            self.values -= zero

    def update(self, change: Callable[[Array], None]) -> None:
        """Has `change` alter the values in place, in blocks of (before, summed axis, after)."""
        summed = self.values.reshape(self.axes.view)
        for_each(lambda index: change(summed[index]), blocks(summed.shape, [1], _UPDATE_ELEMENTS))

    def stored(self) -> Array:
        values = self.values
        if not self.format.is_float:
            values += self.zero
            np.clip(values, int(self.low), int(self.high), out=values)
            values &= -self.step
        values = fit(values, self.format)
        values.flags.writeable = False  # other cases get the same array
        return values


def draw_products(
    trial: Trial[ProductCase], src_axes: Axes, wei_axes: Axes, taps: int = 1
) -> dict[str, Array]:
    """Every input of a case that sums over the factors' summed axis, `taps` times over."""
    case = trial.case
    first, second, _ = case.product_roles
    if not (case.tensors[first].size and case.tensors[second].size):
        return {role: trial.draw(role).small() for role in (first, second)} | draw_attributes(
            trial, 1
        )
    size = sum(case.tensors[role].size * 4 for role in (first, second))
    make = partial(_draw_factors, trial, src_axes, wei_axes, taps)
    factors, magnitude = _FACTORS.get(trial_key(trial, NON_FACTOR_KEYS), size, make)
    return factors | draw_attributes(trial, magnitude)


def _draw_factors(
    trial: Trial[ProductCase], src_axes: Axes, wei_axes: Axes, taps: int
) -> tuple[dict[str, Array], float]:
    """With the typical magnitude of their sums."""
    case = trial.case
    first, second, _ = case.product_roles
    drawn = draw_zero_points(trial)
    zeros = {role: per_element(case, drawn, role) for role in drawn}
    src = _Factor(trial, first, src_axes, zeros.get("src_zero", 0))
    wei = _Factor(trial, second, wei_axes, zeros.get("wei_zero", 0))
    terms = src_axes.view[1] * taps
    magnitude = src.rms * wei.rms * terms**0.5
    dst = case.result_format
    if trial.fill is Fill.EXACT:
        room = min(dst.max, 2**dst.precision) / max(fixed_gain(case), 1)
        if max(src.reach, wei.reach) < 3:
            magnitude = _thin_out(src, magnitude * terms**0.5, room)
        else:
            magnitude = _cancel(trial, src, wei, taps, magnitude, room)
    elif not case.is_integral:
        magnitude = _scale_floats(trial, src, wei, terms, magnitude)
    elif not drawn_scales(case):
        magnitude = _cancel(trial, src, wei, taps, magnitude, dst.max / fixed_gain(case))
    if trial.fill is Fill.RANDOM and case.lowered_precision and not case.decompresses:
        # With nothing left to round, the bound is f32's, and a still lower precision shows.
        for factor in (src, wei):
            factor.values = shortened(factor.values, case.lowered_precision)
    if trial.fill is Fill.EDGE:
        _add_specials(src, terms)
        _add_specials(wei, terms)
        if case.is_integral and dst.max >= 2**30 and not zeros:
            _add_long_sum(src, wei, terms)
    return {first: src.stored(), second: wei.stored()}, magnitude


def _cancel(
    trial: Trial[ProductCase], src: _Factor, wei: _Factor, taps: int, magnitude: float, room: float
) -> float:
    """Make most terms cancel in pairs, so that sums fit in `room`. Returns their new magnitude.

    Partners lie at random places, so a kernel that loses a run of terms rarely loses both.
    """
    wanted = room / 3
    if magnitude <= wanted:
        return magnitude
    depth = src.axes.view[1]
    free = max(1, int(depth * (wanted / magnitude) ** 2))
    if trial.fill is not Fill.EXACT:
        free = max(free, depth // 8)
    negated, copied = (wei, src) if wei.reach >= src.reach or wei.reach >= 64 else (src, wei)
    pairs = (depth - free) // 2 if negated.reach >= 3 * negated.step else 0
    order = Draw(f"{trial.seed} pairs", (depth,), src.format).generator.permutation(depth)
    first, second, rest = order[:pairs], order[pairs : 2 * pairs], order[2 * pairs :]

    def negate(summed: Array) -> None:
        reach = int(min(negated.reach, 2**16))
        half = summed.take(first, 1).clip(-reach, reach)
        if negated.step > 1:
            half &= -negated.step
        summed[:, first], summed[:, second] = half, -half

    def copy(summed: Array) -> None:
        summed[:, second] = summed.take(first, 1)

    def shrink(factor: _Factor, summed: Array) -> None:
        ratio = max((wanted / magnitude) ** 0.5, factor.step / factor.rms)
        summed[:, rest] = np.rint(summed.take(rest, 1) * (ratio / factor.step)) * factor.step

    if pairs:
        negated.update(negate)
        copied.update(copy)
    magnitude *= sqrt(len(rest) / depth)
    if trial.fill is Fill.EXACT or magnitude <= wanted:
        return magnitude
    for factor in (src, wei):
        factor.update(partial(shrink, factor))
    return wanted


def _thin_out(src: _Factor, magnitude: float, room: float) -> float:
    """Unsigned terms cannot cancel, so zero some of `src`, at other places in each of its rows."""
    share = min(1, room / 2 / magnitude)
    if share < 1:
        src.values *= src.draw.generator.random(src.values.shape, np.float32) < share
    return magnitude * share


def _scale_floats(
    trial: Trial[ProductCase], src: _Factor, wei: _Factor, terms: int, magnitude: float
) -> float:
    """Bring float sums to a telling magnitude, then spread rows over the exponent range."""
    case = trial.case
    floats = [factor for factor in (src, wei) if factor.format.is_float]
    # Weights this short keep a row's sum finite even if the row holds the largest value.
    gains = {src: 1.0, wei: 2.0 ** -round(log2(terms) / 2 + 2) if wei in floats else 1.0}
    wanted = 1.0 if drawn_scales(case) else wanted_magnitude(case) / fixed_gain(case)
    gains[floats[0]] *= 2.0 ** min(round(log2(wanted / (magnitude * gains[wei]))), 10)
    for factor in floats:  # a narrow format must hold its spread
        gains[factor] = min(max(gains[factor], 8 * factor.format.min_normal), factor.format.max / 8)
    magnitude *= gains[src] * gains[wei]
    all_wide = all(format.is_wide for format in case.dtype)
    if trial.fill is Fill.RANDOM and src.format.is_wide and wei.format.is_wide:
        gains[src] *= _OPPOSITE_GAIN
        gains[wei] /= _OPPOSITE_GAIN
    for factor in floats:
        reach = 30 if all_wide else 2
        spread = factor.draw.spread(reach, 1 / 2, factor.axes.outer)
        factor.values *= gains[factor] * spread if trial.fill is Fill.RANDOM else gains[factor]
    return magnitude


def _add_specials(factor: _Factor, terms: int) -> None:
    values, draw, format = factor.values, factor.draw, factor.format
    # An extreme takes over every sum that it is in: let each factor put one in every eighth.
    lines = values.size // terms
    count = min((lines + 5) // 8, MOST_SPECIALS)
    if not format.is_float:
        draw.sprinkle(values, [factor.low, factor.high], count)
        return
    draw.sprinkle(values, tiny_values(format), min(values.size // 8, MOST_SPECIALS))
    along_outer = np.moveaxis(values, factor.axes.outer, 0)
    # Lost subnormals show only in a sum that has nothing else in it.
    if len(along_outer) >= 4:
        line = along_outer[draw.generator.integers(len(along_outer))]
    else:  # the top of an image
        line = values.reshape(factor.axes.view)[0]
        line = line[:, : line.shape[1] // 3 * (line.shape[1] >= 16)]
    line[...] = np.frexp(line)[0] * format.min_normal
    draw.sprinkle(values, extremes(format), count)


def _add_long_sum(src: _Factor, wei: _Factor, terms: int) -> None:
    """Lines of each factor near its top, if their sums then have more bits than f32 holds."""
    most = terms * src.high * wei.high
    if most <= 2**F32.precision:
        return
    for factor in (src, wei):
        lines = np.moveaxis(factor.values, factor.axes.outer, 0)
        chosen = factor.draw.generator.permutation(len(lines))[: min(4, (len(lines) + 2) // 3)]
        top = int(factor.high * min(1, sqrt(2**29 / most)))
        lines[chosen] = top - factor.draw.generator.integers(
            top // 16 + 2, size=lines[chosen].shape
        )
