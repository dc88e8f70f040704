from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import gcd, prod

import numpy as np

from opval.judge.interval import Interval, Shares
from opval.numerics.blocks import BLOCK_ELEMENTS, Index, blocks
from opval.numerics.formats import S32, Array
from opval.numerics.threads import in_order
from opval.ops.common.windows import Window
from opval.ops.pool import Pool
from opval.reference.common.ball import NORM_COEFFICIENT, Ball, average, distinct_values, sum_by
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_summed, is_byte
from opval.reference.common.lines import add_hard_extremes, add_same_sign_lines, some_lines
from opval.reference.common.operators import extreme
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.reference.common.windows import (
    Strip,
    gather,
    pooled,
    strip_of,
    tap_axes,
    taps_inside,
    unpooled,
)
from opval.results import Fill

_PADDING, _PIXEL = -(2**63), 2**32 - 1
_STRIP_PIXELS = 2**19


def draw(trial: Trial[Pool]) -> dict[str, Array]:
    case, taps = trial.case, trial.case.window.taps
    plane = range(2, len(case.shape))
    if not case.is_backward:
        src = draw_summed(trial, "src", taps, distinct=case.alg == "max")
        if case.alg == "max":
            add_hard_extremes(trial, src, plane, "max")
        else:
            add_same_sign_lines(trial, src, plane, case.result_format.max)
            if trial.fill is Fill.EXACT and not case.result_format.is_float:
                # Or the averages of large windows would all round to one number.
                offsets = np.resize([0, 3, 1, 4, 2], case.shape[:2]).astype(src.dtype)
                src += np.expand_dims(offsets, tuple(plane))
        return {"src": src} | draw_attributes(trial, magnitude=2 if case.dtype[0].is_float else 32)
    gradient = draw_summed(trial, "diff_dst", taps)
    if case.alg != "max":
        return {"diff_dst": gradient}
    source = trial.draw("src")
    src = source.reals() * source.spread(8, share=1)
    add_hard_extremes(trial, src, plane, "max", is_finite=True)
    if trial.fill is Fill.EXACT:
        # Planes full of equal maxima. With one sign, gradients that are given twice cannot cancel.
        for line in some_lines(trial, src, plane, 4)[1:] or [src.reshape(-1)[: src.size // 2]]:
            np.sign(line, out=line)
        np.abs(gradient, out=gradient)
    return {"src": src, "diff_dst": gradient}


def _forward(trial: Trial[Pool], window: Window, src: Array, divisors: Array) -> Interval:
    case = trial.case
    if case.alg == "max":
        values = src.astype(np.float64 if case.dtype[0] is S32 else np.float32, copy=False)
        return extreme(trial, "max", lambda choose: pooled(window, values, choose, -np.inf))
    terms = Ball.load(trial, {"src": src}, "src")
    total = sum_by(partial(pooled, window), terms, window.taps, distinct_values(trial, "src"))
    if declared := trial.arithmetic.accuracy.get("mean"):
        mean = total / divisors
        return mean.widened(declared.relative * mean.size + declared.absolute).interval()
    return average(total, divisors, is_whole=is_byte(case.dtype[0]) and window.taps <= 2**16)


def _overlap(window: Window) -> int:
    """The most windows that one pixel lies in."""
    steps = zip(window.kernel, window.stride, window.dilation, window.places, strict=True)
    return prod(min(places, -(-k // (s // gcd(s, d)))) for k, s, d, places in steps)


def _staging_error(trial: Trial[Pool], terms: Ball, add: Callable[[Array], Array]) -> Array | float:
    """If each addition but the last, which the epilogue rounds, is rounded to diff_src's type."""
    if not trial.arithmetic.stages_in_output:
        return 0.0
    steps = np.maximum(add(np.ones_like(terms.mid)) - 1, 0)
    likely = NORM_COEFFICIENT * np.sqrt(steps * add(terms.mid**2)) + steps * np.abs(add(terms.mid))
    worst = steps * add(terms.size)
    return np.asarray(np.fmin(likely, worst) / 2 ** trial.case.tensors["diff_src"].format.precision)


def _average_backward(
    trial: Trial[Pool], window: Window, gradient: Ball, divisors: Array
) -> Interval:
    terms, add = gradient / np.maximum(divisors, 1), partial(unpooled, window)
    overlap = _overlap(trial.case.window)
    # The gradients may be added up before they are divided, and overflow on the way.
    radius = terms.rounded(overlap, overlap * window.taps if overlap > 1 else 1).radii
    return Ball(add(terms.mid), add(radius) + _staging_error(trial, terms, add)).interval()


class _Winners:
    """The pixels that hold each window's maximum, as flat indices into a block of src."""

    def __init__(self, window: Window, src: Array) -> None:
        # A key orders by value, and then by pixel. Padding's is the lowest, and names no pixel.
        bits = (src.astype(np.float32) + 0.0).view(np.int32)
        keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32
        keys |= np.arange(1, src.size + 1).reshape(src.shape)
        last = pooled(window, keys, np.maximum, _PADDING)
        first = pooled(window, keys ^ _PIXEL, np.maximum, _PADDING | _PIXEL) ^ _PIXEL
        self.first, self.is_tied, self._shape = first & _PIXEL, first != last, src.shape
        rank = len(window.kernel)
        seen = np.moveaxis(gather(window, keys, _PADDING), tap_axes(window), range(-rank, 0))
        seen = seen[self.is_tied].reshape(-1, window.taps)
        is_top = seen >> 32 == last[self.is_tied][:, None] >> 32
        # One entry for each of the equal maxima of each window that has several.
        self.tied, self.tied_window = seen[is_top] & _PIXEL, np.nonzero(is_top)[0]

    def add(self, pixels: Array, values: Array) -> Array:
        sums = np.bincount(pixels.ravel(), values.ravel(), prod(self._shape) + 1)
        return sums[1:].reshape(self._shape).astype(np.float64, copy=False)


def _max_backward(trial: Trial[Pool], gradient: Ball, winners: _Winners) -> tuple[Interval, Array]:
    """With the result if each gradient goes to the first of equal maxima."""
    to_first, to_tied = partial(winners.add, winners.first), partial(winners.add, winners.tied)
    if trial.fill is not Fill.EXACT:  # whose small integers add up exactly
        gradient = gradient.rounded(_overlap(trial.case.window))
    if not winners.tied.size:
        total = to_first(gradient.mid)
        radius = to_first(gradient.radii) + _staging_error(trial, gradient, to_first)
        return Ball(total, radius).interval(), total
    sure = gradient.moved(lambda values: np.where(winners.is_tied, 0, values))
    shared = gradient.moved(lambda values: values[winners.is_tied][winners.tied_window])
    # Each of equal maxima may get anything from none of the gradient to all of it.
    total = to_first(sure.mid) + to_tied(np.where(np.isfinite(shared.mid), shared.mid / 2, 0))
    radius = to_first(sure.radii) + to_tied(shared.size / 2 + shared.radius)
    radius += _staging_error(trial, sure, to_first) + _staging_error(trial, shared, to_tied)
    return Ball(total, radius).interval(), to_first(gradient.mid)


def expect(trial: Trial[Pool], inputs: Inputs) -> Iterator[Expectation]:
    case, window = trial.case, trial.case.window
    if case.relaxed and case.is_backward:
        trial = replace(trial, arithmetic=replace(trial.arithmetic, stages_in_output=True))
    role = "diff_src" if case.is_backward else "dst"
    shape = case.tensors[role].shape
    plane = tuple(range(2, len(shape)))
    # The total of the gradients that equal maxima share is checked for each whole plane.
    has_totals = case.alg == "max" and case.is_backward and trial.fill is Fill.EXACT
    pixels = max(prod(window.padded), prod(window.places))
    height = shape[2] if has_totals else max(1, shape[2] * _STRIP_PIXELS // pixels)

    def of_block(rows: slice, strip: Strip, inside: Array, planes: Index) -> Expectation:
        part, pixel_rows, place_rows = strip
        index = (*planes, rows, *(slice(0, size) for size in shape[3:]))
        divisors = inside if case.alg == "avg_np" else np.array(window.taps)
        finish = Epilogue(trial, inputs, index, role).finish
        if not case.is_backward:
            value = _forward(trial, part, inputs["src"][*planes, pixel_rows], divisors)
            # No standard says what a window that holds only padding gives.
            return (
                role,
                index,
                finish(value if case.alg == "avg_p" else value.unconstrained(inside == 0)),
            )
        gradient = Ball.load(
            trial, {"diff_dst": inputs["diff_dst"][*planes, place_rows]}, "diff_dst"
        )
        wanted = np.s_[:, :, rows.start - pixel_rows.start : rows.stop - pixel_rows.start]
        if case.alg != "max":
            return (
                role,
                index,
                finish(_average_backward(trial, part, gradient, divisors).at(wanted)),
            )
        winners = _Winners(part, inputs["src"][*planes, pixel_rows])
        value, usual = _max_backward(trial, gradient, winners)
        value = finish(value.at(wanted))
        if has_totals and not trial.arithmetic.stages_in_output:
            value = Shares(value.low, value.high, value.nan_allowed, usual=usual, axes=plane)
        return role, index, value

    for top in range(0, shape[2], height):
        rows = slice(top, min(top + height, shape[2]))
        strip = strip_of(window, rows, of_image=case.is_backward)
        work = partial(of_block, rows, strip, taps_inside(strip.window))
        yield from in_order(work, blocks(shape[:2], elements=BLOCK_ELEMENTS // pixels))
