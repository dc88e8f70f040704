"""Bounds for products that a fused operator computes on its way."""

import numpy as np

from opval.numerics.formats import F32, Array, Format
from opval.numerics.rounding import UNIT
from opval.reference.common.ball import NORM_COEFFICIENT, TOTAL_COEFFICIENT, Ball


def sum_error(terms: int, total: Array, squares: Array) -> Array:
    """Of an f32 sum in any order, given the sum of its terms' squares."""
    spread = NORM_COEFFICIENT * np.sqrt(squares) + TOTAL_COEFFICIENT * np.abs(total)
    return UNIT * terms**0.5 * spread


def dot(left: Array, right: Array) -> Ball:
    """`left @ right.T` of exact factors."""
    total = left @ right.T
    return Ball(total, sum_error(left.shape[1], total, np.square(left) @ np.square(right).T))


def rounding_error(format: Format, sizes: Array) -> Array:
    """Of one rounding of values up to `sizes`, which are not known exactly."""
    error = 2.0**-format.precision * sizes + format.min_subnormal / 2
    return np.where(sizes > format.max, np.inf, error)


def rounding_noise(format: Format, total: Array, squares: Array, sizes: Array) -> Array | float:
    """What a sum loses when each term is first rounded to `format`.

    The roundings are independent, but for those of equal terms, which move the total.
    """
    if format.precision >= F32.precision:
        return 0.0
    likely = NORM_COEFFICIENT * np.sqrt(squares) + np.abs(total)
    return 2.0**-format.precision * np.minimum(likely, sizes)
