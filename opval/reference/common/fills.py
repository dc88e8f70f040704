"""Data for element-wise operands, and for the tensors that attributes add to a case."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from opval.numerics.draw import Draw, extremes, tiny_values
from opval.numerics.formats import S8, U8, Array, Format
from opval.numerics.rounding import fit
from opval.ops.common.attributes import FusedCase, Operation
from opval.ops.common.case import Access
from opval.reference.common.cache import drawn_once
from opval.reference.common.trial import Source, Trial
from opval.results import Fill

# Specials are sparse; more than this many in one tensor show nothing new.
MOST_SPECIALS = 4096
_ORDINARY = 2.0  # a magnitude at which functions are far from saturated


def is_byte(format: Format) -> bool:
    return not format.is_float and format.bits <= 8


def _varied(draw: Draw, narrow: bool) -> Array:
    """Mostly ordinary values, the rest from the whole range (less of it if `narrow`)."""
    format = draw.format
    if not format.is_float:
        shifts = draw.choice([0, 0, *range(1, format.bits - 1)])
        return draw.integers(format.min, format.max) >> shifts
    values = draw.reals()
    values *= draw.choice(_sizes(59 if format.is_wide and not narrow else 13))
    return values


@cache
def _sizes(reach: int) -> Array:
    """256 powers of two: three quarters from 1/8 to 8, and the others from 2^-reach to 2^reach."""
    exponents = np.concatenate([np.linspace(-3.4, 3.4, 192), np.linspace(-reach, reach, 64)])
    return np.asarray(np.exp2(np.rint(exponents)))


def draw_elementwise(
    trial: Trial[FusedCase], role: str, specials: Sequence[float] = (), pool: Sequence[float] = ()
) -> Array:
    """Beyond the exact fill, ordinary values come from `pool` if there is one."""
    is_narrow = not trial.case.result_format.is_wide
    return _elementwise(trial.source(role), is_narrow, tuple(specials), tuple(pool))


@drawn_once
def _elementwise(
    source: Source, is_narrow: bool, specials: Sequence[float], pool: Sequence[float]
) -> Array:
    draw, format = source.draw(), source.format
    if source.fill is Fill.EXACT:
        pool = [n for n in (-7, -4, -2, -1, 1, 2, 4, 7) if n >= format.min]

    def make(piece: Draw) -> Array:
        values = piece.choice(pool) if pool else _varied(piece, is_narrow)
        # Billions of bytes have no room to be held as int32.
        return fit(values, format) if format in (S8, U8) else values

    values = draw.in_pieces(make)
    if source.fill is Fill.EDGE:
        listed = [*extremes(draw.format), *tiny_values(draw.format), *specials]
        draw.sprinkle(values, listed, min(values.size // 4, MOST_SPECIALS))
    return values


def draw_summed(
    trial: Trial[FusedCase],
    role: str,
    terms: int,
    *,
    distinct: bool = False,
    gain: float = 1,
    limit: float = np.inf,
) -> Array:
    """A tensor of which `terms` elements at a time go into one result.

    `distinct` asks for many different values even in the exact fill. Floats are multiplied by
    `gain`, and magnitudes stay below about `limit`.
    """
    return _summed(trial.source(role), trial.case.result_format, terms, distinct, gain, limit)


@drawn_once
def _summed(
    source: Source, result: Format, terms: int, distinct: bool, gain: float, limit: float
) -> Array:
    draw, format, fill = source.draw(), source.format, source.fill
    values: Array
    if is_byte(format):
        draw.integer_type = np.int16
    if fill is Fill.EXACT and not distinct:
        values = draw.small()
        if format.is_float and gain != 1:
            values = values * gain
    elif format.is_float:
        # Each channel has a size of its own, within what the result's type can show.
        reach = 16 if format.is_wide and result.is_wide and gain == 1 else 2
        sizes = gain * _magnitude_for(result) / 2 * draw.spread(reach, 1 / 2, axis=1)
        values = draw.reals()
        values *= np.minimum(sizes, min(limit, format.max / 2))
    else:
        # Values that are only compared may be longer than f32 can hold.
        longest = 2**30 if distinct and source.fill is not Fill.EXACT else 2**20
        reach = max(1, int(min(limit, longest, format.max + 1, 2 * result.max)))
        values = draw.integers(max(format.min, -reach), min(format.max, reach))
        if distinct and terms > 16:  # or the extreme of a long run would always be the type's
            is_usual = ~draw.chances(2 / terms)
            np.floor_divide(values, 4, out=values, where=is_usual)
            np.add(values, reach * (format.min == 0) // 4, out=values, where=is_usual)
    if limit < 3 and (fill is Fill.EXACT or not format.is_float):
        # Too many terms for the result's type: leave most of them 0.
        values *= draw.chances((limit / 3) ** (1 + (format.min < 0)))
    if fill is Fill.EDGE:
        count = (values.size // terms + 3) // 6
        tiny = values.size // 8 if format.is_float else count
        draw.sprinkle(values, tiny_values(format), min(tiny, MOST_SPECIALS))
        if format.is_float or is_byte(format):
            draw.sprinkle(values, extremes(format), min(count, MOST_SPECIALS))
    return values


def draw_condition(trial: Trial[FusedCase], role: str) -> Array:
    """Half of it 0. Beyond the exact fill, the rest is not only 1."""
    true = [1] if trial.fill is Fill.EXACT else [1, 2, 127, -1, -128]
    return trial.draw(role).choice(true + [0] * len(true))


def drawn_scales(case: FusedCase) -> list[str]:
    return [scale.role for scale in case.scales if scale.value is None]


def fixed_gain(case: FusedCase) -> float:
    """What the scales that the case spells out do to a result's magnitude."""
    gain = 1.0
    for scale in case.scales:
        if scale.value is not None:
            gain *= abs(scale.value) ** (-1 if scale.role == "dst" else 1)
    return gain


