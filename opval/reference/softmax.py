from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.arithmetic import Accuracy
from opval.numerics.blocks import PIECE_ELEMENTS, Index, blocks
from opval.numerics.draw import extremes, tiny_values
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT
from opval.numerics.sums import Axes, add_up
from opval.numerics.threads import for_each
from opval.ops.softmax import Softmax
from opval.reference.common.ball import MOST_LOST, Ball, distinct_products, long_sum
from opval.reference.common.dropout import with_mask
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import MOST_SPECIALS, draw_attributes, draw_summed
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.lines import TINY, set_level, some_lines
from opval.reference.common.long_lines import by_lines, combined, last_kept
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# A logit this far below the largest has an exponential of exactly 0 in f32.
_OUT_OF_SIGHT = 200


def _draw_backward(trial: Trial[Softmax]) -> dict[str, Array]:
    case, draw = trial.case, trial.draw("dst")
    dst = draw.in_pieces(lambda piece: piece.reals() * piece.spread(2, share=1))

    def normalise(index: Index) -> None:
        logits = dst[index]
        logits -= np.log(np.exp(logits).sum(case.axis, keepdims=True))
        if case.alg == "softmax":
            np.exp(logits, out=logits)

    for_each(normalise, blocks(case.shape, [case.axis % len(case.shape)], PIECE_ELEMENTS))
    return {"dst": dst, "diff_dst": draw_summed(trial, "diff_dst", case.shape[case.axis])}


def _add_flat_and_steep_rows(trial: Trial[Softmax], src: Array) -> None:
    """One of small logits, whose sum is its length, and one with results of every size."""
    flat, *steep = some_lines(trial, src, [trial.case.axis], 2)
    flat *= 2 * TINY
    for row in steep:
        row[...] = -80 * trial.draw("src").generator.random(row.shape, np.float32)


