"""The right result of converting between two formats, with one rounding."""

import numpy as np

from opval.numerics.formats import BOOL, F32, F64, HIF8, S32, Array, Format
from opval.numerics.masks import every
from opval.numerics.rounding import round_to_multiple, rounds_up, spacing


def converted(values: Array, source: Format, target: Format, mode: str, saturate: bool) -> Array:
    """In `target.dtype`. NaN gives 0 where the target has none."""
    if BOOL in (source, target):
        values, source = (values != 0).astype(np.uint8), BOOL
    if target.is_float:
        return _to_float(_as_double(values, source, target, mode), target, mode, saturate)
    if source.is_float:
        return _from_float(values.astype(np.float64), target, mode, saturate)
    whole = values.astype(np.int64 if source.min < 0 else np.uint64)
    if saturate:
        whole = whole.clip(int(max(source.min, target.min)), int(min(source.max, target.max)))
    return whole.astype(target.dtype)  # which keeps the low bits


def by_way_of_f32(
    values: Array, source: Format, target: Format, mode: str = "rint", saturate: bool = True
) -> list[Array]:
    """The results of an engine that holds s32 values in f32, and may saturate them there."""
    single = converted(values, source, F32, "rint", saturate=False)
    steps = [single, np.minimum(single, 2**31 - 128)] if target is S32 else [single]
    return [converted(step, F32, target, mode, saturate) for step in steps]


def _as_double(values: Array, source: Format, target: Format, mode: str) -> Array:
    """A 64-bit integer is cut to 53 bits first: to odd, unless that is the only rounding."""
    if source.is_float or source.bits < 64:
        return values.astype(np.float64)
    is_negative, magnitude = values < 0, np.abs(values).view(np.uint64)
    excess = np.searchsorted(1 << np.arange(53, 64, dtype=np.uint64), magnitude, side="right")
    step = 1 << excess.astype(np.uint64)
    whole, rest = np.divmod(magnitude, step)
    whole += rounds_up(whole % 2 == 1, rest / step, is_negative, mode if target is F64 else "odd")
    result: Array = np.where(is_negative, -1.0, 1.0) * whole * step
    return result


def _to_float(values: Array, target: Format, mode: str, saturate: bool) -> Array:
    rounded = round_to_multiple(values, spacing(values, target), mode)
    if not every(np.abs(rounded) <= target.max):
        rounded = np.where(np.isinf(values), values, rounded)
        # IEEE 754, 7.4: a finite value that is rounded toward zero stops at the largest one.
        inward = {"floor": values > 0, "ceil": values < 0}.get(mode, mode in ("trunc", "odd"))
        stops = saturate | (not target.has_nan) | (inward & np.isfinite(values))
        limit = np.where(stops, target.max, np.inf if target.has_inf else np.nan)
        rounded = np.where(np.abs(rounded) > target.max, np.copysign(limit, values), rounded)
    if not target.has_nan:
        rounded = np.nan_to_num(rounded)
    return (rounded + 0.0 if target is HIF8 else rounded).astype(target.dtype)


def _from_float(values: Array, target: Format, mode: str, saturate: bool) -> Array:
    whole = round_to_multiple(np.where(np.isfinite(values), values, 0), 1.0, mode)
    bits = np.fmod(np.abs(whole), 2.0**64).astype(np.uint64)
    result = np.where(whole < 0, -bits, bits).astype(target.dtype)
    # The largest 64-bit integers are no floats, but the numbers after them are.
    result[(values == np.inf) | (saturate & (whole >= float(target.max + 1)))] = target.max
    result[(values == -np.inf) | (saturate & (whole < float(target.min)))] = target.min
    return result
