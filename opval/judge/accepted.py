"""The values of an output's type that an interval accepts."""

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.formats import Array, Format
from opval.numerics.rounding import round_to


def accepted(expected: Interval, format: Format) -> tuple[Array, Array, Array]:
    """The least and the greatest, and where a NaN is right too."""
    if format.is_float:
        expected = expected.maybe_rounded()  # rounding by way of f32 is as right as rounding once
    low, high = round_to(expected.low, format), round_to(expected.high, format)
    may_be_nan = np.isnan(low)
    if expected.nan_allowed is not None:
        may_be_nan = may_be_nan | expected.nan_allowed
    if format.is_float and format.bits <= 8:
        # Their standards define a saturating conversion beside the one that overflows.
        if not format.has_inf:
            may_be_nan |= format.has_nan & (np.isinf(low) | np.isinf(high))
        low, high = np.minimum(low, format.max), np.maximum(high, format.min)
    return low, high, may_be_nan
