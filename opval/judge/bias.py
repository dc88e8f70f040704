"""The test on a whole tensor, for errors that are each allowed but are biased."""

import numpy as np

from opval.judge.interval import Dithered, Interval
from opval.numerics.formats import Array, Format
from opval.numerics.rounding import round_quickly

LEAST_COUNT = 256
LEAST_EFFECT = 0.02  # as a share of each element's bound
LEAST_SIGMAS = 7.0
_ENOUGH = 2**15


class BiasMeter:
    """Errors against the correctly rounded result, both by sign and away from zero."""

    def __init__(self, format: Format) -> None:
        self._format = format
        self._count, self._least_effect = 0, LEAST_EFFECT
        self._upward = self._outward = self._to_nearest = self._squares = 0.0
        self._last: tuple[Array, ...] = ()

    def add(self, got: Array, expected: Interval, width: Array) -> None:
        if self._count >= _ENOUGH or not self._format.is_float:
            return
        if isinstance(expected, Dithered):
            best, self._least_effect = expected.mean, LEAST_EFFECT + Dithered.DOUBT
        else:
            best = round_quickly((expected.low + expected.high) / 2, self._format)
        errors = 2 * (got - best) / width
        # Elements with one right answer, or none in the normal range, say nothing of a bias.
        usable = np.isfinite(errors) & (np.abs(best) >= self._format.min_normal)
        errors = errors[usable]
        self._count += errors.size
        if errors.size:
            self._last = usable, got, best, width
        self._upward += float(errors.sum())
        self._outward += float(errors @ np.sign(best[usable]))
        if isinstance(expected, Dithered):
            means = best[usable]
            self._to_nearest += float(errors @ np.sign(round_quickly(means, self._format) - means))
        self._squares += float(errors @ errors)

    @property
    def sample(self) -> list[Array]:
        """Of the last block that counted: the values, the correctly rounded ones, the widths."""
        usable, *arrays = self._last
        return [np.broadcast_to(array, usable.shape)[usable] for array in arrays]

    def biases(self) -> dict[str, float]:
        """Each direction of a bias, with the mean error as a share of the bound."""
        if self._count < LEAST_COUNT:
            return {}
        least = max(self._least_effect * self._count, LEAST_SIGMAS * self._squares**0.5)
        totals = {
            "upward": self._upward,
            "downward": -self._upward,
            "away from zero": self._outward,
            "toward zero": -self._outward,
            "toward the nearer neighbour": self._to_nearest,
            "toward the farther neighbour": -self._to_nearest,
        }
        return {way: total / self._count for way, total in totals.items() if total > least}
