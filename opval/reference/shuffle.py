from collections.abc import Iterator

import numpy as np

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.threads import in_order
from opval.ops.shuffle import Shuffle
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_elementwise
from opval.reference.common.trial import Expectation, Inputs, Trial


def draw(trial: Trial[Shuffle]) -> dict[str, Array]:
    if trial.case.is_backward:
        return {"diff_dst": draw_elementwise(trial, "diff_dst")}
    return {"src": draw_elementwise(trial, "src")} | draw_attributes(trial, magnitude=2)


def expect(trial: Trial[Shuffle], inputs: Inputs) -> Iterator[Expectation]:
    case, axis = trial.case, trial.case.axis
    source, result = ("diff_dst", "diff_src") if case.is_backward else ("src", "dst")
    length = case.shape[axis]
    group = length // case.group if case.is_backward else case.group
    integral = not case.tensors[source].format.is_float

    def of_block(index: Index) -> Expectation:
        column, row = np.divmod(np.arange(index[axis].start, index[axis].stop), length // group)
        places: list[slice | Array] = [*index[:axis], row * group + column, *index[axis:][1:]]
        value = trial.load({source: inputs[source][*places]}, source, (slice(None),) * len(index))
        return (
            result,
            index,
            Epilogue(trial, inputs, index, result).finish(value, integral=integral),
        )

    return in_order(of_block, blocks(case.shape))
