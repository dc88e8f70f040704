from collections.abc import Iterator

import numpy as np

from opval.numerics.blocks import Index, blocks
from opval.numerics.draw import tiny_values
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT
from opval.numerics.threads import in_order
from opval.ops.sdpa import Attention
from opval.reference.common.ball import NORM_COEFFICIENT, TOTAL_COEFFICIENT, Ball
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# A score this far below the largest has a weight of exactly 0 in f32.
_OUT_OF_SIGHT = 200


def draw(trial: Trial[Attention]) -> dict[str, Array]:
    case = trial.case
    query, key, value = (trial.draw(role) for role in ("query", "key", "value"))
    features, keys = case.shape[0][3], case.shape[1][2]
    gain = 2.0 ** np.clip(-np.round(np.log2(abs(case.factor or 1) * features**0.5)), -6, 6)
    if trial.fill is Fill.EXACT:
        # Some queries are 0 and weigh all keys alike, so that a lost key shows.
        data = {"query": query.small() * (query.spread(1, 1 / 2, axis=2) == 1) * (gain / 4)}
        data |= {"key": key.small(), "value": value.small()}
    else:
        data = {"query": query.reals() * query.spread(2, 1 / 2, axis=2) * gain, "key": key.reals()}
        reach = 30 if all(format.is_wide for format in case.dtype[2:]) else 4
        data["value"] = value.reals() * value.spread(reach, 1 / 2, axis=3)
    if trial.fill is Fill.EDGE:
        # Scores in the hundreds, which overflow unless the largest is taken off first.
        data["query"] *= np.where(query.spread(1, 1 / 4, axis=2) == 1, 1, 64)
        query.sprinkle(data["query"], [np.nan], min(data["query"].size // features // 8, 64))
        value.sprinkle(
            data["value"], [np.nan, *tiny_values(value.format)], data["value"].size // keys // 8
        )
    if case.mask == "additive":
        mask = trial.draw("mask")
        data["mask"] = mask.choice([0, 0, 1, -2.5, -np.inf, -1e4])
        data["mask"][..., 0] = 0  # a query that sees no key has no agreed result
    return data


def _attend(trial: Trial[Attention], query: Array, key: Array, value: Array, mask: Array) -> Ball:
    case = trial.case
    scores = query @ key.T * case.factor
    length = np.sqrt(np.square(query) @ np.square(key).T) * abs(case.factor)
    error = (
        UNIT * len(key.T) ** 0.5 * (NORM_COEFFICIENT * length + TOTAL_COEFFICIENT * np.abs(scores))
    )
    scores += mask
    shifted = scores - scores.max(1, keepdims=True)
    weights = np.exp(shifted)
    weights /= weights.sum(1, keepdims=True)
    # The error of each weight, relative to it. Its score's is magnified by exp.
    error += UNIT * (3 * np.fmin(np.abs(scores), 1e5) - 2 * np.fmax(shifted, -_OUT_OF_SIGHT))
    error = np.expm1(error) + UNIT * (LIBM_UNITS * (1 + np.log(len(key))) + 3)
    error += (weights * error + np.minimum(weights, UNIT)).sum(1, keepdims=True)
    if (precision := case.dtype[2].precision) < F32.precision:
        error += 2.0**-precision  # the second product takes its weights in value's type
    additions = UNIT * (NORM_COEFFICIENT + TOTAL_COEFFICIENT) * len(key) ** 0.5
    slack = (
        weights * (error + additions) + case.dtype[2].min_normal * 2.0**-precision + F32.min_normal
    )
    # A NaN under a mask is left out, or multiplied by 0.
    is_nan = np.isnan(value)
    mid = weights @ np.where(is_nan, 0, value)
    mid[(weights > 2**-20) @ is_nan] = np.nan
    return Ball(mid, slack @ np.abs(value) + F32.min_normal)


def expect(trial: Trial[Attention], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    (batch, heads, queries, _), (_, key_heads, keys, _), (*_, features) = case.shape

    def of_block(part: Index) -> Expectation:
        images, head, rows = part
        image, shared = images.start, head.start // (heads // key_heads)
        query = inputs["query"][image, head.start, rows].astype(np.float64)
        key, value = (inputs[role][image, shared].astype(np.float64) for role in ("key", "value"))
        mask: Array = np.zeros(1)
        if case.lookahead is not None:
            ahead = np.arange(keys) - np.arange(queries)[rows, None]
            mask = np.where(ahead > case.lookahead, -np.inf, 0)
        elif "mask" in inputs:
            mask = inputs["mask"][image, 0, rows].astype(np.float64)
        index = (images, head, rows, slice(0, features))
        result = _attend(trial, query, key, value, mask).moved(lambda array: array[None, None])
        return "dst", index, Epilogue(trial, inputs, index).finish(result.interval())

    return in_order(of_block, blocks((batch, heads, queries), elements=min(queries, 2**18 // keys)))
