from collections.abc import Iterator

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import S32, Array
from opval.numerics.threads import in_order
from opval.ops.reorder import Reorder
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_elementwise
from opval.reference.common.operators import operate
from opval.reference.common.trial import Expectation, Inputs, Trial


def draw(trial: Trial[Reorder]) -> dict[str, Array]:
    src = draw_elementwise(
        trial, "src", specials=[0.5, 1.5, 2.5, 127.5, 255.5] * trial.case.dtype[0].is_float
    )
    return {"src": src} | draw_attributes(
        trial, magnitude=2 if trial.case.dtype[0].is_float else 16
    )


def expect(trial: Trial[Reorder], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case

    def of_block(index: Index) -> Expectation:
        epilogue = Epilogue(trial, inputs, index)
        value = epilogue.load("src")
        if "src_zero" in inputs:
            value = operate(
                "sub", value.maybe_rounded(), epilogue.quantity("src_zero"), trial.arithmetic
            )
            # The difference of two s32 values may be taken in s32, and then has no answer.
            value = value.unconstrained(value.magnitude >= S32.max)
        integral = not (case.dtype[0].is_float or trial.arithmetic.integers_in_f32)
        return "dst", index, epilogue.finish(epilogue.scale(value, ["src"]), integral=integral)

    return in_order(of_block, blocks(case.shape))
