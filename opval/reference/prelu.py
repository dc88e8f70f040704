from collections.abc import Iterator
from math import prod

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.threads import in_order
from opval.ops.prelu import Prelu
from opval.reference.common.ball import Ball, long_sum
from opval.reference.common.epilogue import Epilogue, expect_whole
from opval.reference.common.fills import draw_attributes, draw_elementwise, draw_summed
from opval.reference.common.operators import operate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill


def draw(trial: Trial[Prelu]) -> dict[str, Array]:
    case = trial.case
    data = {"wei": draw_elementwise(trial, "wei")}
    if trial.fill is Fill.EXACT and case.dtype[1].is_float and not case.result_format.is_float:
        data["wei"] /= 2  # for results at one half
    if not case.is_backward:
        return data | {"src": draw_elementwise(trial, "src")} | draw_attributes(trial, magnitude=2)
    terms = prod(case.shape[0]) // max(1, prod(case.shape[1]))
    return data | {role: draw_summed(trial, role, terms) for role in ("src", "diff_dst")}


def expect(trial: Trial[Prelu], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    role = "diff_src" if case.is_backward else "dst"

    def of_block(index: Index) -> Expectation:
        epilogue = Epilogue(trial, inputs, index, role)
        src, slopes = epilogue.load("src").maybe_rounded(), epilogue.load("wei").maybe_rounded()
        if case.is_backward:
            gradient = epilogue.load("diff_dst")
            sloped = operate("mul", gradient, slopes, trial.arithmetic)
            # Where a subnormal src may be flushed, either side's formula is right.
            ends = [
                np.where(side > 0, a, b)
                for side in src.ends
                for a in gradient.ends
                for b in sloped.ends
            ]
            value = Interval.hull(ends).unconstrained(np.isnan(src.low) | ~np.isfinite(slopes.low))
        else:
            value = operate("prelu", src, slopes, trial.arithmetic)
        return role, index, epilogue.finish(value)

    yield from in_order(of_block, blocks(case.shape[0]))
    if case.is_backward:
        yield from _expect_slopes(trial, inputs)


def _expect_slopes(trial: Trial[Prelu], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    shared = tuple(axis for axis, (a, b) in enumerate(zip(*case.shape, strict=True)) if a != b)

    def terms(index: Index) -> Ball:
        below, gradient = (Ball.load(trial, inputs, role, index) for role in ("src", "diff_dst"))
        # Where src is positive, the term is left out, or is multiplied by 0 even if infinite.
        term = Ball(np.minimum(below.mid, 0), below.radius) * gradient
        is_unsure = ~(below.mid < 0) & ~np.isfinite(term.mid)
        return Ball(np.where(is_unsure, 0, term.mid), term.radius + 0 * (below * gradient).radius)

    def of_slopes(index: Index) -> Ball:
        return long_sum(terms, index, shared)

    parts = list(blocks(case.shape[0], shared))
    total = Ball.joined(in_order(of_slopes, parts)) if parts else Ball(np.zeros(case.shape[1]))
    yield expect_whole(trial, "diff_wei", total.interval(trial.fill is Fill.EXACT))
