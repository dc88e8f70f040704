from collections.abc import Iterator
from functools import partial

import numpy as np

from opval.judge.exact import Exact
from opval.numerics.blocks import PIECE_ELEMENTS, Index, blocks
from opval.numerics.codes import as_bits, every_value
from opval.numerics.draw import Draw, extremes, tiny_values
from opval.numerics.formats import BOOL, F32, F64, S32, TF32, Array, Format
from opval.numerics.rounding import spacing
from opval.numerics.threads import in_order
from opval.ops.cast import Cast
from opval.reference.common.conversion import by_way_of_f32, converted
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

_SWEPT_BITS = 16


def draw(trial: Trial[Cast]) -> dict[str, Array]:
    """Ordinary values, and at random places as many of the fill's listed ones as fit."""
    draw, (source, target) = trial.draw("src"), trial.case.dtype
    values = draw.in_pieces(partial(_ordinary, target=target, is_small=trial.fill is Fill.EXACT))
    if trial.fill is Fill.RANDOM and source.bits <= _SWEPT_BITS and source is not BOOL:
        listed = draw.generator.permutation(every_value(source))
    elif trial.fill is Fill.EDGE:
        listed = _edges(draw, target)
    else:
        return {"src": values}
    if values.size > PIECE_ELEMENTS:
        places = draw.generator.choice(values.size, listed.size, replace=False)
    else:
        places = draw.generator.permutation(values.size)[: listed.size]
    values.reshape(-1)[places] = listed[: places.size]
    return {"src": values}


def _held(values: Array, format: Format) -> Array:
    """Float64 values in `format`, or its nearest ones."""
    if format.is_float and not format.has_zero:
        floor = np.maximum(np.abs(values), format.min_normal)
        values = np.copysign(floor, values if format.min < 0 else 1)
    return converted(values, F64, format, format.nearest, saturate=not format.has_inf)


def _ordinary(draw: Draw, target: Format, is_small: bool) -> Array:
    """Values of every magnitude that both formats have, with all of the source's bits in use."""
    source, generator = draw.format, draw.generator
    least = max(f.min_subnormal if f.is_float else 0.5 for f in (source, target))
    most = min(source.max, source.max if target is BOOL else target.max)
    if is_small:
        values = draw.integers(1, min(most, 15)).astype(np.float64)
    else:
        exponents = draw.integers(np.log2(least), max(0, int(np.frexp(float(most))[1]) - 1))
        values = np.ldexp(1 + generator.random(draw.shape), exponents)
    if source.min < 0 and target.min < 0:
        values *= draw.choice([-1, 1])
    if BOOL in (source, target):
        values *= draw.choice([0, 1])
    held = _held(values, source)
    if source.bits == 64 and not source.is_float:
        held ^= (held >> 53) & draw.codes().view(held.dtype) & 0x7FF
    return held


def _edges(draw: Draw, target: Format) -> Array:
    """Special values, then the target's values and ties, each with its neighbours in the source."""
    source, generator = draw.format, draw.generator
    specials = [*extremes(source), *tiny_values(source)]
    ends = np.array([target.max, target.min, 0, target.min_normal, 2], np.float64)
    if target.bits <= _SWEPT_BITS:
        grid = every_value(target).astype(np.float64)
    else:
        sample = draw.in_pieces(partial(_ordinary, target=target, is_small=False)).flat[: 2**12]
        grid = converted(sample, source, target, "trunc", saturate=True).astype(np.float64)
    grid = grid[(grid >= source.min) & (grid <= float(source.max))]
    swept = generator.permutation(_around(grid, source, target))
    return np.concatenate([np.array(specials, source.dtype), _around(ends, source, target), swept])


def _around(grid: Array, source: Format, target: Format) -> Array:
    half = np.copysign(spacing(grid, target) if target.is_float else 1.0, grid) / 2
    if not target.is_float:  # zero has a tie on either side
        grid, half = np.append(grid, 0.0), np.append(half, -0.5)
    if source.bits <= 8:  # which the random fill has swept
        return _held(np.concatenate([grid, grid + half]), source)
    if source.is_float:
        points = as_bits(_held(np.concatenate([grid, grid + half]), source))
    else:
        whole = _held(grid, source)
        points = as_bits(np.concatenate([whole, whole + _held(half, source)]))
    step = 2 ** (F32.precision - TF32.precision) if source is TF32 else 1
    return np.concatenate([points, points - step, points + step]).view(source.dtype)


def expect(trial: Trial[Cast], inputs: Inputs) -> Iterator[Expectation]:

    def of_block(index: Index) -> Expectation:
        return "dst", index, _expected(trial, inputs["src"][index])

    return in_order(of_block, blocks(trial.case.shape))


def _expected(trial: Trial[Cast], values: Array) -> Exact:
    case, arithmetic = trial.case, trial.arithmetic
    source, target = case.dtype

    def convert(data: Array, format: Format = source, mode: str = case.mode) -> Array:
        return converted(data, format, target, mode, case.saturate)

    right, rough = convert(values), values.astype(np.float64)
    others, free = [], np.zeros(values.shape, bool)
    if source.is_float and target is not BOOL:
        is_nan = np.isnan(rough)
        if not target.has_nan and (target.is_float or "cast" in arithmetic.drops_nan):
            free |= is_nan
        elif case.saturate and target.has_zero:  # OCP keeps a NaN; Ascend makes it 0
            others.append(convert(np.where(is_nan, 0, rough), F64))
        elif case.saturate:
            free |= is_nan
    if arithmetic.casts_only_in_range and target is not BOOL:
        unlimited, limited = (
            converted(values, source, target, case.mode, s) for s in (False, True)
        )
        free |= as_bits(unlimited) != as_bits(limited)
        if not target.is_float:  # the low bits may equal the limit by chance
            free |= (rough > target.max + 1.0) | (rough < target.min - 1.0)
    if not target.has_zero:
        free |= (rough if target.min > 0 else np.abs(rough)) < target.min_normal
        if case.mode == "rint":  # with no mantissa, neither side of a tie is the even one
            is_tie = np.abs(rough) == 1.5 * spacing(rough, target)
            others.append(np.where(is_tie, convert(values, mode="trunc"), right))
    for format in filter(arithmetic.flushes.__contains__, {source, target}):
        is_tiny = np.abs(rough) < format.min_normal
        others += [convert(np.where(is_tiny, zero, rough), F64) for zero in (0.0, -0.0)]
    if source.is_float and (accuracy := arithmetic.accuracy.get("cast")):
        # It computes with the value before it rounds. Even an error of 0 turns -0 into +0.
        error = np.nan_to_num(accuracy.relative * np.abs(rough) + accuracy.absolute, posinf=0)
        others += [convert(rough + error, F64), convert(rough - error, F64)]
    if arithmetic.integers_in_f32 and S32 in case.dtype:
        others += by_way_of_f32(values, source, target, case.mode, case.saturate)
    return Exact(right, tuple(others), free)
