from collections.abc import Iterator
from functools import reduce
from math import prod

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks, cut_along
from opval.numerics.formats import F32, Array
from opval.numerics.masks import every
from opval.numerics.rounding import UNIT
from opval.numerics.sums import add_up
from opval.numerics.threads import in_order
from opval.ops.reduction import NORMS, Reduction
from opval.reference.common.ball import Ball, distinct_values, long_sum
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_summed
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
    # How much larger than its terms a result is, and so how large those can be.
    is_signed_sum = case.alg == "sum" and src_format.min < 0
    growth = count ** (0.5 if is_signed_sum else 1 / power)
    growth = 1 if case.alg in ("max", "min", "mean") else growth
    room = (dst_format.max / 4) ** (1 / power if "power_p" in case.alg else 1)
    limit = min(room, 2 ** (28 / power)) / growth
    src = draw_summed(trial, "src", count, distinct=case.alg in ("max", "min"), limit=limit)
    return {"src": src} | draw_attributes(trial, magnitude=2 if src_format.is_float else 32)


def _extreme(trial: Trial[Reduction], src: Array, index: Index) -> Interval:
    case = trial.case
    choices = (np.fmax, np.maximum) if case.alg == "max" else (np.fmin, np.minimum)
    # All that matters of a part is its extreme without NaNs, and with them.
    parts = (src[part].astype(np.float64) for part in cut_along(index, case.axes))
    leaders = np.stack(
        [c.reduce(part, case.axes, keepdims=True) for part in parts for c in choices]
    )
    values = trial.load({"src": leaders}, "src", (slice(None),) * leaders.ndim)
    return extreme(case.alg, values, lambda end: end, (0,), trial.arithmetic)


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
    if case.alg == "sum":
        reach = (add_up(axes, terms(part).size) for part in cut_along(index, axes))
        return total.interval(exact=is_whole and every(reduce(np.add, reach) <= 2**F32.precision))
    if case.alg == "mean":
        return (total / count).interval()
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

    def of_block(block: Index) -> Expectation:
        index = tuple(slice(0, 1) if axis in case.axes else part for axis, part in enumerate(block))
        return "dst", index, Epilogue(trial, inputs, index).finish(_reduce(trial, inputs, block))

    return in_order(of_block, blocks(case.shape[0], whole=case.axes))
