"""Along each axis, resampling is a sparse matrix; the backward pass is its transpose."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from math import prod

import numpy as np

from opval.numerics.blocks import BLOCK_ELEMENTS, Index, blocks
from opval.numerics.formats import Array
from opval.numerics.masks import every
from opval.numerics.rounding import UNIT
from opval.numerics.threads import in_order
from opval.ops.resampling import Resampling
from opval.reference.common.ball import Ball
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_summed, is_byte
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

_NEXT_TO_NOTHING = 2.0**-400


class _Links:
    """Target += weight * source, for each link. Each target has a column of the two tables."""

    def __init__(self, targets: Array, sources: Array, weights: Array, length: int) -> None:
        used = np.flatnonzero(weights)
        used = used[np.argsort(targets[used], kind="stable")]
        columns = targets[used]
        rows = np.arange(used.size) - np.searchsorted(columns, columns)
        self._weights = np.zeros((rows.max(initial=-1) + 1, length))
        # Spare places take a 0 that is put after the last source, as 0 * Inf would be NaN.
        self._sources = np.full(self._weights.shape, -1)
        self._weights[rows, columns], self._sources[rows, columns] = weights[used], sources[used]

    def sources_of(self, targets: slice) -> Array:
        sources = self._sources[:, targets]
        return np.asarray(sources[sources >= 0])

    def to(self, targets: slice, first_source: int) -> _Links:
        """Only those to `targets`, for values that start at `first_source`."""
        part = copy(self)
        part._weights = self._weights[:, targets]
        part._sources = np.maximum(self._sources[:, targets] - first_source, -1)
        return part

    def apply(self, values: Array, axis: int) -> Array:
        before, after = values.shape[:axis], values.shape[axis + 1 :]
        padded = np.concatenate([values, np.zeros((*before, 1, *after))], axis)
        terms = padded.take(self._sources, axis)
        terms *= self._weights.reshape(*self._weights.shape, *[1] * len(after))
        return np.asarray(terms.sum(axis))


def _is_dyadic(size: int, new_size: int) -> bool:
    """Whether f32 holds every coordinate, however it is worked out, and weights have few bits."""
    return size * new_size < 2**22 and new_size / size in (1 / 4, 1 / 2, 1, 2, 4)


def _links(case: Resampling, size: int, new_size: int) -> list[_Links]:
    """The weights, how far each may be off because a coordinate is rounded to f32, and those that
    this may turn to 0 or from it."""
    outputs = np.arange(new_size)[:, None]
    centres = (2 * outputs + 1) * size / (2 * new_size) - 0.5
    if case.alg == "linear":
        # Clamped first, a coordinate beyond the edge gives the next input a weight of 0.
        centres = np.clip(centres, 0, size - 1)
    inputs = np.floor(centres) + np.arange(-1, 3)
    distances, slip = np.abs(inputs - centres), 4 * UNIT * (centres + 1)
    if case.alg == "linear":
        weights = np.maximum(1 - distances, 0)
        # Even where no coordinate is rounded, a weight of 0 may meet an Inf or a NaN.
        is_exact = size == new_size or _is_dyadic(size, new_size)
        errors = (distances <= 1 + slip) * (_NEXT_TO_NOTHING if is_exact else slip)
        doubts = np.abs(distances - 1) <= slip
    else:
        weights = (inputs == np.floor(centres + 0.5)) * 1.0
        # A tie is lost where a kernel that rounds the ratio of the sizes first falls short of it.
        scaled = (outputs + 0.5).astype(np.float32) * np.float32(size / new_size)
        is_sure = (distances == 0.5) & (scaled >= np.rint(centres + 0.5))
        doubts = ~is_sure & (np.abs(distances - 0.5) <= slip)
        errors = doubts * (1 + UNIT)
    ends = np.broadcast_to(outputs, inputs.shape), np.clip(inputs, 0, size - 1).astype(np.intp)
    targets, sources = (end.ravel() for end in (ends[::-1] if case.is_backward else ends))
    links = partial(_Links, targets, sources, length=size if case.is_backward else new_size)
    return [links(each.ravel()) for each in (weights, errors, doubts)]


def _fan(case: Resampling) -> int:
    """About how many terms one result has."""
    src, dst = (shape[2:] for shape in case.shape)
    per_axis = 2 if case.alg == "linear" else 1
    return prod(
        per_axis * (-(-b // a) + 1 if case.is_backward else 1)
        for a, b in zip(src, dst, strict=True)
    )


def draw(trial: Trial[Resampling]) -> dict[str, Array]:
    case = trial.case
    if case.is_backward:
        return {"diff_dst": draw_summed(trial, "diff_dst", _fan(case))}
    src = draw_summed(trial, "src", 4 * _fan(case), distinct=case.alg == "nearest")
    return {"src": src} | draw_attributes(trial, magnitude=2 if case.dtype[0].is_float else 32)


def expect(trial: Trial[Resampling], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    source, role = ("diff_dst", "diff_src") if case.is_backward else ("src", "dst")
    shape = case.tensors[role].shape
    spatial = range(2, len(shape))
    links = {axis: _links(case, case.shape[0][axis], case.shape[1][axis]) for axis in spatial}
    is_copy = case.alg == "nearest" and (not case.is_backward or trial.fill is Fill.EXACT)
    # So a result at one half has one right rounding.
    never_rounds = is_byte(case.tensors[source].format) and all(
        _is_dyadic(case.shape[0][axis], case.shape[1][axis]) for axis in spatial
    )

    def of_block(index: Index) -> Expectation:
        used, rows = links, slice(None)
        if (targets := index[2]) != slice(0, shape[2]):
            sources = np.concatenate([each.sources_of(targets) for each in links[2]])
            rows = slice(sources.min(), sources.max() + 1) if sources.size else slice(0, 1)
            used = links | {2: [each.to(targets, rows.start) for each in links[2]]}
        ball = Ball.load(
            trial, inputs, source, (*index[:2], rows, *(slice(None) for _ in spatial[1:]))
        )
        ball = ball if is_copy else ball.rounded(_fan(case) + 3 * len(spatial))
        mid, radius = ball.mid, np.broadcast_to(ball.radius, ball.mid.shape)
        is_free = np.zeros(mid.shape, bool)
        has_specials = not every(np.isfinite(mid))
        for axis, (weights, errors, doubts) in used.items():
            if has_specials:  # an Inf or a NaN that is in doubt may be taken, or left
                unsure = doubts.apply(is_free | ~np.isfinite(mid), axis)
                is_free = weights.apply(is_free, axis) + unsure > 0
            radius = weights.apply(radius, axis) + errors.apply(np.abs(mid) + radius, axis)
            mid = weights.apply(mid, axis)
        value = Ball(mid, radius).interval(
            exact=not radius.any() or (never_rounds and case.alg == "linear")
        )
        value = value.unconstrained(is_free if has_specials else None)
        return role, index, Epilogue(trial, inputs, index, role).finish(value)

    # A block of dst may come from many times as much of src.
    elements = BLOCK_ELEMENTS * min(prod(shape), size := inputs[source].size or 1) // size
    return in_order(of_block, blocks(shape, spatial[1:], elements))
