from collections.abc import Iterator

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks
from opval.numerics.draw import Draw, tiny_values
from opval.numerics.formats import F16, F32, Array
from opval.numerics.masks import every
from opval.numerics.rounding import UNIT, round_to
from opval.numerics.threads import in_order
from opval.ops.qmatmul import GGML, QuantisedMatmul
from opval.reference.common.activations import offset_error, quantised, with_exact_scales
from opval.reference.common.ball import Ball
from opval.reference.common.dots import rounding_noise, sum_error
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.packed_weights import FACTOR_BYTES, weights_of
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

_WEIGHTS_AT_ONCE = 2**18
# About the largest number that each f16 factor of a block is multiplied by.
_REACH = {"q4_1": (16, 2), "q8_0": (128,), "q4_k": (512, 64), "q6_k": (2048,)}


def _factors(trial: Trial[QuantisedMatmul], draw: Draw, reach: int) -> Array:
    """Of both signs, as in ggml, and so small that the weights stay near 1/4."""
    sizes = draw.choice([-1, 0.5, 1, 2]) if trial.fill is Fill.EXACT else draw.reals()
    values = sizes / (4 * reach)
    if trial.fill is Fill.EDGE:
        draw.sprinkle(values, [*tiny_values(F16), 8 / reach], values.size // 4)
    return values.astype("<f2")


def _draw_ggml(trial: Trial[QuantisedMatmul]) -> dict[str, Array]:
    format, source = trial.case.format, trial.source("wei")
    data = source.draw().codes()
    block = data.reshape(-1, GGML[format][1])
    for byte, reach in zip(FACTOR_BYTES[format], _REACH.get(format, (8,)), strict=True):
        factors = _factors(trial, Draw(f"{source.key} {byte}", (len(block), 1), F16), reach)
        block[:, byte : byte + 2] = factors.view(np.uint8)
    return {"wei": data}


def _draw_gptq(trial: Trial[QuantisedMatmul]) -> dict[str, Array]:
    case, words = trial.case, trial.draw("qzeros")
    # Kernels disagree on whether the largest stored zero point wraps when 1 is added to it.
    count, places = 2**case.bits - (case.format == "gptq"), np.arange(0, 32, case.bits)
    zeros = words.generator.integers(0, count, (*words.shape, len(places))) << places
    data = {
        "qweight": trial.draw("qweight").codes().view(np.int32),
        "qzeros": zeros.sum(-1).astype(np.uint32).view(np.int32),
        "scales": np.abs(_factors(trial, trial.draw("scales"), 2 ** (case.bits - 1))),
    }
    if case.act_order:
        data["g_idx"] = trial.draw("g_idx").generator.permutation(case.shape[1][0]) // case.group
    return data


def draw(trial: Trial[QuantisedMatmul]) -> dict[str, Array]:
    source, way = trial.draw("src"), trial.arithmetic.activations
    if trial.fill is Fill.EXACT:
        src = source.small()
    else:
        formats = [*trial.case.dtype, *([way.scale, way.sums or F32] if way else [])]
        is_wide = all(format.is_wide for format in formats)
        src = source.reals() * source.spread(30 if is_wide else 2, 1 / 2, axis=0)
    if trial.fill is Fill.EDGE:
        # Language models have a few activations far above the rest, and padding of zeros.
        src *= source.choice([1] * 63 + [32])
        src[:, 32:64] = 0
        source.sprinkle(src, tiny_values(source.format), src.size // 16)
        source.sprinkle(src, [np.nan], len(src) // 4)
    elif way:
        src = with_exact_scales(src, source.format, way)
    return {"src": src} | (_draw_ggml if trial.case.format in GGML else _draw_gptq)(trial)


class _Activations:
    def __init__(self, trial: Trial[QuantisedMatmul], values: Array) -> None:
        self._values, self._sizes, self._squares = values, np.abs(values), np.square(values)
        self._format = trial.case.dtype[0]
        self._lost = trial.flush_loss(values, "src") + F32.min_subnormal

    def times(self, scaled: Array, offsets: Array) -> Ball:
        """Weights of N x K, in their two parts."""
        format, depth, weights = self._format, scaled.shape[1], (scaled + offsets).T
        total, magnitudes = self._values @ weights, np.abs(weights)
        squares = self._squares @ (np.square(scaled) + np.square(offsets)).T
        radius = sum_error(2 * depth, total, squares)
        radius += 2 * UNIT * np.abs(total) + self._lost * (magnitudes.sum(0) + depth)
        parts = scaled, offsets, weights
        if format is not F32 and not all(every(round_to(each, format) == each) for each in parts):
            squares = self._squares @ np.square(weights)
            radius += rounding_noise(format, total, squares, self._sizes @ magnitudes)
            radius += format.min_subnormal * self._sizes.sum(1, keepdims=True) / 2
        return Ball(total, radius)


def expect(trial: Trial[QuantisedMatmul], inputs: Inputs) -> Iterator[Expectation]:
    case, way = trial.case, trial.arithmetic.activations
    (rows, depth), (_, columns) = case.shape
    src = inputs["src"].astype(np.float64)
    as_given = _Activations(trial, src)
    if way:
        held = quantised(src, way)
        as_held = _Activations(trial, held.mid)

    def of_columns(part: Index) -> Expectation:
        scaled, offsets = weights_of(case, inputs, *part)
        value = as_given.times(scaled, offsets).interval()
        if way:  # a kernel may quantise for some shapes only
            doubt = held.radii @ np.abs(scaled + offsets).T + offset_error(
                src, held, way, offsets.T
            )
            other = as_held.times(scaled, offsets).widened(doubt).interval()
            value = Interval.hull([*value.ends, *other.ends]).unconstrained(other.nan_allowed)
        index = slice(0, rows), *part
        return "dst", index, Epilogue(trial, inputs, index).finish(value)

    return in_order(of_columns, blocks((columns,), elements=max(1, _WEIGHTS_AT_ONCE // depth)))
