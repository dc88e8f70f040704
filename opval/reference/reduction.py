from collections.abc import Iterator
from functools import reduce
from math import prod

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks, cut_along
from opval.numerics.formats import F32, S32, Array
from opval.numerics.masks import every
from opval.numerics.rounding import UNIT
from opval.numerics.sums import add_up
from opval.numerics.threads import in_order
from opval.ops.reduction import NORMS, Reduction
from opval.reference.common.ball import Ball, average, distinct_values, long_sum
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_summed, is_byte
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.lines import add_hard_extremes, add_same_sign_lines
from opval.reference.common.operators import extreme
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill


def _count(case: Reduction) -> int:
    return prod(case.shape[0][axis] for axis in case.axes)


def _draw_factors(trial: Trial[Reduction], count: int) -> Array:
    """Near 1, so that no order of multiplying leaves the output's range."""
    draw = trial.draw("src")
    format = draw.format
    ones = [1] if format.min == 0 else [1, -1]
    if trial.fill is Fill.EXACT or not format.is_float or count > 4 ** (format.precision - 2):
        others = [2, 0.5] if format.is_float else [2]
        src = draw.choice(others + ones * min(max(1, count // 4), 30000))
    else:
        src = draw.choice(ones) * np.exp2(draw.reals() / count**0.5)
    if trial.fill is Fill.EDGE and format.is_float:
        draw.sprinkle(src, [np.nan, 0, np.inf], (src.size // count + 1) // 4)
    return src


def draw(trial: Trial[Reduction]) -> dict[str, Array]:
    case, count = trial.case, _count(trial.case)
    if case.alg == "mul":
        return {"src": _draw_factors(trial, count)} | draw_attributes(trial, magnitude=2)
    src_format, dst_format = case.dtype
    power = case.p if case.alg in NORMS else 1
    if case.alg in ("max", "min"):
        src = draw_summed(trial, "src", count, distinct=True, limit=dst_format.max)
        add_hard_extremes(trial, src, case.axes, case.alg)
    else:
        # A result is larger than its terms, which limits how large those can be.
        growth = 1 if case.alg == "mean" else count ** (1 / power)
        room = dst_format.max / (1 if case.alg == "mean" else 4)
        room = min(room ** (1 / power if "power_p" in case.alg else 1), 2 ** (28 / power))
        is_signed_sum = case.alg == "sum" and src_format.min < 0
        limit = room / (growth**0.5 if is_signed_sum else growth)
        src = draw_summed(trial, "src", count, limit=limit)
        add_same_sign_lines(trial, src, case.axes, room / growth)
    return {"src": src} | draw_attributes(trial, magnitude=2 if src_format.is_float else 32)


def _extreme(trial: Trial[Reduction], src: Array, index: Index) -> Interval:
    case = trial.case

    def reduce_by(choose: np.ufunc) -> Array:
        parts = (src[part].astype(np.float64) for part in cut_along(index, case.axes))
        return np.asarray(
            reduce(choose, (choose.reduce(part, case.axes, keepdims=True) for part in parts))
        )

    return extreme(trial, case.alg, reduce_by)


def _sums_integers(trial: Trial[Reduction]) -> bool:
    case, arithmetic = trial.case, trial.arithmetic
    in_f32 = arithmetic.integers_in_f32 or arithmetic.sums_integers_in_f32
    return case.alg == "sum" and is_byte(case.dtype[0]) and case.dtype[1] is S32 and not in_f32


def _reduce(trial: Trial[Reduction], inputs: Inputs, index: Index) -> Interval:
    case, axes, count = trial.case, trial.case.axes, _count(trial.case)
    if case.alg in ("max", "min"):
        return _extreme(trial, inputs["src"], index)
    is_whole = trial.fill is Fill.EXACT or not case.dtype[0].is_float

    def terms(part: Index) -> Ball:
        values = Ball.load(trial, inputs, "src", part)
        return Ball(values.size, values.radius).power(case.p) if case.alg in NORMS else values

    if case.alg == "mul":
        factors = (terms(part).mid.prod(axes, keepdims=True) for part in cut_along(index, axes))
        return Ball(reduce(np.multiply, factors)).rounded(count).interval(is_whole)
    total = long_sum(terms, index, axes, distinct_values(trial, "src"))
    parts = (add_up(axes, terms(part).size) for part in cut_along(index, axes))
    most = S32.max if _sums_integers(trial) else 2**F32.precision
    never_rounds = is_whole and every(reduce(np.add, parts) <= most)
    if case.alg == "sum":
        return total.interval(exact=never_rounds)
    if case.alg == "mean":
        return average(total, count, never_rounds and not case.dtype[0].is_float)
    if never_rounds and case.p % 1 == 0:  # but for the powers, which may be a little off
        total = Ball(total.mid, np.minimum(total.radius, total.size * 8 * LIBM_UNITS * UNIT))
    if case.alg.endswith("max"):
        total = Ball(np.maximum(total.mid, case.eps), total.radius)
    else:
        total += case.eps
    if "power_p" not in case.alg:
        # 1 / p is rounded, and the logarithm magnifies that.
        root = total.power(1 / case.p)
        total = root.widened(UNIT * root.mid * np.abs(np.log(np.maximum(root.mid, F32.min_normal))))
    value = total.interval()
    return value.unconstrained(np.isnan(total.mid)) if case.alg.endswith("max") else value


def expect(trial: Trial[Reduction], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    is_extreme = case.alg in ("max", "min") and not case.dtype[0].is_float
    integral = _sums_integers(trial) or (is_extreme and not trial.arithmetic.integers_in_f32)

    def of_block(block: Index) -> Expectation:
        index = tuple(slice(0, 1) if axis in case.axes else part for axis, part in enumerate(block))
        value, epilogue = _reduce(trial, inputs, block), Epilogue(trial, inputs, index)
        return "dst", index, epilogue.finish(value, integral=integral)

    return in_order(of_block, blocks(case.shape[0], whole=case.axes))
