"""Values with an error radius, for formulas of several f32 steps."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import prod

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, cut_along, pick
from opval.numerics.formats import F32, Array, Format
from opval.numerics.masks import every, some
from opval.numerics.rounding import UNIT, round_to
from opval.numerics.sums import Axes, add_up
from opval.numerics.threads import in_order
from opval.ops.common.case import Case
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.trial import Inputs, Trial
from opval.results import Fill

# A sum of K terms errs by at most
#     UNIT * sqrt(K) * (NORM_COEFFICIENT * sqrt(sum of squares) + TOTAL_COEFFICIENT * |sum|).
# docs/judging.md derives both for a false alarm on one element in 1e12.
NORM_COEFFICIENT = 5.0
TOTAL_COEFFICIENT = 2.5
# Multiplying by this overflows float64 exactly where a value overflows f32.
TO_OVERFLOW = 2.0**896
HEADROOM = 2.0**28
# Up to this many terms, the bound exceeds what they could lose even if all rounded one way.
_FEW = 25
# Beyond this many, what only same-sign terms lose is too much to allow to a neighbouring sum.
_LONG = 2**14
# The share that a sum may lose. An f32 accumulator that loses more has stalled, which is a fault.
MOST_LOST = 2.0**-7

# Sums of some kind over a part of the terms.
type Measure = Callable[[Ball], list[Array]]


class Ball:
    """Each operation adds one f32 rounding. A radius that is not finite allows anything."""

    __slots__ = ("_size", "mid", "radius")

    def __init__(self, mid: Array, radius: Array | float = 0.0, size: Array | None = None) -> None:
        self.mid, self.radius, self._size = mid, radius, size

    @staticmethod
    def load(trial: Trial[Case], inputs: Inputs, role: str, index: Index | None = None) -> Ball:
        format = trial.case.tensors[role].format
        values = (inputs[role] if index is None else pick(inputs[role], index)).astype(np.float64)
        if format.precision > F32.precision:
            return Ball(values, UNIT * np.abs(values))
        return Ball(values, trial.flush_loss(values, role))

    @staticmethod
    def joined(parts: Iterable[Ball]) -> Ball:
        """Flat, one after the other."""
        mids, radii = zip(*((part.mid, part.radii) for part in parts), strict=True)
        return Ball(np.concatenate(mids, None), np.concatenate(radii, None))

    @property
    def size(self) -> Array:
        """The absolute values, which one step works out for the next."""
        if self._size is None:
            self._size = np.abs(self.mid)
        return self._size

    def rounded(self, units: float = 1, headroom: float = 1) -> Ball:
        return _rounded(self.mid, [self.radius], units, headroom, self._size)

    def held_in(self, format: Format | None) -> Ball:
        """Rounded to `format`, or else not. Only the side to which it rounds is widened."""
        if format is None:
            return self
        low, high = self.mid - self.radius, self.mid + self.radius
        low, high = np.minimum(low, round_to(low, format)), np.maximum(high, round_to(high, format))
        radius = (high - low) / 2
        return Ball(np.where(np.isfinite(radius), low + radius, self.mid), radius)

    def widened(self, radius: Array | float) -> Ball:
        return Ball(self.mid, self.radius + radius, self._size)

    def moved(self, move: Callable[[Array], Array]) -> Ball:
        """With its elements rearranged, as by a reshape."""
        if isinstance(self.radius, float):
            return Ball(move(self.mid), self.radius)
        return Ball(move(self.mid), move(self.radii))

    @property
    def radii(self) -> Array:
        radius = np.asarray(self.radius)
        return radius if radius.shape == self.mid.shape else np.broadcast_to(radius, self.mid.shape)

    def __add__(self, other: Ball | float) -> Ball:
        other = _ball(other)
        return _rounded(self.mid + other.mid, [self.radius, other.radius])

    def __sub__(self, other: Ball) -> Ball:
        return _rounded(self.mid - other.mid, [self.radius, other.radius])

    def __mul__(self, other: Ball | float) -> Ball:
        # In another order, a product of several factors may overflow on the way.
        headroom, other = HEADROOM if isinstance(other, Ball) else 1, _ball(other)
        # Or a tiny factor may underflow before it meets a huge one.
        mine = self.radius + F32.min_normal
        if other is self:
            return _rounded(np.square(self.mid), [(2 * self.size + mine) * mine], 1, headroom)
        theirs = other.radius + F32.min_normal
        errors = [(other.size + theirs) * mine, self.size * theirs]
        return _rounded(self.mid * other.mid, errors, 1, headroom)

    def __truediv__(self, count: Array | float) -> Ball:
        """By an exact number, or by way of its rounded reciprocal."""
        return _rounded(self.mid / count, [self.radius / count], 2)

    def power(self, exponent: float, units: float = 2 * LIBM_UNITS) -> Ball:
        """Of values that cannot be negative."""
        mid = _raised(self.mid, exponent)
        radius = np.abs(_raised(np.maximum(self.mid - self.radius, 0), exponent) - mid)
        if exponent >= 0:  # a negative power is steepest below
            radius = np.maximum(radius, np.abs(_raised(self.mid + self.radius, exponent) - mid))
        # An infinite base gives 0 to a negative power, and must still allow anything.
        return _rounded(mid, [radius, 0 * self.radius], units)

    def exp(self) -> Ball:
        mid = np.exp(self.mid)
        argument = self.radius + UNIT * np.fmin(self.size, 200)  # a change of base rounds
        return Ball(mid, mid * np.expm1(argument)).rounded(LIBM_UNITS)

    def sum(self, axes: Axes, distinct: float = np.inf) -> Ball:
        count = prod(self.mid.shape[axis] for axis in axes)
        return _sum(lambda measure: measure(self), axes, count, distinct)

    def interval(self, exact: bool = False) -> Interval:
        """`exact`: the caller knows that no step has rounded."""
        if exact:
            return Interval.point(self.mid)
        high = self.mid + self.radius
        is_bounded = np.isfinite(high)
        if every(is_bounded):
            return Interval(self.mid - self.radius, high)
        bounded = Interval.point(self.mid).widened(np.where(is_bounded, self.radius, 0))
        # A formula may reach an infinity, or turn it into NaN on the way.
        return bounded.or_nan(np.isinf(self.mid)).unconstrained(~is_bounded & np.isfinite(self.mid))


def _rounded(
    mid: Array,
    errors: Sequence[Array | float],
    units: float = 1,
    headroom: float = 1,
    size: Array | None = None,
) -> Ball:
    """With `errors`, and `units` roundings of its own."""
    size = np.abs(mid) if size is None else size
    radius = size * (TO_OVERFLOW * headroom)
    radius *= units * UNIT / (TO_OVERFLOW * headroom)
    least: Array | float = F32.min_normal
    for error in errors:  # those that broadcast share one pass
        if isinstance(error, float) or error.size < radius.size:
            least = least + error
        else:
            radius += error
    radius += least
    return Ball(mid, radius, size)


def _raised(values: Array, exponent: float) -> Array:
    """The usual powers of the norms go by square roots, which are several times quicker."""
    if exponent not in (-0.5, -0.75):
        return values**exponent
    root = np.sqrt(values)
    return np.asarray(1 / np.abs(root if exponent == -0.5 else root * np.sqrt(root)))


def _sum(
    over_terms: Callable[[Measure], Sequence[Array]], axes: Axes, count: int, distinct: float
) -> Ball:
    def moments(terms: Ball) -> list[Array]:
        if isinstance(terms.radius, float):
            inherited = np.array(terms.radius * prod(terms.mid.shape[axis] for axis in axes))
        else:
            inherited = add_up(axes, terms.radii)
        return [add_up(axes, terms.mid), add_up(axes, terms.mid, terms.mid), inherited]

    def losses(last_bit: Array) -> Array:
        def of_terms(terms: Ball) -> list[Array]:
            lost = np.square(last_bit) / terms.size
            return [add_up(axes, np.fmin(terms.size, lost, out=lost))]

        return over_terms(of_terms)[0]

    total, squares, inherited = over_terms(moments)
    return rounded_sum(total, squares, count, distinct, losses).widened(inherited)


def sum_by(add: Callable[[Array], Array], terms: Ball, count: int, distinct: float) -> Ball:
    """Sums that may share terms. `add` makes them, of `count` terms each at most."""

    def losses(last_bit: Array) -> Array:
        inverses = add(np.divide(1, terms.size, np.zeros_like(terms.mid), where=terms.size > 0))
        return np.asarray(last_bit * np.fmin(last_bit * inverses, count))

    total = rounded_sum(add(terms.mid), add(np.square(terms.mid)), count, distinct, losses)
    return total.widened(
        count * terms.radius if isinstance(terms.radius, float) else add(terms.radii)
    )


def rounded_sum(
    total: Array, squares: Array, count: int, distinct: float, losses: Callable[[Array], Array]
) -> Ball:
    """A sum of `count` exact terms in any order, given the sum of their squares.

    Terms that take few `distinct` values round the same way many times. Where most have one sign,
    so do those near the sum's last bit b: `losses(b)` bounds the sum of min(|t|, b^2 / |t|).
    """
    size, length = np.abs(total), np.sqrt(squares)
    of_total = TOTAL_COEFFICIENT * count**0.5 + count * min(0.5, 2 / distinct**0.5)
    radius = UNIT * min(count, NORM_COEFFICIENT) * count**0.5 * length + UNIT * of_total * size
    if count > _FEW and some(is_one_sided := size >= length):
        np.add(radius, losses(2 * UNIT * size), out=radius, where=is_one_sided | (count <= _LONG))
        np.minimum(radius, MOST_LOST * np.maximum(size, length), out=radius)
    # No partial sum can be longer than this, so only here can one overflow.
    radius += 0 * (length * (count**0.5 * TO_OVERFLOW))
    return Ball(total, radius, size)


def long_sum(
    terms: Callable[[Index], Ball], index: Index, axes: Axes, distinct: float = np.inf
) -> Ball:
    """`terms(index).sum(axes)`, without holding millions of terms at once."""
    parts = cut_along(index, axes)
    if len(parts) == 1:
        return terms(index).sum(axes, distinct)

    def over_terms(measure: Measure) -> list[Array]:
        measured = in_order(lambda part: measure(terms(part)), parts)
        return reduce(lambda sums, more: list(map(np.add, sums, more, strict=False)), measured)

    return _sum(over_terms, axes, prod(index[at].stop - index[at].start for at in axes), distinct)


def average(total: Ball, count: Array | int, is_whole: bool) -> Interval:
    """`is_whole`: the terms are small integers. Their tie at one half then has one right result."""
    mean = total / count
    if not is_whole:
        return mean.interval()
    # Any way of dividing by a power of two is exact.
    return Ball(mean.mid, mean.radius * (np.frexp(count)[0] != 0.5)).interval()


def _ball(value: Ball | float) -> Ball:
    return value if isinstance(value, Ball) else Ball(np.array(float(value)))


def distinct_products(trial: Trial[Case]) -> float:
    """About how many different terms a gradient's sum has."""
    return 1 if trial.case.may_have_equal_terms else np.inf


def distinct_values(trial: Trial[Case], role: str) -> float:
    """About how many different magnitudes the fill gives a tensor."""
    if trial.fill is Fill.EXACT or trial.case.may_have_equal_terms:
        return 1
    return 2 ** trial.case.tensors[role].format.precision
