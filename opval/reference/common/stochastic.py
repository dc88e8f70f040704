"""Stochastic rounding: either neighbour, each so often that the mean is right."""

from dataclasses import replace

import numpy as np

from opval.judge.interval import Dithered, Interval
from opval.numerics.formats import Format
from opval.numerics.rounding import round_to_multiple, spacing


def dithered(value: Interval, format: Format, may_flush: bool, is_spread: bool) -> Interval:
    """`is_spread`: the values lie evenly between neighbours, so that their mean can be tested."""
    low, high = (
        np.where(np.isfinite(end), round_to_multiple(end, spacing(end, format), mode), end)
        for end, mode in ((value.low, "floor"), (value.high, "ceil"))
    )
    # Beyond the largest value, the conversion may saturate.
    ends = Interval(np.minimum(low, format.max), np.maximum(high, format.min), value.nan_allowed)
    if may_flush:
        flushed = value.flushed(format)
        ends = replace(
            ends, low=np.minimum(ends.low, flushed.low), high=np.maximum(ends.high, flushed.high)
        )
    if not is_spread:
        return ends
    is_sharp = (value.high - value.low <= Dithered.DOUBT * (high - low)) & (
        value.magnitude < format.max
    )
    mean = np.where(is_sharp, (value.low + value.high) / 2, np.nan)
    return Dithered(ends.low, ends.high, value.nan_allowed, unbiased=True, mean=mean)
