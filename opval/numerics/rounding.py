"""Rounding for the judge, by other methods than any engine's."""

from collections.abc import Callable

import numpy as np

from opval.numerics.blocks import PIECE_ELEMENTS, blocks
from opval.numerics.formats import F32, HIF8, Array, Format
from opval.numerics.threads import for_each

# The largest relative error of one f32 rounding.
UNIT = 2.0**-F32.precision
_EXPONENT_FIELD = np.uint64(0x7FF << 52)


def spacing(values: Array, format: Format) -> Array:
    """The distance between the two values of a float format that lie around each of `values`."""
    # The power of two at or below each magnitude: its exponent field alone.
    bits = np.asarray(values, np.float64).view(np.uint64) & _EXPONENT_FIELD
    floors = np.minimum(bits.view(np.float64), 2.0**1023)
    fraction_bits: Array | int = format.precision - 1
    if format is HIF8:  # which has fewer of them the farther it is from 1
        exponent = np.frexp(values)[1] - 1
        fraction_bits = 3 - np.searchsorted([4, 8, 16], np.abs(exponent), side="right")
    return np.asarray(np.maximum(floors * 0.5**fraction_bits, format.min_subnormal))


def rounds_up(is_odd: Array, fraction: Array, is_negative: Array, mode: str) -> Array:
    """Whether a magnitude, `fraction` of the way from one value to the next, becomes the next."""
    wanted: dict[str, Callable[[], Array | bool]] = {
        "rint": lambda: (fraction > 0.5) | ((fraction == 0.5) & is_odd),
        "round": lambda: fraction >= 0.5,
        "floor": lambda: is_negative,
        "ceil": lambda: ~is_negative,
        "trunc": lambda: False,
        "odd": lambda: ~is_odd,
    }
    return (fraction > 0) & wanted[mode]()


def round_to_multiple(values: Array, step: Array | float, mode: str) -> Array:
    if mode == "rint":
        nearest: Array = np.rint(values / step) * step
        return nearest
    fraction, whole = np.modf(np.abs(values) / step)
    whole += rounds_up(whole % 2 == 1, fraction, np.signbit(values), mode)
    rounded: Array = np.copysign(whole * step, values)
    return rounded


def round_to(values: Array, format: Format) -> Array:
    """The nearest values of `format`, as float64.

    Integers saturate, as does a float format with no code for overflow. Others give Inf for it.
    """
    if not format.is_float:
        whole = np.asarray(np.rint(values))
        return whole.clip(float(format.min), float(format.max), out=whole)
    rounded = round_to_multiple(values, spacing(values, format), format.nearest)
    if not format.has_nan:
        return np.clip(rounded, format.min, format.max)
    return np.where(np.abs(rounded) > format.max, np.copysign(np.inf, values), rounded)


def round_quickly(values: Array, format: Format) -> Array:
    """Like `round_to`, but a float goes by way of f32 and keeps f32's exponent range."""
    if not format.is_float or format is HIF8:
        return round_to(values, format)
    single = values.astype(np.float32)
    if dropped := F32.precision - format.precision:
        is_nan = np.isnan(single)
        bits = single.view(np.uint32)
        bits += ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)
        bits &= 2**32 - (1 << dropped)
        single[is_nan] = np.nan  # the carry can turn a NaN's payload into a zero
    return single


def shortened(values: Array, precision: int) -> Array:
    """As f32, with the bits after the first `precision` cleared."""
    bits = values.astype(np.float32).view(np.uint32)
    bits &= 2**32 - 2 ** (F32.precision - precision)
    return bits.view(np.float32)


def fit(values: Array, format: Format) -> Array:
    """Drawn data as `format` holds it. In the small floats, only Inf and NaN stay non-finite."""
    if values.dtype == format.dtype and format.is_native:
        return values
    if values.size > PIECE_ELEMENTS:
        held, pieces = np.empty(values.shape, format.dtype), blocks(values.shape, (), 2**18)
        for_each(lambda index: np.copyto(held[index], fit(values[index], format)), pieces)
        return held
    if not format.is_float or (format.is_native and format.bits >= 16):
        return values.astype(format.dtype)
    values = values.astype(np.float64)
    if format.min > 0:
        values = np.abs(values)
    if not format.has_nan:
        values = np.nan_to_num(values)
    if not format.has_zero:
        values = np.copysign(np.maximum(np.abs(values), format.min_normal), values)
    kept = np.isinf(values) & format.has_inf
    rounded = round_to(np.where(kept, values, values.clip(format.min, format.max)), format)
    # HiFloat8 has no negative zero.
    return (rounded + 0.0 if format is HIF8 else rounded).astype(format.dtype)
