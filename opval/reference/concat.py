from collections.abc import Iterator
from functools import partial

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.threads import in_order
from opval.ops.concat import Concat
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_elementwise, wanted_magnitude
from opval.reference.common.trial import Expectation, Inputs, Trial


def draw(trial: Trial[Concat]) -> dict[str, Array]:
    sources = {role: draw_elementwise(trial, role) for role in trial.case.sources}
    return sources | draw_attributes(trial, magnitude=wanted_magnitude(trial.case))


def expect(trial: Trial[Concat], inputs: Inputs) -> Iterator[Expectation]:
    case, axis = trial.case, trial.case.axis

    def of_block(role: str, offset: int, index: Index) -> Expectation:
        integral = not (case.tensors[role].format.is_float or trial.arithmetic.integers_in_f32)
        epilogue = Epilogue(trial, inputs, index)
        value = epilogue.finish(epilogue.scale(epilogue.load(role), [role]), integral=integral)
        moved = slice(index[axis].start + offset, index[axis].stop + offset)
        return "dst", (*index[:axis], moved, *index[axis + 1 :]), value

    offset = 0
    for role, shape in zip(case.sources, case.shape, strict=True):
        yield from in_order(partial(of_block, role, offset), blocks(shape))
        offset += shape[axis]
