from collections.abc import Iterator
from functools import reduce

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.threads import in_order
from opval.ops.sum import WeightedSum
from opval.reference.common.ball import Ball
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_summed, is_byte
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill


def draw(trial: Trial[WeightedSum]) -> dict[str, Array]:
    case = trial.case
    limit = case.dtype[-1].max / max(1, sum(map(abs, case.weights)) / 2)
    return {role: draw_summed(trial, role, len(case.sources), limit=limit) for role in case.sources}


def expect(trial: Trial[WeightedSum], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    is_whole = trial.fill is Fill.EXACT or all(map(is_byte, case.dtype[:-1] or case.dtype))
    is_exact = is_whole and all(abs(weight) <= 16 and not weight * 4 % 1 for weight in case.weights)

    def of_block(index: Index) -> Expectation:
        sources = (Ball.load(trial, inputs, role, index) for role in case.sources)
        # Each term may take part in every addition, in whatever order they come.
        terms = [
            (x * w).rounded(len(case.weights) - 1)
            for x, w in zip(sources, case.weights, strict=True)
        ]
        value = reduce(Ball.__add__, terms).interval(is_exact)
        return "dst", index, Epilogue(trial, inputs, index).finish(value)

    return in_order(of_block, blocks(case.shape))
