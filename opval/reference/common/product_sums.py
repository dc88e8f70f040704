"""The interval of a sum of products, in whatever order an f32 accumulator adds them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import frexp, prod
from typing import Any, cast

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import BLOCK_ELEMENTS, Index, blocks, pick
from opval.numerics.formats import F32, Array
from opval.numerics.masks import every
from opval.numerics.rounding import UNIT, shortened
from opval.numerics.sums import add_up
from opval.numerics.threads import for_each, in_order
from opval.ops.common.attributes import Sum
from opval.ops.common.products import ProductCase
from opval.ops.common.twins import NON_FACTOR_KEYS
from opval.reference.common.ball import NORM_COEFFICIENT, TOTAL_COEFFICIENT, Ball, distinct_products
from opval.reference.common.cache import LruCache, trial_key
from opval.reference.common.epilogue import SPARE_ROUNDINGS, Epilogue, expect_whole
from opval.reference.common.quantities import Dequantised
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# The mean distance of a partial sum from its straight course, in sqrt(sum of squared terms).
_MEAN_DEVIATION = 2.5
_TILE = 768


@dataclass(frozen=True)
class Sums:
    """The sums in the result's shape; unless they are exact, the factors' `powers` to match."""

    values: Array
    terms: int
    first_powers: Array | None = None
    second_powers: Array | None = None
    unconstrained: Array | None = None


_SUMS: LruCache[tuple[Sums, list[Array]]] = LruCache(48 * 2**20)


def _sums_integers(trial: Trial[ProductCase]) -> bool:
    case = trial.case
    if not case.is_integral or trial.arithmetic.sums_integers_in_f32:
        return False
    # Each group of a zero point has an integer sum of its own, which may be scaled apart.
    is_split = any(zero.groups for zero in case.zero_points) and any(
        scale.role != "dst" for scale in case.scales
    )
    return not (is_split or case.is_folded("src") or case.is_folded("wei"))


def _has_exact_scales(case: ProductCase) -> bool:
    fixed = [scale.value for scale in case.scales if scale.value and scale.role != "dst"]
    # The accumulator may start from the old output, times the scale of a leading sum post-op.
    fixed += [step.scale for step in case.post_ops[:1] if isinstance(step, Sum) and step.scale]
    return all(frexp(value)[0] in (0.5, -0.5) for value in fixed)


def is_exact(trial: Trial[ProductCase]) -> bool:
    # A kernel may scale each float term rather than the sum, and round every time.
    is_whole = trial.fill is Fill.EXACT and _has_exact_scales(trial.case)
    return is_whole or _sums_integers(trial)


def sum_type(trial: Trial[ProductCase]) -> type[np.floating[Any]]:
    """One in which the reference's sums are good enough."""
    is_small = trial.fill is Fill.EXACT and is_exact(trial) and not trial.case.zero_points
    return np.float32 if is_small else np.float64


def powers(trial: Trial[ProductCase], factor: Array, axis: int) -> Array:
    """The sums along `axis` of the finite values' squares and fourth powers, stacked."""
    axis %= len(factor.shape)

    def of_block(index: Index) -> tuple[Index, Array, Array]:
        squares = factor[index].astype(np.float64)
        squares *= squares
        if trial.fill is Fill.EDGE:
            squares[~np.isfinite(squares)] = 0
        return index, add_up((axis,), squares), add_up((axis,), squares, squares)

    sums = np.zeros((2, *factor.shape[:axis], 1, *factor.shape[axis + 1 :]))
    for index, *parts in in_order(of_block, blocks(factor.shape, elements=2 * BLOCK_ELEMENTS)):
        for total, part in zip(sums, parts, strict=True):
            pick(total, index)[...] += part
    return sums


