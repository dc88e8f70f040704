"""Element-wise functions and operators, on float32."""

from collections.abc import Callable

import numpy as np
lazy from scipy.special import erf

from opval.numerics.formats import Array


def _sigmoid(x: Array) -> Array:
    decay = np.exp(-np.abs(x))
    return np.where(x < 0, decay, 1) / (1 + decay)


# Each takes x, alpha and beta.
FUNCTIONS: dict[str, Callable[[Array, float, float], Array]] = {
    "abs": lambda x, a, b: np.abs(x),
    "clip": lambda x, a, b: np.minimum(np.maximum(x, a), b),
    "clip_v2": lambda x, a, b: np.maximum(np.minimum(x, b), a),
    "elu": lambda x, a, b: np.maximum(x, 0) + a * np.expm1(np.minimum(x, 0)),
    "exp": lambda x, a, b: np.exp(x),
    "gelu_erf": lambda x, a, b: 0.5 * x * (1 + erf(x * 0.5**0.5)),
    "gelu_tanh": lambda x, a, b: 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3))),
    "hardsigmoid": lambda x, a, b: np.clip(a * x + b, 0, 1),
    "hardswish": lambda x, a, b: x * np.clip(a * x + b, 0, 1),
    "linear": lambda x, a, b: a * x + b,
    "log": lambda x, a, b: np.log(x),
    "logistic": lambda x, a, b: _sigmoid(x),
    "mish": lambda x, a, b: x * np.tanh(np.logaddexp(x, 0)),
    "pow": lambda x, a, b: a * x**b,
    "relu": lambda x, a, b: np.where(x > 0, x, a * x) if a else np.maximum(x, 0),
    "round": lambda x, a, b: np.round(x),
    "soft_relu": lambda x, a, b: np.logaddexp(a * x, 0) / a,
    "sqrt": lambda x, a, b: np.sqrt(x),
    "square": lambda x, a, b: x * x,
    "swish": lambda x, a, b: x * _sigmoid(a * x),
    "tanh": lambda x, a, b: np.tanh(x),
}

OPERATORS: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
    "eq": np.equal,
    "ge": np.greater_equal,
    "gt": np.greater,
    "le": np.less_equal,
    "lt": np.less,
    "ne": np.not_equal,
    "prelu": lambda x, slopes: np.where(x > 0, x, x * slopes),
}


def _gelu_tanh_slope(x: Array) -> Array:
    gate = np.tanh(0.7978845608 * (x + 0.044715 * x**3))
    inner = 0.7978845608 * (x + 0.134145 * x**3)
    return np.asarray(0.5 * (1 + gate) * (1 + inner * (1 - gate)))


def _mish_slope(x: Array) -> Array:
    softened = np.logaddexp(x, 0)
    return np.asarray(np.tanh(softened) + x * _sigmoid(x) / np.cosh(np.minimum(softened, 40)) ** 2)


def _ramp(x: Array, a: float, b: float) -> Array:
    return np.asarray((a * x + b > 0) & (a * x + b < 1))


SLOPES: dict[str, Callable[[Array, float, float], Array]] = {
    "abs": lambda x, a, b: np.sign(x),
    "clip": lambda x, a, b: (x > a) & (x <= b),
    "clip_v2": lambda x, a, b: (x > a) & (x < b),
    "elu": lambda x, a, b: np.where(x > 0, 1, a * np.exp(x)),
    "exp": lambda x, a, b: np.exp(x),
    "gelu_erf": lambda x, a, b: (
        0.5 + 0.5 * erf(x * 0.5**0.5) + x * np.exp(-0.5 * x * x) * 0.39894228
    ),
    "gelu_tanh": lambda x, a, b: _gelu_tanh_slope(x),
    "hardsigmoid": lambda x, a, b: a * _ramp(x, a, b),
    "hardswish": lambda x, a, b: np.where(_ramp(x, a, b), 2 * a * x + b, a * x + b >= 1),
    "linear": lambda x, a, b: np.full_like(x, a),
    "log": lambda x, a, b: 1 / x,
    "logistic": lambda x, a, b: _sigmoid(x) * (1 - _sigmoid(x)),
    "mish": lambda x, a, b: _mish_slope(x),
    "pow": lambda x, a, b: a * b * x ** (b - 1) if b else np.zeros_like(x),
    "relu": lambda x, a, b: np.where(x > 0, 1, a),
    "soft_relu": lambda x, a, b: _sigmoid(a * x),
    "sqrt": lambda x, a, b: 1 / (2 * np.sqrt(x)),
    "square": lambda x, a, b: x + x,
    "swish": lambda x, a, b: _sigmoid(a * x) * (1 + a * x * (1 - _sigmoid(a * x))),
    "tanh": lambda x, a, b: (1 - np.tanh(x)) * (1 + np.tanh(x)),
}
# Those that differ when they are given the function's result.
SLOPES_FROM_RESULT: dict[str, Callable[[Array, float, float], Array]] = {
    "elu": lambda y, a, b: np.where(y > 0, 1, y + a),
    "exp": lambda y, a, b: y,
    "logistic": lambda y, a, b: y * (1 - y),
    "sqrt": lambda y, a, b: 1 / (2 * y),
    "tanh": lambda y, a, b: 1 - y * y,
}
