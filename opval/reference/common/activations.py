"""Activations that a kernel quantises, block by block, before it multiplies them."""

from math import gcd

import numpy as np

from opval.numerics.arithmetic import Quantisation
from opval.numerics.formats import F32, Array, Format
from opval.numerics.rounding import UNIT, fit, round_to, shortened
from opval.reference.common.ball import NORM_COEFFICIENT, Ball

# A scale and a quotient come from a few f32 steps, such as a reciprocal.
_NEARBY = (1 - 4 * UNIT, 1 + 4 * UNIT)
# Kernels sum activations for the offsets in runs of up to this many.
_SUMMED = 32


def _peaks(values: Array, block: int) -> Array:
    """For each element, the largest magnitude in its block."""
    depth = values.shape[1]
    block = min(block or depth, depth)
    peaks = np.maximum.reduceat(np.abs(values), np.arange(0, depth, block), axis=1)
    return np.repeat(peaks, block, 1)[:, :depth]


def _codes(values: Array, way: Quantisation) -> tuple[list[Array], list[Array]]:
    """The least and greatest quantised values, and the least and greatest stored scales.

    Kernels divide by the scale before or after they round it, and round ties either way.
    """
    most, exact = way.format.max, _peaks(values, way.block) / way.format.max
    scales = [round_to(exact * near, way.scale) for near in _NEARBY]
    quotients = [np.nan_to_num(values / scale) for scale in (exact, *scales)]
    candidates = np.clip([each * near for each in quotients for near in _NEARBY], -most, most)
    return [round_to(end, way.format) for end in (candidates.min(0), candidates.max(0))], scales


def quantised(values: Array, way: Quantisation) -> Ball:
    """What the codes times their scale may be."""
    codes, scales = _codes(values, way)
    products = np.array([code * scale for code in codes for scale in scales])
    low, high = products.min(0), products.max(0)
    # The reciprocal of a subnormal scale overflows, and any code may come of that.
    lost = np.where(scales[1] < F32.min_normal, 2 * way.format.max * scales[1], 0)
    mid, radius = (low + high) / 2, (high - low) / 2 + lost
    # An integer has no NaN or Inf, and a scale that overflows may meet a code of 0.
    is_unsure = ~np.isfinite(mid)
    return Ball(np.where(is_unsure, 0, mid), np.where(is_unsure, np.inf, radius))


def with_exact_scales(values: Array, format: Format, way: Quantisation) -> Array:
    """Like `values`, but with no scale to round and no tie, so that all kernels find one code."""
    most, peaks = way.format.max, _peaks(values, way.block)
    bits = max(1, min(way.scale.precision, format.precision - way.format.precision))
    scales = shortened(peaks / most, bits).astype(np.float64)
    values = fit(values / peaks * (most * scales), format).astype(np.float64)
    (low, high), _ = _codes(values, way)
    return np.where(low == high, values, low * scales)


def offset_error(values: Array, held: Ball, way: Quantisation, offsets: Array) -> Array | float:
    """Where `offsets`, K x N, meet rounded sums of blocks and not the quantised values."""
    if way.sums is None:
        return 0.0
    size = gcd(way.block, values.shape[1], _SUMMED)
    before, after, doubt = (
        each.reshape(len(values), -1, size).sum(2) for each in (values, held.mid, held.radii)
    )
    # The sum may have the scale that is not yet rounded.
    rounding = 2.0**-way.sums.precision + 2.0**-way.scale.precision
    errors = np.abs(before - after) + doubt + rounding * np.abs(before) + way.sums.min_subnormal
    errors[np.abs(before) + errors > way.sums.max] = np.inf
    largest = np.abs(offsets).reshape(-1, size, offsets.shape[1]).max(1)
    likely = NORM_COEFFICIENT * np.sqrt(np.square(errors) @ np.square(largest))
    return np.asarray(np.minimum(errors @ largest, likely))
