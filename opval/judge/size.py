"""How large an error is."""

import numpy as np

from opval.numerics.formats import Array, Format
from opval.results import ErrorSize

# A bound on an f32 result is a few times 2^-24 of the terms that went into it.
_TERMS_PER_BOUND = 2.0**22
# What bf16 arithmetic does to f32, and FP8 arithmetic to a 16-bit type, with room for a few steps.
_IMPRECISE_F32 = 2.0**-6
_IMPRECISE_NARROW = 2.0**-3


def peak_of(values: Array) -> float:
    return float(np.abs(values).max(initial=0, where=np.isfinite(values)))


def measure(
    got: Array,
    low: Array,
    high: Array,
    format: Format,
    radius: Array | float = 0.0,
    peak: float = 0.0,
    shares_scale: bool = False,
) -> ErrorSize:
    """Of `got` against the values from `low` to `high`, as rounded to `format`.

    `radius` is the bound before that rounding, and `peak` the largest expected value nearby.
    `shares_scale` says that all those values are of one scale, however small this one came out.
    """
    got, low, high = (np.asarray(each, np.float64) for each in (got, low, high))
    nearest = np.clip(got, low, high)
    beyond = np.abs(got - nearest)
    if not np.isfinite(beyond).all():
        return ErrorSize(np.inf, np.inf, np.inf, np.inf, is_gross=True)
    is_bounded = np.isfinite(low) & np.isfinite(high)
    expected = np.where(is_bounded, low / 2 + high / 2, nearest)
    error, step = np.abs(got - expected), _step(expected, format)
    bound = np.maximum(np.abs(nearest - expected), step / 2)
    terms = np.fmin(radius * _TERMS_PER_BOUND, peak)
    scale = np.maximum(np.maximum(np.abs(expected), terms), format.min_normal or 1)
    imprecise = _IMPRECISE_F32 if format.precision > 16 else _IMPRECISE_NARROW
    return ErrorSize(
        absolute=float(error.max()),
        ulps=float((error / step).max()),
        over_bound=float((error / bound).max()),
        relative=float((beyond / np.maximum(scale, peak * shares_scale)).max()),
        is_gross=bool((beyond > np.maximum(imprecise * scale, step)).any()),
    )


def _step(values: Array, format: Format) -> Array:
    """The distance between neighbouring values of `format` there."""
    if not format.is_float:
        return np.ones_like(values)
    _, exponents = np.frexp(np.maximum(np.abs(values), format.min_normal))
    return np.ldexp(1.0, exponents - format.precision)
