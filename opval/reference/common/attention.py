"""One head of attention on some of its queries, with the error that f32 arithmetic may make."""

from typing import NamedTuple

import numpy as np

from opval.numerics.arithmetic import Accuracy
from opval.numerics.formats import F32, Array, Format
from opval.numerics.rounding import UNIT, round_to
from opval.ops.common.functions import Function
from opval.ops.sdpa import Attention
from opval.reference.common.ball import MOST_LOST, NORM_COEFFICIENT, TOTAL_COEFFICIENT, Ball
from opval.reference.common.declared_errors import value_error
from opval.reference.common.dots import dot, rounding_error, rounding_noise
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.trial import Trial

# A score this far below the largest has a weight of exactly 0 in f32.
_OUT_OF_SIGHT = 200
# Where the largest score is less sure than this, the others' errors are taken relative to it.
_UNSURE = 2.0**-4
# Kernels that use exp2 fold this into the scale.
_LOG2_E = 1.45


class Head(NamedTuple):
    """In float64, positions by features. `mask` is added to the scores."""

    query: Array
    key: Array
    value: Array
    mask: Array


def _rounding_loss(trial: Trial[Attention], role: str, values: Array) -> Array | None:
    """What an input loses in the type that is declared for it. Drawn data loses nothing."""
    if not (format := trial.arithmetic.type_of(role)):
        return None
    loss = np.nan_to_num(np.abs(round_to(values, format) - values), posinf=np.inf)
    return loss if loss.any() else None


def _products(trial: Trial[Attention], head: Head) -> Ball:
    """scale * query . key."""
    factor, type_of = abs(trial.case.factor), trial.arithmetic.type_of
    products = dot(head.query, head.key)
    if (loss := _rounding_loss(trial, "query", head.query)) is not None:
        products = products.widened(loss @ np.abs(head.key).T)
    if (loss := _rounding_loss(trial, "key", head.key)) is not None:
        products = products.widened(np.abs(head.query) @ loss.T)
    scores, error = products.mid * trial.case.factor, products.radius * factor
    if format := type_of("scaled_query"):
        query, key = factor * np.abs(head.query), np.abs(head.key).T
        error += rounding_noise(format, scores, np.square(query) @ np.square(key), query @ key)
        error += format.min_subnormal / 2 * key.sum(0)
        error[_LOG2_E * query.max(1) > format.max] = np.inf
    if format := type_of("scores"):  # before and after the scale
        error += factor * rounding_error(format, products.size + products.radius)
        error += rounding_error(format, np.abs(scores) + error)
    return Ball(scores, error)


def _scores(trial: Trial[Attention], head: Head) -> Ball:
    """The products, and with soft-capping cap * tanh(those / cap)."""
    products, cap = _products(trial, head), trial.case.softcap
    if cap is None:
        return products
    scores, error = products.mid, products.radius + 3 * UNIT * products.size
    steepest = 1 - np.tanh(np.maximum(products.size - error, 0) / cap) ** 2
    tanh = np.tanh(scores / cap)
    # As 2 * sigmoid(2x) - 1, tanh errs by a share of 1 rather than of its value.
    own = LIBM_UNITS * UNIT + value_error(trial.arithmetic, Function("tanh"), scores / cap, tanh)
    if format := trial.arithmetic.type_of("scores"):  # the quotient, its tanh and the product
        own = own + 3 * rounding_error(format, np.abs(tanh))
    return Ball(cap * tanh, np.minimum(error * steepest, 2 * cap) + cap * own)