def multiply(trial: Trial[ProductCase], first: Array, second: Array) -> Sums:
    """Tile by tile, so that neither factor is ever widened as a whole."""
    (rows, depth), columns, kind = first.shape[-2:], second.shape[-1], sum_type(trial)
    batch = np.broadcast_shapes(first.shape[:-2], second.shape[:-2])
    values = np.empty((*batch, rows, columns), kind)

    def of_tiles(tiles: Index) -> None:
        *images, down, across = tiles
        down, across = (slice(at.start * _TILE, at.stop * _TILE) for at in (down, across))
        target = values[(*images, down, across)]
        for start in range(0, depth, _TILE):
            terms = slice(start, start + _TILE)
            left = pick(first, (*images, down, terms)).astype(kind, copy=False)
            right = pick(second, (*images, terms, across)).astype(kind, copy=False)
            if start:
                target += left @ right
            else:
                np.matmul(left, right, out=target)

    grid = (*batch, -(-rows // _TILE), -(-columns // _TILE))
    _, *sides = sorted(min(size, _TILE) for size in (rows, depth, columns))
    for_each(of_tiles, blocks(grid, elements=_TILE**2 // prod(sides)))
    sizes = () if is_exact(trial) else (powers(trial, first, -1), powers(trial, second, -2))
    return Sums(values, depth, *sizes)


def _factor(trial: Trial[ProductCase], inputs: Inputs, role: str) -> Array:
    factor = Dequantised(trial.case, inputs, role, sum_type(trial))
    # `multiply` asks only for the shape and for blocks, and matmul has nothing else.
    return cast(Array, factor) if trial.case.takes_groups else factor[()]


def _shared_sums[P: ProductCase](
    trial: Trial[P], inputs: Inputs, sums_of: Callable[[Trial[P], Array, Array], Sums]
) -> Sums:
    *roles, result = trial.case.product_roles
    factors = [inputs[role] for role in roles]

    def compute() -> tuple[Sums, list[Array]]:
        # The factors stay with their sums, so that no other array can take their identities.
        return sums_of(trial, *(_factor(trial, inputs, role) for role in roles)), factors

    if any(factor.flags.writeable for factor in factors):
        return compute()[0]
    key = trial_key(trial, NON_FACTOR_KEYS), is_exact(trial), *map(id, factors)
    size = 8 * trial.case.tensors[result].size + sum(factor.nbytes for factor in factors)
    return _SUMS.get(key, size, compute)[0]


def expect_products[P: ProductCase](
    trial: Trial[P], inputs: Inputs, sums_of: Callable[[Trial[P], Array, Array], Sums]
) -> Iterator[Expectation]:
    case = trial.case
    *roles, result = case.product_roles
    if all(inputs[role].size for role in roles) and case.tensors[result].size:
        sums = _shared_sums(trial, inputs, sums_of)
    else:
        sums = Sums(np.zeros(case.tensors[result].shape), 0)
    integral, bound = _sums_integers(trial), _Bound(trial, inputs, sums)
    stays_integral = integral and not trial.arithmetic.integers_in_f32
    is_whole = trial.fill is Fill.EXACT and _has_exact_scales(case)
    covers_rounding = is_whole or (trial.fill is not Fill.EDGE and sums.first_powers is not None)

    def of_block(index: Index) -> Expectation:
        epilogue = Epilogue(trial, inputs, index, result, covers_rounding)
        value = bound.interval(index)
        value = epilogue.scale(value, [role for role in roles if not case.is_folded(role)])
        additions = 0 if integral else sums.terms
        return result, index, epilogue.finish(value, additions=additions, integral=stays_integral)

    yield from in_order(of_block, blocks(sums.values.shape))
    if "diff_bias" in case.tensors:
        shape = case.tensors["diff_dst"].shape
        axes = (0, *range(2, len(shape)))

        def of_channels(index: Index | None) -> Ball:
            return Ball.load(trial, inputs, "diff_dst", index).sum(axes, distinct_products(trial))

        total = Ball.joined(in_order(of_channels, list(blocks(shape, axes)) or [None]))
        yield expect_whole(trial, "diff_bias", total.interval(exact=trial.fill is Fill.EXACT))


def _cut_precision(trial: Trial[ProductCase], inputs: Inputs) -> int:
    """The bits to which a factor may be cut short; 0 if that cannot change any."""
    case, precision = trial.case, trial.case.lowered_precision
    if not precision or case.scales or case.decompresses:
        return precision
    factors = [inputs[role] for role in case.product_roles[:2]]
    parts = (factor[index] for factor in factors for index in blocks(factor.shape))
    return 0 if all(every(shortened(part, precision) == part) for part in parts) else precision


def _coefficients(trial: Trial[ProductCase], terms: int, precision: int) -> tuple[float, float]:
    """The a and b of the bound a * sqrt(sum of squared terms) + b * |sum|."""
    step = UNIT * terms**0.5
    of_norm = min(terms, NORM_COEFFICIENT) * step
    of_total = TOTAL_COEFFICIENT * step + SPARE_ROUNDINGS * UNIT
    if precision:  # each of the two factors loses up to a last bit
        of_norm += NORM_COEFFICIENT * 2.0 ** (1 - precision)
        of_total += 2 * 2.0 ** (1 - precision)
    if kept := trial.arithmetic.truncates_after:  # each term loses up to a last bit, one way
        # Separate runs lose with signs of their own, so their losses add up as the terms do.
        run = min(terms, trial.arithmetic.promotes_every or terms)
        of_norm += _MEAN_DEVIATION * run * 2.0 ** (1 - kept)
        of_total += run * 2.0 ** (1 - kept)
    return of_norm, of_total


def _norm(trial: Trial[ProductCase], role: str, fourth_powers: Array) -> Array:
    """(sum of x^4)^(1/4). The two factors' product is at least sqrt(sum of squared terms)."""
    norm: Array = np.sqrt(np.sqrt(fourth_powers))
    if trial.arithmetic.truncates_after:
        # Terms line up by their factors' exponent fields, in which a subnormal is no smaller.
        np.maximum(norm, trial.case.tensors[role].format.min_normal, out=norm, where=norm > 0)
    return norm


def _gain_range(inputs: Inputs) -> tuple[float, float]:
    """The least and the most that scales multiply by, if applied to the terms or to a factor."""
    least = most = 1.0
    for role in inputs.keys() & {"src_scale", "wei_scale", "dst_scale"}:
        sizes = np.abs(inputs[role].astype(np.float64)) ** (-1 if role == "dst_scale" else 1)
        least, most = least * min(1, sizes.min()), most * max(1, sizes.max())
    return least, most


def _lost_subnormals(
    trial: Trial[ProductCase], inputs: Inputs, terms: int, squares: Sequence[Array], smallest: float
) -> Iterator[Array]:
    """If each element of one factor may lose d, a sum loses d * sqrt(K * the other's squares)."""
    case = trial.case
    for role, others in zip(case.product_roles[:2], squares[::-1], strict=True):
        format = case.tensors[role].format
        loss = trial.flush_loss(inputs[role], role)
        if case.lowered_precision and trial.fill is Fill.EDGE:
            loss += format.min_normal * 2.0 ** (1 - case.lowered_precision) * format.is_wide
        if case.scales and format.is_wide and trial.fill is Fill.EDGE:
            loss += smallest
        if loss:
            yield loss * np.sqrt(terms * others)


class _Bound:
    def __init__(self, trial: Trial[ProductCase], inputs: Inputs, sums: Sums) -> None:
        self._sums, self._fill = sums, trial.fill
        if sums.first_powers is None or sums.second_powers is None:
            return
        case, arithmetic = trial.case, trial.arithmetic
        self._squares, fourth_powers = zip(sums.first_powers, sums.second_powers, strict=True)
        of_norm, self._of_total = _coefficients(trial, sums.terms, _cut_precision(trial, inputs))
        self._of_norm, self._may_drift = of_norm, case.may_have_equal_terms
        self._first = of_norm * _norm(trial, case.product_roles[0], fourth_powers[0])
        self._second = _norm(trial, case.product_roles[1], fourth_powers[1])

        least_gain, most_gain = _gain_range(inputs)
        smallest = (F32.min_normal if F32 in arithmetic.flushes else F32.min_subnormal) / least_gain
        self._underflow = sums.terms * smallest
        self._lost = list(_lost_subnormals(trial, inputs, sums.terms, self._squares, smallest))
        # A partial sum is at most the root of the product of the factors' sums of squares.
        self._limit = (0.99 * F32.max / most_gain) ** 2
        # Scaled, or rounded to fewer bits, a factor next to the largest value becomes Inf.
        self._factor_limit = self._limit if case.lowered_precision or most_gain > 1 else np.inf
        may_truncate = case.lowered_precision or arithmetic.truncates_after
        self._is_unbiased = trial.fill is Fill.RANDOM and not may_truncate

    def interval(self, index: Index) -> Interval:
        sums = self._sums
        total = Interval.point(sums.values[index])
        if sums.first_powers is None:
            return total
        radius = total.magnitude if self._fill is Fill.EDGE else np.abs(total.low)
        spread = pick(self._first, index) * pick(self._second, index)
        if self._may_drift:  # n equal terms can lose n / 2 units, and n is (sum / norm)^2
            equal = np.fmin(np.square(radius * self._of_norm / spread), sums.terms)
            radius *= self._of_total + UNIT / 2 * equal
        else:
            radius *= self._of_total
        radius += spread
        radius += self._underflow
        for lost in self._lost:
            radius += pick(lost, index)
        result = total.widened(radius)
        if self._fill is not Fill.EDGE:
            return replace(result, unbiased=self._is_unbiased)
        if self._lost:  # a flushed subnormal times Inf
            result = result.or_nan(np.isinf(total.low))
        if sums.unconstrained is not None:
            result = result.unconstrained(pick(sums.unconstrained, index))
        # Where a partial sum can overflow, the result depends on the order.
        first, second = (pick(squares, index) for squares in self._squares)
        if max(first.max(), second.max()) > self._factor_limit:
            result = result.unconstrained(np.maximum(first, second) > self._factor_limit)
        can_overflow = first.max() * second.max() > self._limit
        return result.unconstrained(first * second > self._limit) if can_overflow else result
