"""The error that a declared accuracy adds to a function, and to those that are built from it.

A function's own entry is all that counts for it. Without one, it inherits from its parts.
"""

import numpy as np

from opval.numerics.arithmetic import Accuracy, Arithmetic
from opval.numerics.formats import Array
from opval.numerics.rounding import UNIT
from opval.ops.common.functions import Function

_PARTS = frozenset(["exp", "log", "logistic", "tanh"])
_NONE = Accuracy()
# Keeps a size finite, so that no error of 0 meets an infinity.
_HUGE = 1e300


def logistic(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def softplus(x: Array) -> Array:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def gelu_logit(x: Array) -> Array:
    """gelu_tanh(x) is x * logistic(this)."""
    return np.asarray(np.sqrt(8 / np.pi) * x * (1 + 0.044715 * x * x))


def own_error(arithmetic: Arithmetic, name: str, value: Array) -> Array | float:
    accuracy = arithmetic.accuracy.get(name, _NONE)
    if not accuracy.relative:
        return accuracy.absolute
    return accuracy.relative * _size(value) + accuracy.absolute


def value_error(
    arithmetic: Arithmetic, function: Function, x: Array, value: Array
) -> Array | float:
    """Of `value`, which is the function at `x`."""
    if not _inherits(arithmetic, function.name):
        return own_error(arithmetic, function.name, value)
    match function.name:
        case "logistic":
            return _of_logistic(arithmetic, x)
        case "tanh":
            return _of_tanh(arithmetic, x)
        case "swish":
            return _size(x) * _of_logistic(arithmetic, function.alpha * x)
        case "gelu_tanh":
            return _size(x) * _of_logistic(arithmetic, gelu_logit(x))
        case "mish":
            return _size(x) * _of_mish_gate(arithmetic, x)
        case "soft_relu":
            return _of_softplus(arithmetic, x)
        case "elu":
            return _of_elu(arithmetic, function, x)
    return 0.0


def slope_error(
    arithmetic: Arithmetic, function: Function, x: Array, slope: Array, use_dst: bool
) -> Array | float:
    """Of the function's `slope` at `x`. With `use_dst`, no function is computed again."""
    name = f"{function.name} backward"
    if use_dst or not _inherits(arithmetic, name):
        return own_error(arithmetic, name, slope)
    scaled = function.alpha * x
    match function.name:
        case "exp":
            return own_error(arithmetic, "exp", slope)
        case "elu":
            return _of_elu(arithmetic, function, x)
        case "logistic":
            return _of_logistic(arithmetic, x)
        case "tanh":
            return 3 * _of_tanh(arithmetic, x)
        case "soft_relu":
            return _of_logistic(arithmetic, scaled)
        # These are gate + x * (the gate's slope).
        case "swish":
            return (1 + _size(scaled)) * _of_logistic(arithmetic, scaled)
        case "gelu_tanh":
            return (1 + 3 * _size(gelu_logit(x))) * _of_logistic(arithmetic, gelu_logit(x))
        case "mish":
            of_gate = (1 + 2 * _size(x)) * _of_mish_gate(arithmetic, x)
            return of_gate + _size(x) * _of_logistic(arithmetic, x)
    return 0.0


def _inherits(arithmetic: Arithmetic, name: str) -> bool:
    return name not in arithmetic.accuracy and not _PARTS.isdisjoint(arithmetic.accuracy)


def _size(values: Array) -> Array:
    return np.asarray(np.fmin(np.abs(values), _HUGE))


def _of_logistic(arithmetic: Arithmetic, x: Array) -> Array | float:
    """As 1 / (1 + exp(-x)), or as (1 + tanh(x / 2)) / 2."""
    y = np.nan_to_num(logistic(x))
    if "logistic" in arithmetic.accuracy:
        return own_error(arithmetic, "logistic", y)
    exp = arithmetic.accuracy.get("exp", _NONE)
    by_exp = exp.relative / (1 - exp.relative) * y * (1 - y) + exp.absolute
    return np.asarray(np.maximum(by_exp, own_error(arithmetic, "tanh", 2 * y - 1) / 2))


def _of_tanh(arithmetic: Arithmetic, x: Array) -> Array | float:
    """As 2 * logistic(2x) - 1, which also rounds at the size of 1."""
    if not _inherits(arithmetic, "tanh"):
        return own_error(arithmetic, "tanh", np.tanh(x))
    return 2 * _of_logistic(arithmetic, 2 * x) + 4 * UNIT


def _of_softplus(arithmetic: Arithmetic, x: Array) -> Array | float:
    exp = arithmetic.accuracy.get("exp", _NONE)
    by_exp = exp.relative / (1 - exp.relative) * np.nan_to_num(logistic(x)) + exp.absolute
    return by_exp + own_error(arithmetic, "log", softplus(x))


def _of_mish_gate(arithmetic: Arithmetic, x: Array) -> Array | float:
    inner = np.nan_to_num(softplus(x))
    return _of_tanh(arithmetic, inner) + _of_softplus(arithmetic, x) / np.cosh(inner) ** 2


def _of_elu(arithmetic: Arithmetic, function: Function, x: Array) -> Array:
    return np.where(x <= 0, abs(function.alpha) * own_error(arithmetic, "exp", np.exp(x)), 0)
