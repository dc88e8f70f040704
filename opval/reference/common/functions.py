"""Element-wise functions on intervals, with the error that a good f32 math library has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.formats import F32, Array
from opval.numerics.masks import select, some
from opval.numerics.rounding import UNIT
from opval.ops.common.functions import Function
from opval.reference.common.declared_errors import (
    gelu_logit,
    logistic,
    own_error,
    softplus,
    value_error,
)
from opval.reference.common.normal import normal_cdf
from opval.reference.common.operators import operate

# Roundings that one exp, log or tanh may cost: 4 ULP, as vector math libraries promise.
LIBM_UNITS = 8
_COMPOSED_UNITS = 3 * LIBM_UNITS
_MADE_OF_OPERATORS = ("linear", "hardsigmoid", "hardswish")


@dataclass(frozen=True)
class Curve:
    value: Callable[[Array], Array]
    units: float = 0  # relative error, in f32 roundings
    # Absolute error that the usual formula has, where it cancels or underflows.
    slack: Callable[[Array], Array | float] = lambda x: 0.0
    turn: float | None = None  # where it changes direction
    is_gated: bool = False  # x * gate(x), so that Inf * 0 may come out as NaN


def _relu(x: Array, slope: float) -> Array:
    return np.asarray(select(x < 0, slope * x, x) if slope else np.maximum(x, 0))


def _gated(
    gate: Callable[[Array], Array], slack: Callable[[Array], Array], turn: float | None
) -> Curve:
    def value(x: Array) -> Array:
        opening = gate(x)
        return np.where(opening == 0, 0.0, x * opening)

    return Curve(value, _COMPOSED_UNITS, slack, turn, is_gated=True)


def _gelu(gate: Callable[[Array], Array], turn: float) -> Curve:
    # 1 + erf(x) cancels for negative x, until it is exactly 0.
    return _gated(gate, lambda x: LIBM_UNITS / 2 * UNIT * np.clip(-x, 0, 6), turn)


def _gate_underflow(x: Array) -> Array:
    return F32.min_normal * np.minimum(np.abs(x), 1e3)


def _swish(alpha: float) -> Curve:
    def slack(x: Array) -> Array:
        # exp magnifies the rounding of alpha * x.
        exponent = np.clip(alpha * x, -200, 0)
        rounding = UNIT * exponent**2 * logistic(exponent) / abs(alpha or 1)
        return rounding + _gate_underflow(x)

    return _gated(lambda x: logistic(alpha * x), slack, -1.27846454276 / alpha if alpha else None)


def _curve(function: Function) -> Curve:
    alpha, beta = function.alpha, function.beta
    match function.name:
        case "relu" if alpha >= 0:
            return Curve(lambda x: _relu(x, alpha), is_gated=True)
        case "relu":
            return Curve(lambda x: _relu(x, alpha), turn=0, is_gated=True)
        case "clip" | "clip_v2":
            return Curve(lambda x: np.clip(x, alpha, beta))
        case "elu":
            return Curve(
                lambda x: select(x > 0, x, alpha * np.expm1(x)),
                units=2,
                slack=lambda x: LIBM_UNITS * UNIT * abs(alpha) * (x <= 0),
                turn=0,
            )
        case "swish":
            return _swish(alpha)
        case "pow":
            # As 1 / x^-beta, a negative power overflows before it is done with its subnormals.
            slack = F32.min_normal * (beta < 0)
            return Curve(lambda x: np.power(x, beta), 2 * LIBM_UNITS, lambda x: slack, turn=0)
    return _FIXED_CURVES[function.name]


_FIXED_CURVES = {
    "abs": Curve(np.abs, turn=0),
    "round": Curve(np.rint),
    "sqrt": Curve(np.sqrt),
    "square": Curve(np.square, turn=0),
    "exp": Curve(np.exp, LIBM_UNITS),
    "log": Curve(np.log, LIBM_UNITS),
    "tanh": Curve(np.tanh, LIBM_UNITS),
    # exp(-x) overflows before the result is done with its subnormals.
    "logistic": Curve(logistic, LIBM_UNITS + 3, lambda x: F32.min_normal),
    # 1 + exp(x) rounds before the logarithm is taken.
    "soft_relu": Curve(softplus, 2 * LIBM_UNITS, lambda x: 2 * UNIT),
    "gelu_erf": _gelu(normal_cdf, -0.75179152469),
    "gelu_tanh": _gelu(lambda x: logistic(gelu_logit(x)), -0.75246142207),
    "mish": _gated(lambda x: np.tanh(softplus(x)), _gate_underflow, -1.19243121),
}


def _follow(function: Function, x: Interval, arithmetic: Arithmetic) -> Interval:
    curve = _curve(function)
    points = list(x.ends)
    turn = curve.turn
    if turn is not None and not x.is_point and some((x.low < turn) & (turn < x.high)):
        points.append(np.clip(turn, x.low, x.high))
    values = [curve.value(point) for point in points]
    result = Interval.hull(values)
    errors = map(partial(value_error, arithmetic, function), points, values, strict=True)
    declared = reduce(np.fmax, errors)
    if curve.units or np.any(declared):
        slack = np.fmax(reduce(np.fmax, map(curve.slack, x.ends)), 0)
        absolute = curve.units * F32.min_subnormal + declared
        result = result.widened(curve.units * UNIT * result.magnitude + (slack + absolute))
    if curve.is_gated:
        for point, value in zip(x.ends, values, strict=False):
            if some(is_infinite := np.isinf(point)):
                result = result.or_nan(is_infinite & (value == 0))
    return result.unconstrained(x.nan_allowed)


def _compose(function: Function, x: Interval, arithmetic: Arithmetic) -> Interval:
    def step(name: str, left: Interval, constant: float) -> Interval:
        return operate(name, left.maybe_rounded(), Interval.point(constant), arithmetic)

    alpha, beta = function.alpha, function.beta
    match function.name:
        case "linear":
            return step("add", step("mul", x, alpha), beta)
        case "hardsigmoid":
            line = _compose(Function("linear", alpha, beta), x, arithmetic)
            if abs(np.frexp(alpha)[0]) != 0.5:
                # As (x + 3) / 6, it has neither alpha's rounding nor the product's, but its own.
                line = line.widened(UNIT * (np.fmin(3 * line.magnitude, 4) + abs(beta)))
            return _follow(Function("clip", 0, 1), line, arithmetic)
        case "hardswish":
            gate = _compose(Function("hardsigmoid", alpha, beta), x, arithmetic).maybe_rounded()
            product = operate("mul", x, gate, arithmetic)
            # As x * relu6(x + 3) / 6, it rounds twice even where the gate is fully open.
            product = product.widened(2 * UNIT * product.magnitude + F32.min_subnormal)
            # A closed gate on an infinity: 0 by the limit, NaN by the formula.
            return product.unconstrained(np.isinf(x.low) & (gate.high == 0))
        case "soft_relu":
            inner = _follow(function, step("mul", x, alpha).maybe_rounded(), arithmetic)
            return step("div", inner, alpha)
        case "pow":
            power = _follow(function, x, arithmetic)
            if beta < 0:  # either zero may come in, so either infinity may come out
                power = power.unconstrained((x.low <= 0) & (x.high >= 0))
            if beta % 1:  # C's pow gives a number for -Inf, and sqrt a NaN
                power = power.unconstrained(np.isneginf(x.low))
            return step("mul", power, alpha)
    return _follow(function, x, arithmetic)


def evaluate(function: Function, x: Interval, arithmetic: Arithmetic) -> Interval:
    result = _compose(function, x, arithmetic)
    if function.name in _MADE_OF_OPERATORS and function.name in arithmetic.accuracy:
        result = result.widened(own_error(arithmetic, function.name, result.magnitude))
    return (
        result.unconstrained(np.isnan(x.low)) if function.name in arithmetic.drops_nan else result
    )
