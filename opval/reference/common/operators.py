"""Binary operators on intervals. Results are exact: whoever uses them allows for the rounding."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.formats import F32, Array
from opval.numerics.masks import every, select, some
from opval.reference.common.trial import Trial

_OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.fmax,
    "min": np.fmin,
    "eq": np.equal,
    "ge": np.greater_equal,
    "gt": np.greater,
    "le": np.less_equal,
    "lt": np.less,
    "ne": np.not_equal,
}
# The function that skips a NaN, the one that keeps it, and the value that loses to all.
_EXTREMES: dict[str, tuple[np.ufunc, np.ufunc, float]] = {
    "max": (np.fmax, np.maximum, -np.inf),
    "min": (np.fmin, np.minimum, np.inf),
}
_FEW = 4096


def _past_ties(total: Interval) -> Interval:
    """A fused product has 48 bits, so even float64 rounds its sum, perhaps onto a tie of f32."""
    step = np.abs(total.low)
    np.fmin(step, F32.max, out=step)
    step *= 2.0**-51
    step *= total.low < total.high
    return total.widened(step)


def _keeps_order(name: str, operand: Interval) -> bool:
    """Whether it is a scale or an offset: few single values that move both ends the same way."""
    if not operand.is_point or operand.low.size > _FEW or operand.nan_allowed is not None:
        return False
    least = 0 if name in ("mul", "div") else -np.inf
    values = operand.low.item() if operand.low.size == 1 else operand.low
    return every(np.asarray((least < values) & (values < np.inf)))


def _prelu(x: Interval, slopes: Interval, arithmetic: Arithmetic) -> Interval:
    points = [*x.ends] if x.is_point else [*x.ends, np.clip(0, x.low, x.high)]
    corners = [select(at > 0, at, at * slope) for at in points for slope in slopes.ends]
    # As max(x, 0) + slope * min(x, 0), it multiplies a slope by 0 where x is positive.
    is_unsure = ~np.isfinite(slopes.low) & (x.high >= 0)
    if "prelu" in arithmetic.drops_nan:
        is_unsure = is_unsure | np.isnan(x.low)
    return Interval.hull(corners).unconstrained(is_unsure).unconstrained(x.nan_allowed)


def extreme(trial: Trial[Any], name: str, reduce_by: Callable[[np.ufunc], Array]) -> Interval:
    """The `max` or `min` of parts of src, given what reduces each part by a function."""
    skipping, keeping, start = _EXTREMES[name]
    has_nan = np.isnan(leaders := reduce_by(keeping))
    if some(has_nan):
        leaders = skipping(reduce_by(skipping), start)
    result = trial.load({"src": leaders}, "src", (slice(None),) * leaders.ndim)
    if trial.arithmetic.extremes_start_finite:
        result = result.unconstrained(leaders == start)
    if f"{name} of many" in trial.arithmetic.drops_nan:
        return result.unconstrained(has_nan)
    return result.or_nan(has_nan)


def operate(name: str, left: Interval, right: Interval, arithmetic: Arithmetic) -> Interval:
    if name == "prelu":
        return _prelu(left, right, arithmetic)
    if name in ("add", "sub", "mul", "div") and _keeps_order(name, right):
        ends = [_OPERATORS[name](end, right.low) for end in left.ends]
        result = Interval(ends[0], ends[-1], left.nan_allowed)
        return _past_ties(result) if name in ("add", "sub") and not result.is_point else result
    corners = [_OPERATORS[name](a, b) for a in left.ends for b in right.ends]
    if name in ("eq", "ne") and len(corners) > 1:
        overlap = (left.low <= right.high) & (right.low <= left.high)
        corners.append(overlap if name == "eq" else ~overlap)
    result = Interval.hull([corner.astype(np.float64, copy=False) for corner in corners])
    if name in ("add", "sub") and not result.is_point:
        result = _past_ties(result)
    if name in ("mul", "div") and not result.is_point:
        # 0 * Inf or 0 / 0 lies between the corners.
        result = result.or_nan(np.isneginf(result.low) & np.isposinf(result.high))
        # And so do numbers, where the corners are NaN only because both ends are infinite.
        if (is_nan := np.isnan(result.low)).any():
            is_any = np.isneginf(left.low) & np.isposinf(left.high)
            result = result.unconstrained(is_nan & is_any & ~np.isnan(right.low))
    if name in arithmetic.drops_nan:
        result = result.unconstrained(np.isnan(left.low) | np.isnan(right.low))
    elif name in ("max", "min"):
        # IEEE 754 defines both a maximum that keeps a NaN and one that prefers the number.
        result = result.or_nan(np.isnan(left.low) | np.isnan(right.low))
    return result.unconstrained(left.nan_allowed).unconstrained(right.nan_allowed)