def _weights(trial: Trial[Attention], scores: Ball, mask: Array) -> Ball:
    """softmax(scores + mask). exp turns the absolute error of a score into a relative one."""
    logits, exp = scores.mid + mask, trial.arithmetic.accuracy.get("exp", Accuracy())
    rows, top = np.arange(len(logits)), logits.argmax(1)
    shifted = logits - logits[rows, top, None]
    error = scores.radius + UNIT * (3 * np.abs(logits) - 2 * np.fmax(shifted, -_OUT_OF_SIGHT))
    if format := trial.arithmetic.type_of("scores"):
        error += np.where(mask == 0, 0, 2.0**-format.precision * np.abs(logits))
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
    if format := trial.arithmetic.type_of("weights"):  # whose range may be the narrower one
        radius += format.min_subnormal / 2 * ~np.isneginf(logits)
    radius = np.minimum(radius, 1)
    if trial.arithmetic.intermediates:  # one that overflows may turn its row into NaN
        radius[np.isinf(scores.radii).any(1)] = np.inf
    return Ball(weights, radius)


def _rescalings(weights: Array) -> Array:
    """How often a one-pass kernel meets a new maximum, from either end, and then divides."""
    maxima = (np.maximum.accumulate(weights[:, ::step], 1) for step in (1, -1))
    counts = ((np.diff(each, axis=1) > 0).sum(1, keepdims=True) for each in maxima)
    return np.asarray(np.maximum(*counts) + 2)


def _narrow_sum_error(format: Format, weights: Ball, value: Array) -> Array:
    """Of `weights @ value` with a running sum in `format`, normalised first or last.

    No partial sum exceeds the sum of the terms' sizes. An addition loses at most one rounding of
    that, and at most its term.
    """
    unit, most, sizes = 2.0**-format.precision, weights.mid + weights.radius, np.abs(value)
    each, is_small = unit * (most @ sizes) + format.min_subnormal / 2, most < unit
    by_size = (most * is_small) @ sizes + each * (~is_small @ np.sign(sizes))
    error = np.minimum(by_size, each * np.sign(sizes).sum(0)) + each * _rescalings(weights.mid)
    # Before it is normalised, every weight may be 1 until a larger score comes.
    return np.where(sizes.sum(0) > format.max, np.inf, error)


def _narrow_denominator_error(format: Format, weights: Ball) -> Array:
    """As a share of the result."""
    unit, count = 2.0**-format.precision, weights.mid.shape[1]
    lost = np.minimum(weights.mid + weights.radius, unit).sum(1, keepdims=True)
    lost += unit * _rescalings(weights.mid)
    # Even a sum that has stalled holds its largest term.
    return np.asarray(np.minimum(lost / np.maximum(1 - lost, 0), count))


def _narrowest(trial: Trial[Attention], *formats: Format) -> Format:
    """Of `formats` and the type that is declared for the weights."""
    declared = trial.arithmetic.type_of("weights")
    return min(filter(None, [*formats, declared]), key=lambda each: each.precision)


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
    is_nan, type_of = np.isnan(head.value), trial.arithmetic.type_of
    value = np.where(is_nan, 0, head.value)
    # The second product takes its weights in value's type.
    result = _times(weights, value, _narrowest(trial, trial.case.dtype[2]), len(head.key))
    if (loss := _rounding_loss(trial, "value", value)) is not None:
        result = result.widened(weights.mid @ loss)
    if format := type_of("accumulator"):
        result = result.widened(_narrow_sum_error(format, weights, value))
    if format := type_of("denominator"):
        share = _narrow_denominator_error(format, weights)
        result = result.widened(share * (np.abs(result.mid) + result.radius))
    if not is_nan.any():
        return result
    # A NaN that has no weight is left out, or multiplied by 0.
    result.mid[(weights.mid - weights.radius > 2**-20) @ is_nan] = np.nan
    return result.widened(np.where(is_nan.any(0), np.inf, 0))


def gradients(trial: Trial[Attention], head: Head, incoming: Array) -> dict[str, Ball]:
    """Those of key and value are these queries' part of a sum over all that share them."""
    case, scores = trial.case, _scores(trial, head)
    format = _narrowest(trial, *case.dtype)
    weights, of_weights = _weights(trial, scores, head.mask), dot(incoming, head.value)
    if (loss := _rounding_loss(trial, "value", head.value)) is not None:
        of_weights = of_weights.widened(np.abs(incoming) @ loss.T)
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
