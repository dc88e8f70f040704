"""Walking a tensor whose results depend on whole lines, however long those are."""

from collections.abc import Callable, Collection, Iterator
from functools import reduce

import numpy as np

from opval.numerics.blocks import Index, blocks, cut_along
from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.numerics.threads import in_order


def by_lines[R](
    shape: Shape, axes: Collection[int], prepare: Callable[[Index], Callable[[Index], R]]
) -> Iterator[R]:
    """`prepare` gets a block of whole lines along `axes`, and gives what works out a part of it.

    The only part is the block itself, unless its line is too long to hold in float64.
    """
    wholes = list(blocks(shape, axes))
    if wholes and len(cut_along(wholes[0], axes)) > 1:
        for whole in wholes:
            yield from in_order(prepare(whole), cut_along(whole, axes))
    else:
        yield from in_order(lambda whole: prepare(whole)(whole), wholes)


def last_kept[R](work: Callable[[Index], R]) -> Callable[[Index], R]:
    """So that a block of one part is worked out once. `lru_cache` takes longer to make."""
    last: list[tuple[Index, R]] = []

    def kept(part: Index) -> R:
        for known, result in last[:1]:
            if known == part:
                return result
        last[:] = [(part, result := work(part))]
        return result

    return kept


def combined(
    combine: np.ufunc, measure: Callable[[Index], Array], whole: Index, axes: Collection[int]
) -> Array:
    """One result for each line, from a result for each of its parts."""
    if len(parts := cut_along(whole, axes)) == 1:
        return measure(whole)
    return np.asarray(reduce(combine, in_order(measure, parts)))
