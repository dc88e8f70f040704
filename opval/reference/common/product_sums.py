"""The interval of a sum of products, in whatever order an f32 accumulator adds them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import frexp
from typing import TypeVar

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import BLOCK_ELEMENTS, Index, blocks, pick
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT
from opval.ops.common.attributes import Sum
from opval.ops.common.products import ProductCase
from opval.reference.common.ball import TREND, WANDER, Ball
from opval.reference.common.epilogue import SPARE_ROUNDINGS, Epilogue, expect_whole, per_element
from opval.reference.common.shelf import AFTER_THE_SUM, Shelf, trial_key
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# The mean distance of a partial sum from its straight course, in sqrt(sum of squared terms).
_EXCURSION = 2.5

P = TypeVar("P", bound=ProductCase)


@dataclass(frozen=True)
class Sums:
    """The sums in the result's shape; unless they are exact, the factors' `powers` to match."""

    values: Array
    terms: int
    first_powers: Array | None = None
    second_powers: Array | None = None
    unconstrained: Array | None = None


_SUMS: Shelf[tuple[Sums, list[Array]]] = Shelf(48 * 2**20)


def _sums_integers(case: ProductCase) -> bool:
    # Each group of a zero point has an integer sum of its own, which may be scaled apart.
    is_split = any(zero.groups for zero in case.zero_points) and any(
        scale.role != "dst" for scale in case.scales
    )
    return case.is_integral and not (is_split or case.is_folded("src") or case.is_folded("wei"))


def _has_exact_scales(case: ProductCase) -> bool:
    fixed = [scale.value for scale in case.scales if scale.value and scale.role != "dst"]
    # The accumulator may start from the old output, times the scale of a leading sum post-op.
    fixed += [step.scale for step in case.post_ops[:1] if isinstance(step, Sum) and step.scale]
    return all(frexp(value)[0] in (0.5, -0.5) for value in fixed)


def is_exact(trial: Trial[ProductCase]) -> bool:
    # A kernel may scale each float term rather than the sum, and round every time.
    is_whole = trial.fill is Fill.EXACT and _has_exact_scales(trial.case)
    return is_whole or _sums_integers(trial.case)


def powers(trial: Trial[ProductCase], factor: Array, axis: int) -> Array:
    """The sums along `axis` of the finite values' squares and fourth powers, stacked."""
    axis %= factor.ndim
    sums = np.zeros((2, *factor.shape[:axis], 1, *factor.shape[axis + 1 :]))
    for index in blocks(factor.shape, elements=4 * BLOCK_ELEMENTS):
        squares = np.square(factor[index])
        if trial.fill is Fill.EDGE:
            squares[~np.isfinite(squares)] = 0
        for total in sums:
            pick(total, index)[...] += squares.sum(axis, keepdims=True)
            squares *= squares
    return sums


def multiply(trial: Trial[ProductCase], first: Array, second: Array) -> Sums:
    sizes = () if is_exact(trial) else (powers(trial, first, -1), powers(trial, second, -2))
    return Sums(first @ second, first.shape[-1], *sizes)


def _factor(trial: Trial[ProductCase], inputs: Inputs, role: str) -> Array:
    """Less its zero point, in a type in which the reference's sums are good enough."""
    case = trial.case
    is_small = trial.fill is Fill.EXACT and is_exact(trial) and not case.zero_points
    values: Array = inputs[role].astype(np.float32 if is_small else np.float64, copy=False)
    if f"{role}_zero" in inputs:
        values -= per_element(case, inputs, f"{role}_zero")
    if case.is_folded(role):
        values = values * per_element(case, inputs, f"{role}_scale").astype(values.dtype)
    return values


def _shared_sums(
    trial: Trial[P], inputs: Inputs, add_up: Callable[[Trial[P], Array, Array], Sums]
) -> Sums:
    *roles, result = trial.case.product_roles
    factors = [inputs[role] for role in roles]

    def compute() -> tuple[Sums, list[Array]]:
        # The factors stay with their sums, so that no other array can take their identities.
        return add_up(trial, *(_factor(trial, inputs, role) for role in roles)), factors

    if any(factor.flags.writeable for factor in factors):
        return compute()[0]
    key = trial_key(trial, AFTER_THE_SUM), is_exact(trial), *map(id, factors)
    size = 8 * trial.case.tensors[result].size + sum(factor.nbytes for factor in factors)
    return _SUMS.get(key, size, compute)[0]