def wanted_magnitude(case: FusedCase) -> float:
    """One at which `dst` neither saturates nor rounds most results to zero."""
    return _magnitude_for(case.result_format)


def _magnitude_for(result: Format) -> float:
    return 32.0 if is_byte(result) else _ORDINARY


def draw_zero_points(trial: Trial[FusedCase]) -> dict[str, Array]:
    return {
        role: _zero_point(trial.source(role), zero.value, trial.case.tensors[zero.role].format)
        for zero in trial.case.zero_points
        for role in [f"{zero.role}_zero"]
    }


@drawn_once
def _zero_point(source: Source, value: float | None, shifted: Format) -> Array:
    draw = source.draw()
    if value is not None:
        return draw.choice([value])
    reach = 16 if shifted.bits > 4 else 2
    values = draw.small(signed=True) if source.fill is Fill.EXACT else draw.integers(-reach, reach)
    if shifted.min == 0:
        values += int(shifted.max + 1) // 2
    return np.clip(values, int(draw.format.min), int(draw.format.max))


def draw_attributes(trial: Trial[FusedCase], magnitude: float) -> dict[str, Array]:
    """Scales, bias and post-op operands that suit an operator's typical result."""
    case = trial.case
    drawn = drawn_scales(case)
    sources = [role for role in drawn if role != "dst"]
    for scale in case.scales:
        if scale.value is not None and scale.role != "dst":
            magnitude *= abs(scale.value)
    gains = {}
    if sources and trial.fill is not Fill.EXACT:
        wanted = _ORDINARY if "dst" in drawn else wanted_magnitude(case)
        gains = dict.fromkeys(sources, (wanted / magnitude) ** (1 / len(sources)))
        magnitude = wanted
    gains["dst"] = magnitude / wanted_magnitude(case)

    data = draw_zero_points(trial)
    for scale in case.scales:
        role = f"{scale.role}_scale"
        gain = gains.get(scale.role, 1) if scale.value is None else 1
        data[role] = _scale(trial.source(role), scale.value, gain)
        is_rounded = trial.fill is Fill.EXACT and not case.result_format.is_float
        if is_rounded and scale.value is None and gain > 1 / 4:
            # For results at one half, even with one scale for a whole tensor.
            data[role].flat[:1] = 0.5 if scale.role != "dst" else 1 if sources else 2
    for position, step in enumerate(case.post_ops):
        if isinstance(step, Operation):
            size = 1 if step.name in ("mul", "div", "prelu") else magnitude
            data[f"post{position}"] = _term(trial.source(f"post{position}"), size)
            if step.name == "select":
                data[f"post{position}_cond"] = draw_condition(trial, f"post{position}_cond")
    for role in ("bias", "dst"):
        tensor = case.tensors.get(role)
        if tensor and Access.READ in tensor.access and role not in case.aliases:
            data[role] = _term(trial.source(role), magnitude)
    if "dst" in data and (format := case.sum_format):
        old = _term(trial.source("dst")._replace(format=format), magnitude)
        data["dst"] = fit(old, format).view(case.tensors["dst"].format.dtype)
    return data


@drawn_once
def _scale(source: Source, value: float | None, gain: float) -> Array:
    draw, format = source.draw(), source.format
    if value is not None:
        values = draw.choice([value])
    elif source.fill is Fill.EXACT:
        values = draw.choice([0.5, 1, 2]) * float(2.0 ** np.round(np.log2(min(gain, 1))))
    else:
        values = np.abs(draw.reals()) * gain
    return np.asarray(np.sign(values) * np.clip(np.abs(values), format.min_normal, format.max))


@drawn_once
def _term(source: Source, magnitude: float) -> Array:
    draw, format = source.draw(), source.format
    if source.fill is Fill.EXACT:
        return draw.small()
    if format.is_float:
        values = draw.reals() * min(magnitude, format.max / 4)
    else:
        reach = max(2 * magnitude, 3)
        values = draw.integers(max(format.min, -reach), min(format.max, reach))
    if source.fill is Fill.EDGE:
        listed = [*extremes(format), *tiny_values(format)]
        draw.sprinkle(values, listed, min(values.size // 8, MOST_SPECIALS))
    return values
