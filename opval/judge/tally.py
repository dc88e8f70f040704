"""Judging every element of one output, block by block, and describing what is wrong."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np

from opval.judge.accepted import accepted
from opval.judge.bias import BiasMeter
from opval.judge.exact import Match
from opval.judge.interval import Interval, Shares
from opval.judge.size import measure, peak_of
from opval.numerics.blocks import Index
from opval.numerics.codes import widened
from opval.numerics.formats import Array, Format
from opval.numerics.layout import Shape
from opval.numerics.masks import every, some
from opval.numerics.rounding import round_quickly
from opval.results import ErrorSize, Fill

WORST_SHOWN = 5
_PLACES_KEPT = 4096
_GRID = (32, 64)
_SAMPLED = 2**12


def show_number(value: float) -> str:
    """With enough digits to tell it from its neighbours."""
    if isinstance(value, int):
        return str(value)
    with np.errstate(over="ignore"):
        return f"{value:.10g}" if float(np.float32(value)) == value else repr(value)


@dataclass(frozen=True)
class Miss:
    index: tuple[int, ...]
    got: float
    low: float
    high: float
    severity: float

    def __str__(self) -> str:
        if self.low < self.high:
            middle, bound = self.low / 2 + self.high / 2, self.high / 2 - self.low / 2
            expected = f"{middle:.9g} +- {bound:.2g}"
            if not np.isfinite(bound):
                expected = f"{self.low:.9g} to {self.high:.9g}"
        else:
            expected = f"exactly {show_number(self.low)}"
        return f"{list(self.index)}: expected {expected}, got {show_number(self.got)}"


class Tally:
    def __init__(self, got: Array, format: Format, fill: Fill | None = None) -> None:
        self.got, self.format = got, format
        self._measures = fill is Fill.RANDOM  # also find how much of its bound the output uses
        self._shares_scale = fill is Fill.EXACT or not format.is_float
        self._error = ErrorSize()
        self.judged = self.wrong = self.wrong_nans = 0
        self.worst: list[Miss] = []
        # One row of coordinates for each of the first wrong elements.
        self.places = np.empty((0, got.ndim), np.intp)
        self.bias = BiasMeter(format)
        self.bound_used: float | None = None
        self._first: Array | Shape = got.shape
        self._last: Array | int = 0

    @cached_property
    def grid(self) -> Array:
        return np.zeros(np.minimum(self._sheet, _GRID), np.int64)

    @property
    def error(self) -> ErrorSize:
        return replace(self._error, share=self.wrong / self.got.size)

    @property
    def bias_error(self) -> ErrorSize:
        """Against the correctly rounded result, of a sample whose elements are all in bounds."""
        got, best, width = self.bias.sample
        size = measure(got, best, best, self.format)
        used = float((2 * np.abs(got - best) / width).max())
        return ErrorSize(size.absolute, size.ulps, used)

    @property
    def _sheet(self) -> tuple[int, int]:
        return prod(self.got.shape[:-1]), self.got.shape[-1]

    def add(self, index: Index, expected: Interval | Match) -> None:
        if not isinstance(expected, Interval):
            self._match(index, expected)
            return
        kind = np.float32 if self.format.is_float else np.float64
        got = np.ascontiguousarray(self.got[index], kind)  # on which comparisons are quickest
        self.judged += got.size
        if isinstance(expected, Shares):
            expected = expected.given(got, self.format)
        low = round_quickly(expected.low, self.format)
        if expected.is_point:
            inside = got == low
        else:
            high = round_quickly(expected.high, self.format)
            inside = (got >= low) & (got <= high)
            if self.bound_used is None and self._measures:
                self.bound_used = self._share_of_bound(got, expected)
            if expected.unbiased:
                self.bias.add(got, expected, high - low)
        if every(inside):
            return
        if self.format.is_float and self.format.has_nan:  # the edge fill has many of these
            may_be_nan = np.isnan(low)
            inside |= np.isnan(got) & (
                may_be_nan if expected.nan_allowed is None else may_be_nan | expected.nan_allowed
            )
        if not every(inside):
            self._examine(index, expected, got, ~inside)

    def _match(self, index: Index, expected: Match) -> None:
        got = self.got[index]
        self.judged += got.size
        if some(wrong := ~expected.accepts(got)):
            right = widened(expected.values[wrong], self.format)
            places = np.argwhere(wrong) + [part.start for part in index]
            values = widened(got[wrong], self.format)
            self._record(places, values, right, right)
            self._measure(values, right, right, 0.0, widened(expected.values, self.format))

    def _share_of_bound(self, got: Array, expected: Interval) -> float | None:
        """On a sample, and beyond what rounding to the output type explains."""
        if not self.format.is_float:
            return None
        values, low, high = (a.reshape(-1)[:_SAMPLED] for a in (got, expected.low, expected.high))
        rounding = np.maximum(np.abs(values), self.format.min_normal) * 2.0**-self.format.precision
        shares = (np.abs(2 * values - low - high) - 2 * rounding) / (high - low)
        return float(shares.max(initial=0, where=np.isfinite(shares)))

    def _examine(self, index: Index, expected: Interval, block: Array, doubtful: Array) -> None:
        """The careful test, for the few elements that the quick one did not clear."""
        at = np.flatnonzero(doubtful)

        def select(values: Array) -> Array:
            if values.shape != block.shape:
                values = np.broadcast_to(values, block.shape)
            return values.take(at)

        got = block.take(at).astype(np.float64)
        nan_allowed = None if expected.nan_allowed is None else select(expected.nan_allowed)
        ends = Interval(select(expected.low), select(expected.high), nan_allowed)
        low, high, may_be_nan = accepted(ends, self.format)
        # No standard says what stands for NaN in a format that has none.
        right = may_be_nan & np.isnan(got) if self.format.has_nan else may_be_nan
        wrong = ~(right | ((got >= low) & (got <= high)))
        if some(wrong):
            places = np.transpose(np.unravel_index(at[wrong], block.shape))
            self._record(
                places + [part.start for part in index], got[wrong], low[wrong], high[wrong]
            )
            radius = (select(expected.high) - select(expected.low))[wrong] / 2
            block = np.clip(expected.low / 2 + expected.high / 2, self.format.min, self.format.max)
            self._measure(got[wrong], low[wrong], high[wrong], radius, block)

    def _measure(
        self, got: Array, low: Array, high: Array, radius: Array | float, block: Array
    ) -> None:
        """`block` holds the expected values around them."""
        peak = peak_of(np.asarray(block, np.float64))
        self._error |= measure(got, low, high, self.format, radius, peak, self._shares_scale)

    def _record(self, places: Array, got: Array, low: Array, high: Array) -> None:
        self.wrong += len(places)
        self.wrong_nans += int((got != got).sum())
        self.places = np.concatenate([self.places, places[: _PLACES_KEPT - len(self.places)]])
        sheet = np.divmod(np.ravel_multi_index(tuple(places.T), self.got.shape), self._sheet[1])
        cells = (
            at * n // size for at, n, size in zip(sheet, self.grid.shape, self._sheet, strict=True)
        )
        np.add.at(self.grid.reshape(-1), np.ravel_multi_index(tuple(cells), self.grid.shape), 1)
        self._first = np.minimum(self._first, [column.min() for column in places.T])
        self._last = np.maximum(self._last, [column.max() for column in places.T])
        scale = np.maximum(high - low, np.abs(low) * 2.0**-self.format.precision)
        severity = np.nan_to_num(np.maximum(1.0 * low - got, 1.0 * got - high) / scale, nan=np.inf)
        bar = np.partition(severity, -(count := min(WORST_SHOWN, len(severity))))[-count]
        for at in [*np.flatnonzero(severity > bar), *np.flatnonzero(severity == bar)[:count]]:
            index = tuple(places[at].tolist())
            self.worst.append(Miss(index, *(a[at].item() for a in (got, low, high, severity))))
        self.worst = sorted(self.worst, key=lambda miss: -miss.severity)[:WORST_SHOWN]

    @property
    def extent(self) -> str:
        """The smallest box that holds every wrong element, as slices."""
        spans = zip(np.ravel(self._first), np.ravel(self._last), strict=True)
        return "[" + ", ".join(f"{a}" if a == b else f"{a}:{b + 1}" for a, b in spans) + "]"