def _add_masked_rows(trial: Trial[Softmax], src: Array) -> None:
    """As under left padding. In two, what is left lies below any constant that stands for -Inf."""
    format, length = trial.case.dtype[0], trial.case.shape[trial.case.axis]
    for number, row in enumerate(some_lines(trial, src, [trial.case.axis], 3)):
        if number == 1:
            row[-2:, 0] = (-90, 1)[-length:]  # for a result that is subnormal in f32
        else:
            set_level(row, format.min / 2)
            row[-1] = format.min / 8
        if number != 2:
            row[: -max(2, length // 64)] = -np.inf if format.has_inf else format.min


def draw(trial: Trial[Softmax]) -> dict[str, Array]:
    if trial.case.is_backward:
        return _draw_backward(trial)
    case, draw = trial.case, trial.draw("src")
    length, format = case.shape[case.axis], draw.format
    if trial.fill is Fill.EXACT:
        # Each exponential is 1 or 0; so few are 1 that dst can tell n of them from n - 1.
        high = 250 if format.min == 0 else 100
        others = min(max(1, length * 16 >> case.dtype[1].precision), 60000)
        src = draw.choice([high] + [high - _OUT_OF_SIGHT] * others)
    elif format.is_float:
        src = draw.in_pieces(lambda piece: piece.reals() * piece.spread(3, share=1))
    else:
        src = draw.integers(format.max - 8 if trial.fill is Fill.RANDOM else format.min, format.max)
    if trial.fill is Fill.RANDOM and format.is_float:
        _add_flat_and_steep_rows(trial, src)
    if trial.fill is Fill.EDGE and format.is_float:
        masked = [-np.inf, format.min, -1e4, *tiny_values(format)]
        draw.sprinkle(src, masked, min(src.size // 8, MOST_SPECIALS))
        _add_masked_rows(trial, src)
        draw.sprinkle(src, extremes(format), min((src.size // length + 1) // 4, MOST_SPECIALS))
    magnitude = 8 if case.alg == "logsoftmax" else min(8 / length, 0.5)
    return {"src": src} | draw_attributes(trial, magnitude)


def _backward(
    trial: Trial[Softmax], inputs: Inputs, rows: Index, axes: Axes
) -> Callable[[Index], Expectation]:
    is_log, declared = trial.case.alg != "softmax", trial.arithmetic.accuracy.get("exp", Accuracy())
    results, gradients = (
        last_kept(partial(Ball.load, trial, inputs, role)) for role in ("dst", "diff_dst")
    )

    def terms(part: Index) -> Ball:
        return gradients(part) if is_log else results(part) * gradients(part)

    total = long_sum(terms, rows, axes, distinct_products(trial))

    def of_part(part: Index) -> Expectation:
        dst, gradient = results(part), gradients(part)
        if is_log:
            shares = dst.exp()
            shares = shares.widened(declared.relative * shares.mid + declared.absolute)
            result = gradient - shares * total
        else:  # if it is multiplied out, it rounds at the size of each product
            result = dst * (gradient.rounded() - total.rounded())
        return "diff_src", part, Epilogue(trial, inputs, part, "diff_src").finish(result.interval())

    return of_part


def _forward(
    trial: Trial[Softmax], inputs: Inputs, rows: Index, axes: Axes
) -> Callable[[Index], Expectation]:
    case, src, accuracy = trial.case, inputs["src"], trial.arithmetic.accuracy
    exp, log = accuracy.get("exp", Accuracy()), accuracy.get("log", Accuracy())
    length = case.shape[case.axis]
    logits = last_kept(lambda part: src[part].astype(np.float64))
    peak = combined(np.maximum, lambda part: logits(part).max(axes, keepdims=True), rows, axes)

    @last_kept
    def exponentials(part: Index) -> tuple[Array, Array, Array]:
        """Their arguments, their values, and their errors."""
        shifted = logits(part) - peak
        terms = np.exp(shifted)
        # Rounding the argument, in the subtraction and in a change of base, is magnified by exp.
        errors = np.maximum(shifted, -_OUT_OF_SIGHT)
        errors *= -2 * UNIT
        errors += LIBM_UNITS * UNIT + exp.relative
        errors *= terms
        return shifted, terms, errors

    def sum_of(measure: Callable[[Array, Array, Array], Array]) -> Array:
        return combined(np.add, lambda part: add_up(axes, measure(*exponentials(part))), rows, axes)

    total = sum_of(lambda _, terms, errors: terms)
    total_error = (sum_of(lambda _, terms, errors: errors) + exp.absolute * length) / total
    total_error /= 1 - exp.relative
    if trial.fill is not Fill.EXACT:
        # An addition loses at most one rounding, and at most the term itself. A one-pass
        # kernel also rescales its sum at each new maximum.
        lost = sum_of(lambda _, terms, errors: np.minimum(terms, UNIT * total)) / total
        total_error += np.minimum(lost, MOST_LOST) + LIBM_UNITS * UNIT * np.log(length)
    held = case.dtype[1] if case.relaxed and case.dtype[1].is_float else F32
    rounding = 2.0**-held.precision

    def interval(epilogue: Epilogue, shifted: Array, terms: Array, errors: Array) -> Interval:
        if case.alg != "softmax":
            log_total = np.log(total)
            log_error = total_error + log_total * (LIBM_UNITS * UNIT + log.relative) + log.absolute
            result = Interval.point(shifted - log_total)
            return result.widened((UNIT + rounding) * result.magnitude + log_error)
        underflow = LIBM_UNITS * F32.min_subnormal + exp.absolute + held.min_subnormal
        of_division = total_error + 2 * UNIT + rounding
        if trial.arithmetic.stages_in_output:
            kept = epilogue.staged(Interval.point(terms).widened(errors + underflow))
            result = Interval(kept.low / total, kept.high / total)
            return result.widened(result.high * of_division + underflow)
        radius = (errors + terms * of_division) * (1 / total) + underflow
        return Interval.point(terms / total).widened(radius)

    def of_part(part: Index) -> Expectation:
        epilogue = Epilogue(trial, inputs, part)
        value = interval(epilogue, *exponentials(part))
        if "softmax" in trial.arithmetic.drops_nan:
            value = value.unconstrained(np.isnan(value.low))
        return "dst", part, epilogue.finish(epilogue.scale(value, ["src"]))

    return of_part


def expect(trial: Trial[Softmax], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    axes, prepare = (case.axis % len(case.shape),), _backward if case.is_backward else _forward
    return with_mask(case, by_lines(case.shape, axes, partial(prepare, trial, inputs, axes=axes)))
