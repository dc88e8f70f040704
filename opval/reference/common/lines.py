"""Hard data for whole lines: the elements that one maximum, sum or softmax is taken over.

Specials at random places never make a line that is all negative, all tiny or all masked.
"""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from opval.numerics.blocks import blocks
from opval.numerics.formats import F16, Array, Format
from opval.reference.common.trial import Trial
from opval.results import Fill

# The square of the first overflows f16, and the second is subnormal in it.
LARGE, TINY = 2.0**14, F16.min_normal / 2


def some_lines(trial: Trial[Any], values: Array, axes: Sequence[int], most: int) -> list[Array]:
    """Views of lines at random places. About half of all lines, or more, are left out."""
    lines = np.moveaxis(values, axes, range(-len(axes), 0))[..., None]
    lead = lines.shape[: values.ndim - len(axes)]
    count = prod(lead)
    chosen = trial.draw("src").generator.choice(count, min(most, (count + 1) // 2), replace=False)
    return [lines[np.unravel_index(at, lead)] for at in chosen]


def set_level(line: Array, level: float) -> None:
    """Moves each value to just inside `level`. NaN stays NaN, and Inf infinite."""
    if line.dtype.kind == "f":
        for index in blocks(line.shape):
            line[index] = np.frexp(line[index])[0]
        np.abs(line, out=line)
        np.maximum(line, 0.5, out=line)
        line *= level
    else:
        line %= max(1, abs(int(level)) // 8)
        line *= -1 if level > 0 else 1
        line += int(level)


def add_same_sign_lines(trial: Trial[Any], src: Array, axes: Sequence[int], limit: float) -> None:
    """Their sums stall or overflow a narrow accumulator. Their values stay below `limit`."""
    format = trial.source("src").format
    high = min(limit, format.max / 2 if format.is_float else format.max, LARGE)
    if trial.fill is Fill.EXACT or high < (format.min_normal or 8):
        return
    if not format.is_float:
        levels = [high, max(format.min, -high) or high]
    elif trial.fill is Fill.RANDOM:
        levels = [min(high, 2), -min(high, 2)]
    else:
        levels = [-high, min(high, max(TINY, 4 * format.min_subnormal)), high]
    for line, level in zip(some_lines(trial, src, axes, len(levels)), levels, strict=False):
        set_level(line, level)


def add_hard_extremes(
    trial: Trial[Any], src: Array, axes: Sequence[int], alg: str, is_finite: bool = False
) -> None:
    """For `max` or `min`: lines that lose to a starting value, or whose winner is at one end."""
    format = trial.source("src").format
    worst, best = (format.min, format.max) if alg == "max" else (format.max, format.min)
    lines = some_lines(trial, src, axes, 2)
    if trial.fill is Fill.EXACT:
        for line, end in zip(lines, (-1, 0), strict=False):
            line.flat[end] = _beyond(line, best, format)
    elif trial.fill is Fill.RANDOM:
        set_level(lines[0], np.sign(worst) * 2 if format.is_float else worst // 2)
    else:
        set_level(lines[0], worst / 2 if format.is_float else worst)
        if not is_finite:
            for line in lines[1:]:
                line[...] = worst * np.inf if format.has_inf else worst


def _beyond(line: Array, end: float, format: Format) -> float:
    """A value that lies farther toward that end of the type than any in the line."""
    if not format.is_float:
        return end
    return float(np.sign(end) * min(abs(end), 2 * max(-float(line.min()), float(line.max()))))
