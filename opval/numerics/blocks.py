"""Walking a tensor in blocks that fit the cache."""

from collections.abc import Collection, Iterator
from itertools import product
from math import prod

from opval.numerics.formats import Array
from opval.numerics.layout import Shape

type Index = tuple[slice, ...]

BLOCK_ELEMENTS = 2**16
# For one quick pass, such as a copy, a thread takes this many at a time.
PIECE_ELEMENTS = 2**20
_ALL = slice(None)


def blocks(
    shape: Shape, whole: Collection[int] = (), elements: int = BLOCK_ELEMENTS
) -> Iterator[Index]:
    """Slices that tile `shape` with about `elements` each, never cutting an axis in `whole`."""
    if 0 in shape:
        return iter(())
    if prod(shape) <= elements:
        return iter([tuple([slice(0, size) for size in shape])])
    steps = list(shape)
    for axis in [*whole, *(axis for axis in reversed(range(len(shape))) if axis not in whole)]:
        if axis not in whole:
            steps[axis] = min(shape[axis], max(1, elements))
        elements //= steps[axis]
    return product(
        *(
            [slice(start, min(start + step, size)) for start in range(0, size, step)]
            for size, step in zip(shape, steps, strict=True)
        )
    )


def cut_along(index: Index, axes: Collection[int]) -> list[Index]:
    """A block that had to keep `axes` whole, cut along just those if it is very large."""
    shape = tuple(part.stop - part.start for part in index)
    if prod(shape) <= PIECE_ELEMENTS:
        return [index]
    return [
        tuple(part if axis in axes else index[axis] for axis, part in enumerate(block))
        for block in blocks(shape, [axis for axis in range(len(shape)) if axis not in axes])
    ]


def pick(array: Array, index: Index) -> Array:
    """The part of `array` that broadcasts to a block."""
    if 1 not in array.shape:
        return array[index]
    return array[tuple([_ALL if n == 1 else at for n, at in zip(array.shape, index, strict=True)])]
