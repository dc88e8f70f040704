"""One head of attention on some of its queries, with the error that f32 arithmetic may make."""

from typing import NamedTuple

import numpy as np

from opval.numerics.arithmetic import Accuracy
from opval.numerics.formats import F32, Array, Format
from opval.numerics.rounding import UNIT
from opval.ops.sdpa import Attention
from opval.reference.common.ball import MOST_LOST, NORM_COEFFICIENT, TOTAL_COEFFICIENT, Ball
from opval.reference.common.dots import dot, rounding_noise
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.trial import Trial

# A score this far below the largest has a weight of exactly 0 in f32.
_OUT_OF_SIGHT = 200
# Where the largest score is less sure than this, the others' errors are taken relative to it.
_UNSURE = 2.0**-4


class Head(NamedTuple):
    """In float64, positions by features. `mask` is added to the scores."""

    query: Array
    key: Array
    value: Array
    mask: Array


def _accuracy(trial: Trial[Attention], function: str) -> Accuracy:
    return trial.arithmetic.accuracy.get(function, Accuracy())


def _scores(trial: Trial[Attention], head: Head) -> Ball:
    """scale * query . key, and with soft-capping cap * tanh(that / cap)."""
    products, factor, cap = dot(head.query, head.key), trial.case.factor, trial.case.softcap
    scores, error = products.mid * factor, products.radius * abs(factor)
    if cap is None:
        return Ball(scores, error)
    error += 3 * UNIT * np.abs(scores)
    steepest = 1 - np.tanh(np.maximum(np.abs(scores) - error, 0) / cap) ** 2
    # As 2 * sigmoid(2x) - 1, tanh errs by a share of 1 rather than of its value.
    tanh = _accuracy(trial, "tanh")
    own = cap * (LIBM_UNITS * UNIT + tanh.relative + tanh.absolute)
    return Ball(cap * np.tanh(scores / cap), np.minimum(error * steepest, 2 * cap) + own)


def _weights(trial: Trial[Attention], scores: Ball, mask: Array) -> Ball:
    """softmax(scores + mask). exp turns the absolute error of a score into a relative one."""
    logits, exp = scores.mid + mask, _accuracy(trial, "exp")
    rows, top = np.arange(len(logits)), logits.argmax(1)
    shifted = logits - logits[rows, top, None]
    error = scores.radius + UNIT * (3 * np.abs(logits) - 2 * np.fmax(shifted, -_OUT_OF_SIGHT))
    error[np.isneginf(logits)] = 0
    shared = np.where(error[rows, top] > _UNSURE, error[rows, top], 0)
    error += shared[:, None]
    error[rows, top] -= 2 * shared
    terms = np.exp(shifted)
    moved = np.exp(shifted + error) * -np.expm1(-error)
    # A one-pass kernel also rescales its sums at each new maximum.
    steps = 1 + np.log(logits.shape[1])
    moved += terms * (steps * (LIBM_UNITS * UNIT + exp.relative) + 3 * UNIT) + exp.absolute
    total, total_moved = terms.sum(1, keepdims=True), moved.sum(1, keepdims=True)
    weights = terms / total
    radius = (moved + weights * total_moved) / np.maximum(total - total_moved, 0.5)
    # An addition loses at most one rounding, and at most the term itself.
    radius += weights * np.minimum(np.minimum(weights, UNIT).sum(1, keepdims=True), MOST_LOST)
    return Ball(weights, np.minimum(radius, 1))


def _times(left: Ball, right: Array, format: Format, terms: int) -> Ball:
    """`left @ right`, where `left` may be rounded to `format` and the whole sum has `terms`."""
    total, sizes = left.mid @ right, np.abs(right)
    additions = UNIT * (NORM_COEFFICIENT + TOTAL_COEFFICIENT) * terms**0.5
    underflow = format.min_normal * 2.0**-format.precision + F32.min_normal
    radius = (left.radius + left.size * additions + underflow) @ sizes + F32.min_normal
    if format.precision < F32.precision:
        squares = np.square(left.mid) @ np.square(right)
        radius += rounding_noise(format, total, squares, left.size @ sizes)
    return Ball(total, radius)


def attend(trial: Trial[Attention], head: Head) -> Ball:
    weights = _weights(trial, _scores(trial, head), head.mask)
    is_nan = np.isnan(head.value)
    # The second product takes its weights in value's type.
    result = _times(weights, np.where(is_nan, 0, head.value), trial.case.dtype[2], len(head.key))
    if not is_nan.any():
        return result
    # A NaN that has no weight is left out, or multiplied by 0.
    result.mid[(weights.mid - weights.radius > 2**-20) @ is_nan] = np.nan
    return result.widened(np.where(is_nan.any(0), np.inf, 0))


def gradients(trial: Trial[Attention], head: Head, incoming: Array) -> dict[str, Ball]:
    """Those of key and value are these queries' part of a sum over all that share them."""
    case, scores = trial.case, _scores(trial, head)
    format = min(case.dtype, key=lambda each: each.precision)
    weights, of_weights = _weights(trial, scores, head.mask), dot(incoming, head.value)
    mean = _mean_gradient(weights, of_weights, incoming, head.value, format)
    # dS = P * (dP - mean). The mean's error is the same for a whole row, so it is kept apart.
    slope = _slope(case, scores) * case.factor
    of_scores = weights * (of_weights.rounded() - Ball(mean.mid, UNIT * mean.size)) * slope
    shift = mean.radius * weights.mid * slope.mid
    queries = case.shape[0][2] * case.shape[0][1] // case.shape[1][1]
    of_query = _times(of_scores, head.key, format, len(head.key))
    return {
        "diff_query": of_query.widened(np.abs(shift @ head.key)),
        "diff_key": _times(
            of_scores.widened(np.abs(shift)).moved(np.transpose), head.query, format, queries
        ),
        "diff_value": _times(weights.moved(np.transpose), incoming, format, queries),
    }


def _mean_gradient(
    weights: Ball, of_weights: Ball, incoming: Array, value: Array, format: Format
) -> Ball:
    """sum(P * dP) over the keys, which kernels also take as sum(dO * O) from the rounded O."""
    by_key, by_feature = (
        weights * of_weights,
        _times(weights, value, F32, len(value)) * Ball(incoming),
    )
    mean = by_key.sum((1,))
    radius = np.maximum(mean.radius, by_feature.sum((1,)).radius)
    for terms in (by_key, by_feature):
        sums = (each.sum(1, keepdims=True) for each in (np.square(terms.mid), terms.size))
        radius += rounding_noise(format, mean.mid, *sums)
    return Ball(mean.mid, radius + format.min_subnormal * np.abs(incoming).sum(1, keepdims=True))


def _slope(case: Attention, scores: Ball) -> Ball:
    """Of the soft-capping, 1 - tanh^2."""
    if case.softcap is None:
        return Ball(np.ones(1))
    tanh = scores / case.softcap
    return Ball(np.ones(1)) - tanh * tanh
