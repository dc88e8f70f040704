"""Values with the variance of their error, for long chains of products.

A radius grows by the sum of the weights' magnitudes at each product, and so is useless after a few
steps. Rounding errors are independent of the weights' signs, and really add up in squares.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT
from opval.reference.common.ball import NORM_COEFFICIENT, TOTAL_COEFFICIENT

# Chance exceeds 7.1 standard deviations once in 1e12. The rest is for errors that repeat.
SIGMAS = 8.0
_SUM_SIGMAS = 7.1
_LEAST_VARIANCE = F32.min_normal**2


class Estimate:
    """Operators add no rounding of their own: `noisy` adds that of the steps around a value."""

    def __init__(self, mean: Array, variance: Array) -> None:
        self.mean, self.variance = mean, variance

    @staticmethod
    def of(values: Array, relative: float = 0.0) -> Estimate:
        mean = np.asarray(values, np.float64)
        return Estimate(mean, np.square(mean * relative))

    @staticmethod
    def stacked(parts: Sequence[Estimate], axis: int) -> Estimate:
        means, variances = [part.mean for part in parts], [part.variance for part in parts]
        return Estimate(np.stack(means, axis), np.stack(variances, axis))

    @cached_property
    def square(self) -> Array:
        return self.mean * self.mean

    @property
    def radius(self) -> Array:
        return SIGMAS * np.sqrt(self.variance + _LEAST_VARIANCE)

    def noisy(self, relative: float, absolute: float = 0.0) -> Estimate:
        """With further errors of these standard deviations."""
        variance = self.square * relative**2
        variance += self.variance
        return Estimate(self.mean, variance + absolute**2 if absolute else variance)

    def moved(self, move: Callable[[Array], Array]) -> Estimate:
        """With its elements rearranged, as by a reshape."""
        return Estimate(move(self.mean), move(self.variance))

    def __getitem__(self, index: Any) -> Estimate:
        return Estimate(self.mean[index], self.variance[index])

    def __add__(self, other: Estimate) -> Estimate:
        return Estimate(self.mean + other.mean, self.variance + other.variance)

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.mean - other.mean, self.variance + other.variance)

    def __neg__(self) -> Estimate:
        return Estimate(-self.mean, self.variance)

    def __rsub__(self, number: float) -> Estimate:
        return Estimate(number - self.mean, self.variance)

    def __mul__(self, other: Estimate) -> Estimate:
        variance = (self.square + self.variance) * other.variance
        variance += other.square * self.variance
        return Estimate(self.mean * other.mean, variance)

    def mapped(self, values: Array, slope: Array, curvature: float) -> Estimate:
        """A function's `values`, given its slope and the most by which that changes per unit."""
        steepest = np.sqrt(self.variance)
        steepest *= curvature * SIGMAS / 2
        steepest += np.abs(slope)
        return Estimate(values, steepest * steepest * self.variance)

    def times(self, weights: Estimate, terms: int, relative: float = 0.0) -> Estimate:
        """A matrix product, summed in f32 among `terms` terms that each err by `relative`.

        Exact weights have a variance of no dimensions.
        """
        unit = UNIT * terms**0.5 / _SUM_SIGMAS
        spread = self.square * ((unit * NORM_COEFFICIENT) ** 2 + relative**2) + self.variance
        variance = spread @ weights.square
        if weights.variance.ndim:
            variance += (self.square + self.variance) @ weights.variance
        return Estimate(self.mean @ weights.mean, variance).noisy(unit * TOTAL_COEFFICIENT)

    def interval(self) -> Interval:
        radius = self.radius
        return Interval(self.mean - radius, self.mean + radius)
