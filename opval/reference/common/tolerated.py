"""A driver's reference, widened by a kernel's stated tolerance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from opval.judge.exact import Match
from opval.judge.interval import Interval
from opval.numerics.arithmetic import Accuracy
from opval.numerics.formats import Array
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial


@dataclass(frozen=True)
class Tolerated:
    reference: Reference
    tolerance: Accuracy

    def draw(self, trial: Trial[Any]) -> dict[str, Array]:
        return self.reference.draw(trial)

    def expect(self, trial: Trial[Any], inputs: Inputs) -> Iterator[Expectation]:
        for role, index, expected in self.reference.expect(trial, inputs):
            if isinstance(expected, Interval):
                yield role, index, _widened(expected, self.tolerance)
            else:
                yield role, index, _Near(expected, self.tolerance)


@dataclass(frozen=True)
class _Near:
    exact: Match
    tolerance: Accuracy

    @property
    def values(self) -> Array:
        return self.exact.values

    def accepts(self, got: Array) -> Array:
        near, values = _widened(Interval.point(self.values), self.tolerance), got.astype(np.float64)
        return np.asarray(self.exact.accepts(got) | ((near.low <= values) & (values <= near.high)))


def _widened(expected: Interval, tolerance: Accuracy) -> Interval:
    """Each end by its own size, so that one that is infinite leaves the other in place."""
    low, high = (
        end
        + sign * (tolerance.relative * np.nan_to_num(np.abs(end), posinf=0) + tolerance.absolute)
        for sign, end in ((-1, expected.low), (1, expected.high))
    )
    return Interval(low, high, expected.nan_allowed)
