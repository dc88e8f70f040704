"""The mask of dropout."""

from collections.abc import Iterator
from math import prod

import numpy as np

from opval.judge.exact import Exact
from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.numerics.philox import is_kept
from opval.ops.common.dropout import Dropout, DropoutCase
from opval.reference.common.trial import Expectation


def dropout_mask(shape: Shape, index: Index, dropout: Dropout) -> Array:
    """Of one block of a row-major tensor."""
    along = np.ix_(*(np.arange(*at.indices(n)) for at, n in zip(index, shape, strict=True)))
    places = sum(at * prod(shape[axis + 1 :]) for axis, at in enumerate(along))
    return is_kept(np.asarray(places), *dropout)


def with_mask(case: DropoutCase, others: Iterator[Expectation]) -> Iterator[Expectation]:
    yield from others
    if case.dropout and case.dropout_mask:
        for index in blocks(shape := case.tensors["dst"].shape):
            mask = dropout_mask(shape, index, case.dropout)
            yield "dropout_mask", index, Exact(mask.view(np.uint8))