def expect_products(
    trial: Trial[P], inputs: Inputs, add_up: Callable[[Trial[P], Array, Array], Sums]
) -> Iterator[Expectation]:
    case = trial.case
    *roles, result = case.product_roles
    if all(inputs[role].size for role in roles) and case.tensors[result].size:
        sums = _shared_sums(trial, inputs, add_up)
    else:
        sums = Sums(np.zeros(case.tensors[result].shape), 0)
    integral, bound = _sums_integers(case), _Bound(trial, inputs, sums)
    is_whole = trial.fill is Fill.EXACT and _has_exact_scales(case)
    has_room = is_whole or (trial.fill is not Fill.EDGE and sums.first_powers is not None)
    for index in blocks(sums.values.shape):
        epilogue = Epilogue(trial, inputs, index, result, has_room)
        value = bound.interval(index)
        value = epilogue.scale(value, [role for role in roles if not case.is_folded(role)])
        additions = 0 if integral else sums.terms
        yield result, index, epilogue.finish(value, additions=additions, integral=integral)
    if "diff_bias" in case.tensors:
        gradient = Ball.load(trial, inputs, "diff_dst")
        total = gradient.sum((0, *range(2, gradient.mid.ndim)))
        yield expect_whole(trial, "diff_bias", total.interval(exact=trial.fill is Fill.EXACT))


class _Bound:
    def __init__(self, trial: Trial[ProductCase], inputs: Inputs, sums: Sums) -> None:
        self._sums, self._fill = sums, trial.fill
        if sums.first_powers is None or sums.second_powers is None:
            return
        case, terms, flushes = trial.case, sums.terms, trial.arithmetic.flushes
        (first_square, first_fourth), (second_square, second_fourth) = (
            sums.first_powers,
            sums.second_powers,
        )
        step = UNIT * terms**0.5
        wander, self._trend = min(terms, WANDER) * step, TREND * step + SPARE_ROUNDINGS * UNIT
        if precision := case.lowered_precision:  # each factor may be cut short, not only rounded
            wander += WANDER * 2.0 ** (1 - precision)
            self._trend += 2 * 2.0 ** (1 - precision)
        # By Cauchy-Schwarz, their product is at least sqrt(sum of squared terms).
        norms = [np.sqrt(np.sqrt(fourth)) for fourth in (first_fourth, second_fourth)]
        if kept := trial.arithmetic.truncates_after:  # each term loses up to a last bit, one way
            wander += _EXCURSION * terms * 2.0 ** (1 - kept)
            self._trend += terms * 2.0 ** (1 - kept)
            # Terms line up by their factors' exponent fields, in which a subnormal is no smaller.
            for norm, role in zip(norms, case.product_roles, strict=False):
                np.maximum(norm, case.tensors[role].format.min_normal, out=norm, where=norm > 0)
        self._first, self._second = wander * norms[0], norms[1]
        # Scales may be applied to the terms, which moves the ends of the accumulator's range.
        growth = shrinkage = 1.0
        for role in inputs.keys() & {"src_scale", "wei_scale"}:
            sizes = np.abs(inputs[role].astype(np.float64))
            growth, shrinkage = growth * max(1, sizes.max()), shrinkage * min(1, sizes.min())
        self._limit = (0.99 * F32.max / growth) ** 2
        self._squares = first_square, second_square
        # Rounded to fewer bits, a factor next to the largest value becomes Inf.
        self._factor_limit = (0.99 * F32.max) ** 2 if precision else np.inf
        self._underflow = (
            terms * (F32.min_normal if F32 in flushes else F32.min_subnormal) / shrinkage
        )
        # What one factor's lost subnormals can add up to depends on the length of the other.
        others = zip(case.product_roles[:2], (second_square, first_square), strict=True)
        self._lost = [
            case.tensors[role].format.min_normal * np.sqrt(terms * squares)
            for role, squares in others
            if case.tensors[role].format in flushes
        ]
        self._is_unbiased = trial.fill is Fill.RANDOM and not (precision or kept)

    def interval(self, index: Index) -> Interval:
        sums = self._sums
        total = Interval.point(sums.values[index])
        if sums.first_powers is None:
            return total
        radius = total.magnitude if self._fill is Fill.EDGE else np.abs(total.low)
        radius *= self._trend
        radius += pick(self._first, index) * pick(self._second, index)
        radius += self._underflow
        for lost in self._lost:
            radius += pick(lost, index)
        result = total.widened(radius)
        if self._fill is not Fill.EDGE:
            return replace(result, unbiased=self._is_unbiased)
        if self._lost:  # a flushed subnormal times Inf
            result = result.or_nan(np.isinf(total.low))
        if sums.unconstrained is not None:
            result = result.freed(pick(sums.unconstrained, index))
        # Where a partial sum can overflow, the result depends on the order.
        first, second = (pick(squares, index) for squares in self._squares)
        if max(first.max(), second.max()) > self._factor_limit:
            result = result.freed(np.maximum(first, second) > self._factor_limit)
        can_overflow = first.max() * second.max() > self._limit
        return result.freed(first * second > self._limit) if can_overflow else result
