"""Work on boolean arrays, where NumPy's usual way is several times slower."""

import numpy as np

from opval.numerics.formats import Array


def some(mask: Array) -> bool:
    return bool(np.count_nonzero(mask))


def every(mask: Array) -> bool:
    return bool(np.count_nonzero(mask) == mask.size)


def select(mask: Array, chosen: Array, other: Array | None = None) -> Array:
    """`np.where` for float64 and a mask without pattern, on which its branches are mispredicted.

    `other` is 0 if it is not given.
    """
    ones = np.negative(mask, dtype=np.int64)
    if other is None:
        return np.asarray(ones & chosen.view(np.int64)).view(np.float64)
    rest = other.view(np.int64)
    return np.asarray((chosen.view(np.int64) ^ rest) & ones ^ rest).view(np.float64)
