"""Per element, the values that correct arithmetic can reach."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from typing import ClassVar

import numpy as np

from opval.numerics.formats import Array, Format
from opval.numerics.masks import every, some

# Stands in for Inf in a radius, where Inf - Inf would make a NaN.
_HUGE = 1e300


@dataclass(slots=True)  # never changed, but a frozen one takes twice as long to make
class Interval:
    """Float64 bounds, not yet rounded to the output type. NaN bounds demand a NaN."""

    low: Array
    high: Array  # the same object as `low` for single values
    nan_allowed: Array | None = None
    # Whether errors are rounding noise around the middle, so that their mean must be near zero.
    unbiased: bool = False

    @staticmethod
    def point(values: Array | float) -> Interval:
        exact = np.asarray(values, np.float64)
        return Interval(exact, exact)

    @staticmethod
    def hull(candidates: Sequence[Array]) -> Interval:
        """The span of some results. Where only some are NaN, anything may come out."""
        if len(candidates) == 1:
            return Interval.point(candidates[0])
        low, high = reduce(np.minimum, candidates), reduce(np.maximum, candidates)
        is_nan = np.isnan(low)
        if not some(is_nan):
            return Interval(low, high)
        return Interval(low, high).unconstrained(is_nan & ~np.isnan(reduce(np.fmax, candidates)))

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    @property
    def ends(self) -> tuple[Array, ...]:
        return (self.low,) if self.is_point else (self.low, self.high)

    @property
    def magnitude(self) -> Array:
        """The largest absolute value, kept finite."""
        largest: Array = np.abs(self.low) if self.is_point else np.maximum(-self.low, self.high)
        return np.fmin(largest, _HUGE, out=largest)

    def at(self, index: tuple[slice, ...]) -> Interval:
        ends = [end[index] for end in self.ends]
        if self.nan_allowed is None:
            return Interval(ends[0], ends[-1])
        return Interval(ends[0], ends[-1], np.broadcast_to(self.nan_allowed, self.low.shape)[index])

    def widened(self, radius: Array | float) -> Interval:
        return Interval(self.low - radius, self.high + radius, self.nan_allowed)

    def unconstrained(self, where: Array | None) -> Interval:
        """With no constraint at all `where`."""
        if where is None or not some(where):
            return self
        low, high = np.where(where, -np.inf, self.low), np.where(where, np.inf, self.high)
        return Interval(low, high, self.nan_allowed).or_nan(where)

    def or_nan(self, where: Array) -> Interval:
        if not some(where):
            return self
        allowed = where if self.nan_allowed is None else where | self.nan_allowed
        return Interval(self.low, self.high, allowed)

    def maybe_rounded(self) -> Interval:
        """After a step that may be rounded to f32, or be fused with the next and not be."""
        low = np.asarray(self.low.astype(np.float32), np.float64)
        if self.is_point and every(low == self.low):
            return self
        if self.is_point:
            high = np.maximum(low, self.high)
        else:
            high = np.asarray(self.high.astype(np.float32), np.float64)
            np.maximum(high, self.high, out=high)
        return Interval(np.minimum(low, self.low, out=low), high, self.nan_allowed)

    def flushed(self, format: Format) -> Interval:
        """With zero allowed wherever a subnormal of `format` is."""
        positive = (self.low > 0) & (self.low < format.min_normal)
        negative = (self.high < 0) & (self.high > -format.min_normal)
        if not (some(positive) or some(negative)):
            return self
        low, high = np.where(positive, 0.0, self.low), np.where(negative, -0.0, self.high)
        return Interval(low, high, self.nan_allowed)


@dataclass(slots=True)
class Dithered(Interval):
    """Elements that are rounded up or down by chance."""

    DOUBT: ClassVar[float] = 0.125  # the share of the bound by which `mean` may be off

    _: KW_ONLY
    mean: Array  # NaN where it is not known so closely


@dataclass(slots=True)
class Shares(Interval):
    """Elements that may divide a total among them in several ways, of which `usual` is one."""

    _: KW_ONLY
    usual: Array
    axes: tuple[int, ...]  # along which the total is taken

    def given(self, got: Array, format: Format) -> Interval:
        """Where `got` has another total, it is held to the usual way."""
        gap = np.abs((got - self.usual).sum(self.axes, keepdims=True))
        size = np.abs(self.usual).sum(self.axes, keepdims=True)
        is_off = gap > size * 2.0 ** (3 - format.precision)
        low, high = (np.where(is_off, self.usual, end) for end in (self.low, self.high))
        return Interval(low, high)
