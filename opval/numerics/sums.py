"""Sums along axes by `einsum`, which needs no temporary and is quicker than `sum`."""

from functools import lru_cache
from string import ascii_letters

import numpy as np

from opval.numerics.formats import Array
from opval.numerics.layout import Shape

type Axes = tuple[int, ...]


def add_up(axes: Axes, *factors: Array) -> Array:
    """The sums of their products along `axes`, which are kept."""
    formula, kept = _einsum_plan(axes, factors[0].shape, len(factors))
    return np.asarray(np.einsum(formula, *factors)).reshape(kept)


@lru_cache(1024)
def _einsum_plan(axes: Axes, shape: Shape, factors: int) -> tuple[str, Shape]:
    names, summed = ascii_letters[: len(shape)], {axis % len(shape) for axis in axes}
    left = "".join(name for axis, name in enumerate(names) if axis not in summed)
    kept = tuple(1 if axis in summed else size for axis, size in enumerate(shape))
    return f"{','.join([names] * factors)}->{left}", kept
