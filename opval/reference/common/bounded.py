"""Arrays that carry their own error bound through NumPy's functions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from opval.errors import BadInput
from opval.judge.interval import Interval
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.formats import F32, Array, Format, parse_format
from opval.numerics.layout import Shape
from opval.numerics.rounding import UNIT
from opval.ops.common.functions import Function, parse_function
from opval.reference.common.ball import Ball, rounded_sum
from opval.reference.common.functions import LIBM_UNITS, evaluate

type Axis = int | tuple[int, ...] | None

# By their names in NumPy and in SciPy.
_FUNCTIONS = {"exp": "exp", "log": "log", "sqrt": "sqrt", "tanh": "tanh", "expit": "logistic"}
_COMPARISONS = ("greater", "greater_equal", "less", "less_equal", "equal", "not_equal")
# These only move the elements of their first argument.
_MOVES = {
    *(np.broadcast_to, np.expand_dims, np.flip, np.moveaxis, np.repeat, np.reshape, np.roll),
    *(np.squeeze, np.swapaxes, np.take, np.take_along_axis, np.tile, np.transpose, np.tril),
    np.triu,
}
_JOINS = {np.concatenate, np.stack}


class Context(NamedTuple):
    arithmetic: Arithmetic
    distinct: float  # about how many different magnitudes the inputs take


@dataclass(frozen=True)
class Condition:
    """A comparison, which rounding may decide either way where it is `unsure`."""

    holds: Array
    unsure: Array
    operand: Bounded

    def __and__(self, other: Condition) -> Condition:
        return Condition(self.holds & other.holds, self.unsure | other.unsure, self.operand)

    def __or__(self, other: Condition) -> Condition:
        return ~(~self & ~other)

    def __invert__(self) -> Condition:
        return replace(self, holds=~self.holds)

    def __bool__(self) -> bool:
        raise BadInput("a formula cannot branch on its values; use np.where")

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function is not np.where:
            raise BadInput("a comparison in a formula can only go to np.where")
        return self.operand.__array_function__(function, types, args, options)

    def __array__(self, *_: object, **__: object) -> Array:
        raise BadInput("a comparison in a formula can only go to np.where")


class Bounded(NDArrayOperatorsMixin):
    """Exact values, and how far from them f32 arithmetic may be. Each step adds its rounding."""

    def __init__(self, ball: Ball, context: Context) -> None:
        self.ball, self._context = Ball(np.asarray(ball.mid), ball.radius), context

    def __repr__(self) -> str:
        return f"Bounded({self.ball.mid!r} +- {self.ball.radii!r})"

    @property
    def shape(self) -> Shape:
        return self.ball.mid.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def T(self) -> Bounded:
        return self.transpose()

    def __len__(self) -> int:
        return len(self.ball.mid)

    def __getitem__(self, index: Any) -> Bounded:
        return self._moved(lambda array: array[index])

    def reshape(self, *shape: Any) -> Bounded:
        return self._moved(lambda array: array.reshape(*shape))

    def transpose(self, *axes: Any) -> Bounded:
        return self._moved(lambda array: array.transpose(*axes))

    def swapaxes(self, first: int, second: int) -> Bounded:
        return self._moved(lambda array: array.swapaxes(first, second))

    def sum(self, axis: Axis = None, keepdims: bool = False) -> Bounded:
        axes = self._axes(axis)
        return self._like(self.ball.sum(axes, self._context.distinct))._kept(axes, keepdims)

    def mean(self, axis: Axis = None, keepdims: bool = False) -> Bounded:
        count = prod(self.shape[at] for at in self._axes(axis))
        return self._like(self.sum(axis, keepdims).ball / count)

    def max(self, axis: Axis = None, keepdims: bool = False) -> Bounded:
        axes = self._axes(axis)
        low, high = (end.max(axes, keepdims=True) for end in _ends(self.ball))
        return self._like(_between(low, high))._kept(axes, keepdims)

    def min(self, axis: Axis = None, keepdims: bool = False) -> Bounded:
        return self._negated().max(axis, keepdims)._negated()

    def clip(self, low: Any, high: Any) -> Bounded:
        return self._extreme(np.maximum, low)._extreme(np.minimum, high)

    def apply(self, function: str) -> Bounded:
        """A function as `eltwise` names it, such as "gelu_erf" or "swish:1.702"."""
        return self._through(parse_function(function))

    def held_in(self, format: Format | str) -> Bounded:
        """A kernel may round it to that type here."""
        return self._like(self.ball.held_in(parse_format(str(format))))

    def __array__(self, *_: object, **__: object) -> Array:
        raise BadInput("a plain array would lose the error bound; keep to operators and functions")

    def __bool__(self) -> bool:
        raise BadInput("a formula cannot branch on its values; use np.where")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if options.get("out", [None])[0] is operands[0]:  # `x += y` makes a new x
            del options["out"]
        if method != "__call__" or options:
            raise BadInput(f"a formula can only call {name} plainly, with no further arguments")
        first, *others = map(self._lift, operands)
        return first._binary(ufunc, *others) if others else first._unary(name)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        first, *rest = args
        if function in (np.sum, np.mean, np.max, np.min, np.clip):
            return getattr(self._lift(first), function.__name__)(*rest, **options)
        if function is np.where:
            return self._like(_where(first, *(self._lift(each).ball for each in rest)))
        if function in _MOVES:
            return self._moved(lambda array: function(array, *rest, **options))
        if function in _JOINS:
            balls = [self._lift(each).ball for each in first]
            parts = [ball.mid for ball in balls], [ball.radii for ball in balls]
            mid, radius = (function(part, *rest, **options) for part in parts)
            return self._like(Ball(mid, radius))
        if function is np.split:
            cuts = (function(each, *rest, **options) for each in (self.ball.mid, self.ball.radii))
            return [self._like(Ball(mid, radius)) for mid, radius in zip(*cuts, strict=True)]
        raise _lacking(function.__name__)

    def _unary(self, name: str) -> Bounded:
        ball = self.ball
        match name:
            case "positive":
                return self
            case "negative":
                return self._negated()
            case "absolute":
                return self._like(Ball(ball.size, ball.radius))
            case "square":
                return self._like(ball * ball)
            case "reciprocal":
                return self._like(_reciprocal(ball))
            case "sin" | "cos":  # whose slope is at most 1
                own = LIBM_UNITS * UNIT + UNIT * ball.size
                return self._like(Ball(getattr(np, name)(ball.mid), ball.radius + own))
        if name not in _FUNCTIONS:
            raise _lacking(name)
        return self._through(Function(_FUNCTIONS[name]))

    def _binary(self, ufunc: np.ufunc, other: Bounded) -> Bounded | Condition:
        left, right = self.ball, other.ball
        match ufunc.__name__:
            case "add":
                return self._like(left + right)
            case "subtract":
                return self._like(left - right)
            case "multiply":
                return self._like(left * right)
            case "divide":
                return self._like(left * _reciprocal(right))
            case "matmul":
                return self._like(_matmul(left, right, self._context.distinct))
            case "maximum" | "minimum":
                return self._extreme(ufunc, other)
            case "power" if not other.ndim:
                exponent = float(right.mid)
                if exponent == 2:
                    return self._like(left * left)
                return self._through(Function("pow", 1, exponent))
            case "power":
                return (other * self._unary("log"))._unary("exp")
            case name if name in _COMPARISONS:
                doubt = left.radii + right.radii
                is_sure = (doubt == 0) | (np.abs(left.mid - right.mid) > doubt)
                return Condition(ufunc(left.mid, right.mid), ~is_sure, self)
        raise _lacking(ufunc.__name__)

    def _through(self, function: Function) -> Bounded:
        flat = self.ball.moved(np.ravel)
        result = evaluate(function, Interval(*_ends(flat)), self._context.arithmetic)
        result = result.unconstrained(result.nan_allowed)
        mapped = _between(result.low, result.high).rounded()
        mid = np.where(np.isnan(flat.mid) & np.isnan(result.low), np.nan, mapped.mid)
        return self._like(Ball(mid, mapped.radius)).reshape(self.shape)

    def _extreme(self, ufunc: np.ufunc, other: Any) -> Bounded:
        low, high = map(ufunc, _ends(self.ball), _ends(self._lift(other).ball), strict=True)
        return self._like(_between(low, high))

    def _negated(self) -> Bounded:
        return self._like(Ball(-self.ball.mid, self.ball.radius))

    def _axes(self, axis: Axis) -> tuple[int, ...]:
        return normalize_axis_tuple(range(self.ndim) if axis is None else axis, self.ndim)

    def _kept(self, axes: tuple[int, ...], keepdims: bool) -> Bounded:
        return self if keepdims else self._moved(partial(np.squeeze, axis=axes))

    def _moved(self, move: Callable[[Array], Array]) -> Bounded:
        return self._like(Ball(move(self.ball.mid), move(self.ball.radii)))

    def _like(self, ball: Ball) -> Bounded:
        return Bounded(ball, self._context)

    def _lift(self, value: Any) -> Bounded:
        return value if isinstance(value, Bounded) else self._like(_constant(value))


def _constant(value: Any) -> Ball:
    """A number or a plain array, which a kernel holds in f32."""
    values = np.asarray(value, np.float64)
    return Ball(values, np.where(values.astype(np.float32) == values, 0, UNIT * np.abs(values)))


def _lacking(name: str) -> BadInput:
    return BadInput(f"a formula cannot use {name}, for which opval has no error bound")


def _ends(ball: Ball) -> tuple[Array, Array]:
    """NaN where it may be anything, since that includes NaN."""
    radius = ball.radii + 0 * ball.radii
    return np.asarray(ball.mid - radius), np.asarray(ball.mid + radius)


def _between(low: Array, high: Array) -> Ball:
    """Anything is allowed where an end is NaN, since kernels differ on a maximum with one."""
    radius = (high - low) * (0.5 + 2.0**-50)  # or float64 would lose an end that is far smaller
    is_known = np.isfinite(radius)
    return Ball(np.where(is_known, (low + high) / 2, 0), np.where(is_known, radius, np.inf))


def _reciprocal(ball: Ball) -> Ball:
    least = np.maximum(ball.size - ball.radius, 0)
    # Two roundings, as for a division by way of an approximate reciprocal.
    return Ball(1 / ball.mid, ball.radius / (least * ball.size)).rounded(2)


def _matmul(left: Ball, right: Ball, distinct: float) -> Ball:
    def losses(last_bit: Array) -> Array:
        inverses = (np.divide(1, x.size, np.zeros_like(x.mid), where=x.size > 0) for x in factors)
        return np.asarray(last_bit * np.fmin(last_bit * reduce(np.matmul, inverses), count))

    factors, count = (left, right), left.mid.shape[-1]
    squares = np.square(left.mid) @ np.square(right.mid)
    sums = np.atleast_1d(left.mid @ right.mid, squares)
    total = rounded_sum(sums[0], sums[1], count, distinct, losses).moved(
        lambda x: x.reshape(squares.shape)
    )
    inherited = left.radii @ (right.size + right.radii) + left.size @ right.radii
    return total.widened(inherited + UNIT * np.sqrt(squares) + count * F32.min_normal)


def _where(condition: Any, first: Ball, second: Ball) -> Ball:
    if isinstance(condition, Condition):
        holds, unsure = condition.holds, condition.unsure
    else:
        holds, unsure = np.asarray(condition, bool), np.array(False)
    (low, high), (other_low, other_high) = _ends(first), _ends(second)
    either = _between(np.minimum(low, other_low), np.maximum(high, other_high))
    mid = np.where(unsure, either.mid, np.where(holds, first.mid, second.mid))
    return Ball(mid, np.where(unsure, either.radii, np.where(holds, first.radii, second.radii)))
