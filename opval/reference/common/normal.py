"""The normal distribution function, in a third of SciPy's time and without its import."""

from functools import cache
from math import erfc

import numpy as np

from opval.numerics.formats import Array

# Below these it is under 1e-50, and above them 1 in float64.
_FIRST, _LAST = -15, 9
_STEPS_PER_UNIT = 256


@cache
def _nodes() -> tuple[Array, Array]:
    """The function and its slope, at each step."""
    x = np.arange(_FIRST * _STEPS_PER_UNIT, _LAST * _STEPS_PER_UNIT + 1) / _STEPS_PER_UNIT
    values = np.fromiter(map(erfc, (x * -(0.5**0.5)).tolist()), float) / 2
    slopes = np.exp(-x * x / 2) / np.sqrt(2 * np.pi)
    values[0] = slopes[0] = 0
    return values, slopes


def normal_cdf(x: Array) -> Array:
    """By a cubic from the nearest step: within 1e-9 of itself from -6 up, and 1e-7 in the tail."""
    values, slopes = _nodes()
    x = np.clip(x, _FIRST, _LAST)
    steps = np.rint(x * _STEPS_PER_UNIT)
    at = steps.astype(np.intp) - _FIRST * _STEPS_PER_UNIT  # any number for a NaN
    gap = x - steps * (1 / _STEPS_PER_UNIT)
    bend = steps * gap * (1 / _STEPS_PER_UNIT)
    series = gap * (1 + bend * (bend * (1 / 6) - 0.5) - gap * gap * (1 / 6))
    return np.asarray(values.take(at, mode="clip") + slopes.take(at, mode="clip") * series)
