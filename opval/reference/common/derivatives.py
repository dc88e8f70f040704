"""The gradients of element-wise functions."""

from collections.abc import Callable

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.formats import F32, Array
from opval.numerics.masks import select, some
from opval.numerics.rounding import UNIT
from opval.ops.common.functions import Function
from opval.reference.common.ball import Ball
from opval.reference.common.declared_errors import gelu_logit, logistic, slope_error, softplus
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.normal import normal_cdf

_UNITS = 3 * LIBM_UNITS
# Beyond this, a cube overflows in the usual formulas, and meets a factor of 0.
_CUBE_OVERFLOW = 1e12


def _gelu_tanh(x: Array) -> Array:
    gate = logistic(gelu_logit(x))
    return np.asarray(gate + gate * (1 - gate) * np.sqrt(8 / np.pi) * x * (1 + 0.134145 * x * x))


def _mish(x: Array) -> Array:
    gate = np.tanh(softplus(x))
    return np.asarray(gate + x * (1 - gate * gate) * logistic(x))


def _swish(x: Array) -> Array:
    return np.asarray(logistic(x) * (1 + x * logistic(-x)))


def _bounded_slope(function: Function, x: Array) -> Ball:
    """For smooth functions whose slope stays near or below 1, and cancels on the way to 0."""
    name = function.name
    x = function.alpha * x if name in ("swish", "soft_relu") else x
    slopes: dict[str, Callable[[Array], Array]] = {
        "tanh": lambda x: 1 - np.tanh(x) ** 2,
        "logistic": lambda x: logistic(x) * logistic(-x),
        "soft_relu": logistic,
        "gelu_erf": lambda x: normal_cdf(x) + x * np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
        "gelu_tanh": _gelu_tanh,
        "mish": _mish,
        "swish": _swish,
    }
    slope = slopes[name](x)
    if name in ("tanh", "logistic", "soft_relu"):
        return Ball(slope, UNIT * _UNITS + 0 * slope)
    # x * (1 - gate) carries the gate's rounding until the gate is exactly 1.
    size = np.abs(x)
    reach = 30 * (size < 6) if name == "gelu_tanh" else np.fmin(size, 17)
    radius = UNIT * _UNITS + reach * (4 * UNIT * (name != "gelu_erf"))
    if some(is_huge := size > _CUBE_OVERFLOW):
        return Ball(np.where(is_huge, 0, slope), np.where(is_huge, np.inf, radius))
    return Ball(slope, radius)


def _slope(function: Function, x: Array, use_dst: bool) -> Ball:
    """`x` is the function's result if `use_dst`, and else its argument."""
    alpha, beta, at = function.alpha, function.beta, Ball(x)
    match function.name:
        case "relu":
            return Ball(select(x > 0, np.ones(1), np.full(1, float(alpha))))
        case "abs":
            return Ball(np.sign(x))
        case "linear":
            return Ball(np.full_like(x, alpha))
        case "square":
            return Ball(2 * x).rounded()
        case "clip" | "clip_v2":
            is_below = x <= beta if function.name == "clip" else x < beta
            return Ball(((alpha < x) & is_below) * 1.0)
        case "hardsigmoid" | "hardswish":
            # In x / 3 + 0.5, alpha is not rounded to f32.
            at = at.rounded()
            line = at * alpha + beta
            inner = (
                Ball(np.array(alpha)) if function.name == "hardsigmoid" else at * (2 * alpha) + beta
            )
            is_inside = (line.mid > 0) & (line.mid < 1)
            outer = (line.mid >= 1) * float(function.name == "hardswish")
            # At a corner, or within a rounding of one, either side's slope is right.
            is_corner = ~(np.abs(np.abs(line.mid - 0.5) - 0.5) > line.radius)
            radius = np.where(is_corner, np.inf, np.where(is_inside, inner.radius, 0))
            return Ball(np.where(is_inside, inner.mid, outer), radius)
        case "elu":
            below = at + alpha if use_dst else Ball(np.minimum(x, 0)).exp() * alpha
            return Ball(np.where(x > 0, 1, below.mid), np.where(x > 0, 0, below.radius))
        case "exp":
            return at if use_dst else at.exp()
        case "log":
            return Ball(1 / x).rounded()
        case "sqrt":
            return Ball(0.5 / (x if use_dst else np.sqrt(x))).rounded(2)
        case "pow":
            if beta == 0:
                return Ball(np.zeros_like(x))
            # The power may be taken first and divided by x, which has no answer at 0.
            power = Ball(x**beta).rounded(2 * LIBM_UNITS, headroom=max(1, abs(alpha * beta)))
            slope = Ball(x ** (beta - 1), power.radius / np.abs(x)).rounded(3)
            is_unsure = (x == 0) | np.isinf(x)
            return Ball(
                np.where(is_unsure, 0, slope.mid), slope.radius + np.where(is_unsure, np.inf, 0)
            ) * (alpha * beta)
        case "tanh" if use_dst:
            return Ball(np.array(1.0)) - at * at
        case "logistic" if use_dst:
            return at * (Ball(np.array(1.0)) - at)
    return _bounded_slope(function, x)


def _first_factor(function: Function) -> float:
    """Where the slope is a product, the gradient may meet this factor first, and overflow."""
    alpha = abs(function.alpha)
    factors = {"square": 2, "tanh": 2, "elu": alpha, "pow": alpha * abs(function.beta)}
    return factor if (factor := factors.get(function.name, 0)) > 1 else 0


def gradient(
    function: Function, x: Interval, incoming: Ball, use_dst: bool, arithmetic: Arithmetic
) -> Interval:
    name = f"{function.name} backward"
    ends: list[Array] = []
    nan_allowed = np.zeros(x.low.shape, bool)
    for end in x.ends:  # two only where a subnormal may be flushed
        slope = _slope(function, end, use_dst)
        if np.any(declared := slope_error(arithmetic, function, end, slope.mid, use_dst)):
            slope = slope.widened(declared)
        # A slope of 0 selects 0, or multiplies an infinite gradient.
        is_unsure = (slope.mid == 0) & ~np.isfinite(incoming.mid)
        if isinstance(slope.radius, float) and not np.any(incoming.radius):
            result = Interval.point(slope.mid * incoming.mid)
        else:
            result = (slope * incoming).interval()
            is_unsure |= ~np.isfinite(incoming.mid) & ~(np.abs(slope.mid) > slope.radius)
        if factor := _first_factor(function):
            is_unsure |= np.isfinite(incoming.mid) & (np.abs(incoming.mid) > F32.max / factor)
        result = result.unconstrained(is_unsure)
        ends += result.ends
        nan_allowed |= False if result.nan_allowed is None else result.nan_allowed
    # A test on a NaN fails, so a piecewise slope takes whichever branch comes last.
    is_piecewise = function.name in ("relu", "abs", "clip", "clip_v2", "elu", "linear", "pow")
    result = Interval.hull(ends).or_nan(nan_allowed)
    return (
        result.unconstrained(np.isnan(x.low))
        if is_piecewise or arithmetic.drops_nan & {name, function.name}
        else result
    )
