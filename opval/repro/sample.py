"""What a reproducer holds: one fill's buffers before the call, and the right results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntFlag
from typing import Any

import numpy as np

from opval.checking.arena import Arena, Placement
from opval.checking.check import PLACEMENTS, POISONS, reference_of
from opval.checking.stage import Stage
from opval.engines.common.protocol import Kernel
from opval.judge.accepted import accepted
from opval.judge.exact import Exact, Match
from opval.judge.interval import Interval
from opval.judge.tolerance import Near
from opval.numerics.buffer import Buffer
from opval.numerics.codes import widened
from opval.numerics.formats import Array, Format
from opval.numerics.layout import Layout
from opval.ops.common.case import Access
from opval.reference.common.trial import Trial, draw_inputs
from opval.results import Fill


class Also(IntFlag):
    """The harnesses have the same numbers."""

    NAN = 1  # a NaN is right too
    SIGN = 2  # a zero must have the sign of `low`


# For one element: its place in memory, the least and greatest right value, and what else holds.
type Row = tuple[int, float, float, int]


@dataclass(frozen=True)
class Sample:
    stage: Stage  # which owns the memory
    buffers: Mapping[str, Buffer]
    placement: Placement
    poison: int
    expected: Mapping[str, list[Row]]  # by output, in row-major order and then its padding


def sample_of(trial: Trial[Any], kernel: Kernel) -> Sample:
    case, reference = trial.case, reference_of(trial.case)
    inputs, stage = draw_inputs(reference, trial), Stage(Arena(), case, kernel)
    placement, poison = PLACEMENTS[trial.fill], POISONS[trial.fill]
    stage.lay_out(inputs, placement, poison)
    columns = {
        role: [np.zeros(tensor.shape, object) for _ in range(3)]
        for role, tensor in case.tensors.items()
        if Access.WRITE in tensor.access and not case.is_empty
    }
    for role, index, block in reference.expect(trial, inputs) if columns else ():
        for column, part in zip(
            columns[role], _bounds(block, case.tensors[role].format), strict=True
        ):
            column[index] = part
    # Inf gives NaN with the zeros in another tensor's padding, and a post-op makes anything of it.
    is_finite = trial.fill is not Fill.EDGE and not case.has_own_data
    slack = 0.0 if is_finite or case.texts.get("post_ops", "none") == "none" else np.inf
    expected = {
        role: list(
            _rows(stage.buffers[role], ends, (-slack, slack, int(Also.NAN) * (not is_finite)))
        )
        for role, ends in columns.items()
    }
    return Sample(stage, stage.buffers, placement, poison, expected)


def _rows(buffer: Buffer, columns: list[Array], padding: tuple[float, float, int]) -> Iterator[Row]:
    places = _places(buffer.layout)
    real = places[tuple(map(slice, buffer.layout.shape))]
    yield from zip(*(column.reshape(-1).tolist() for column in (real, *columns)), strict=True)
    if not buffer.format.has_zero:  # its padding holds the code 0
        padding = buffer.format.min, buffer.format.min, padding[2]
    yield from ((place, *padding) for place in np.setdiff1d(places, real).tolist())


def _places(layout: Layout) -> Array:
    sizes, strides = layout.split
    steps = zip(np.indices(sizes, sparse=True), strides, strict=True)
    places = sum((at * stride for at, stride in steps), np.zeros(sizes, np.int64))
    return places.reshape(layout.padded_shape)


def _bounds(block: Interval | Match, format: Format) -> tuple[Array, Array, Array]:
    if isinstance(block, Interval):
        low, high, may_be_nan = accepted(block, format)
        is_free, signs = may_be_nan & (not format.has_nan), np.zeros(1, bool)
    elif isinstance(block, Exact):
        each = (widened(values, format) for values in (block.values, *block.others))
        choices: Array = np.stack(np.broadcast_arrays(*each))
        low, high = np.fmin.reduce(choices), np.fmax.reduce(choices)
        may_be_nan = np.isnan(choices).any(0)
        is_free = np.zeros(1, bool) if block.free is None else block.free
        signs = (low == 0) & (high == 0) & (np.signbit(choices) == np.signbit(low)).all(0)
    else:
        assert isinstance(block, Near)
        golden, tolerance = widened(block.values, format), block.tolerance
        size = np.nan_to_num(np.abs(golden), posinf=0)
        exponent = np.frexp(np.maximum(size, format.min_normal))[1]
        ulp = 2.0 ** (exponent - format.precision) if format.is_float else 1
        room = tolerance.atol + tolerance.rtol * size + tolerance.ulp * ulp
        low, high = (golden - room, golden + room) if room.any() else (golden, golden)
        may_be_nan, is_free, signs = np.isnan(golden), np.zeros(1, bool), np.zeros(1, bool)
    return (
        np.where(is_free, -np.inf, low.astype(object)),  # as objects, 64-bit integers stay whole
        np.where(is_free, np.inf, high.astype(object)),
        int(Also.NAN) * (may_be_nan | is_free) + int(Also.SIGN) * (signs & ~is_free),
    )
