"""Data for batch, group and layer normalisation."""

from collections.abc import Sequence
from math import log2, prod

import numpy as np

from opval.numerics.blocks import PIECE_ELEMENTS, Index, blocks, pick
from opval.numerics.draw import extremes, tiny_values
from opval.numerics.formats import Array
from opval.numerics.rounding import fit
from opval.numerics.threads import for_each
from opval.ops.common.norms import NormCase
from opval.reference.common.fills import (
    MOST_SPECIALS,
    draw_attributes,
    draw_summed,
    wanted_magnitude,
)
from opval.reference.common.trial import Trial
from opval.results import Fill


def _in_parts(case: NormCase, values: Array) -> Array:
    """With each axis split in two: the part that picks a statistic, and the part that it covers."""
    pairs = zip(values.shape, case.statistics_view, case.shape, strict=True)
    parts = [
        (size, 1) if count == full else (count, -(-size // count)) for size, count, full in pairs
    ]
    return values.reshape([size for part in parts for size in part])


def _per_element(case: NormCase, statistic: Array) -> Array:
    """Only a group's statistic needs more than broadcasting."""
    groups, channels = case.statistics_view[1], case.shape[1]
    return np.repeat(statistic, channels // groups, 1) if 1 < groups < channels else statistic


def _means_and_sizes(trial: Trial[NormCase]) -> list[tuple[float, float]]:
    """What is added to the values behind one statistic, and what they are then multiplied by."""
    format = trial.case.dtype[0]
    large = 2.0**20 if format.is_wide else min(512, format.max / 8)  # its square overflows f16
    near_eps = max(2.0 ** round(log2(trial.case.eps or 1e-5) / 2), 16 * format.min_subnormal)
    if trial.fill is Fill.RANDOM:
        return [
            (0.3, 1),
            (-1, large),
            (0, min(near_eps, large)),
            (2, 1),
            (0, 1),
            (2, 1 / 16),
            (0, 4),
        ]
    # A mean far above the spread is what an unstable formula for the variance cannot take.
    far = 31 * 2.0 ** min(format.precision - 4, 6)
    tiny = max(2.0**-22, format.min_normal / 4)
    return [
        (far, 1),
        (0, tiny),
        (2, large),
        (0, 1),
        (-far, 1 / 16),
        (0, max(2.0**-100 if trial.case.eps else 2.0**-40, format.min_normal / 4)),
        (-1, 1),
    ]


def _draw_src(trial: Trial[NormCase]) -> Array:
    case, source = trial.case, trial.draw("src")

    def in_turn(choices: Sequence[float]) -> Array:
        """So that even a few statistics get the first ones."""
        return _per_element(case, np.resize(np.array(choices, src.dtype), case.statistics_view))

    if trial.fill is Fill.EXACT:
        src = source.small()
        src += in_turn([1, 0, 4, 0, 1])
    elif not source.format.is_float:
        src = source.integers(source.format.min, source.format.max)
    else:
        src = source.reals()
        if trial.fill is Fill.EDGE and not case.is_backward:
            source.sprinkle(src, tiny_values(source.format), min(src.size // 64, MOST_SPECIALS))
        means, sizes = zip(*_means_and_sizes(trial), strict=True)
        src += in_turn(means)
        src *= in_turn(sizes)
    return src


def draw(trial: Trial[NormCase]) -> dict[str, Array]:
    case, src, format = trial.case, _draw_src(trial), trial.case.dtype[0]
    statistics = prod(case.statistics_view)
    data = {"src": src} | _draw_statistics(trial, src)
    if trial.fill is Fill.EDGE and format.is_float and not case.is_backward:
        trial.draw("src").sprinkle(src, extremes(format), min(statistics // 4, MOST_SPECIALS))
    gain = 1.0
    if not case.is_backward and "C" in case.flags and not case.scales:
        gain = wanted_magnitude(case) / 2
    for role in case.tensors.keys() & {"scale", "shift", "src1"}:
        other = trial.draw(role)
        data[role] = other.small() if trial.fill is Fill.EXACT else other.reals() * gain
    if case.is_backward:
        longest = src.size // min(statistics, case.shape[case.channel_axis])
        return data | {"diff_dst": draw_summed(trial, "diff_dst", longest)}
    return data | draw_attributes(trial, magnitude=2 * gain)


def _draw_statistics(trial: Trial[NormCase], src: Array) -> dict[str, Array]:
    case = trial.case
    if not ("G" in case.flags or case.is_backward):
        return {}
    parts = _in_parts(case, fit(src, case.dtype[0]).astype(np.float32, copy=False))
    covered, shape = tuple(range(1, parts.ndim, 2)), case.tensors["variance"].shape
    mean, variance = np.zeros((2, *(1 if at % 2 else n for at, n in enumerate(parts.shape))))

    def measure(index: Index) -> None:
        values = parts[index]
        if "M" not in case.flags:
            pick(mean, index)[...] = values.mean(covered, np.float64, keepdims=True)
            values = values - pick(mean, index).astype(np.float32)
        pick(variance, index)[...] = np.square(values).mean(covered, np.float64, keepdims=True)

    for_each(measure, blocks(parts.shape, covered, PIECE_ELEMENTS))
    mean, variance = mean.astype(np.float32).reshape(shape), variance.reshape(shape)
    if "G" in case.flags:  # unlike src's own, so that a kernel that computes them again fails
        noise = trial.draw("variance")
        variance = (variance + np.square(mean) / 64) * np.abs(noise.reals())
        mean = mean + np.sqrt(variance) * noise.reals() / 2
    return {"variance": variance} | ({} if "M" in case.flags else {"mean": mean})
