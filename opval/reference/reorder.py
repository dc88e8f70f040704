from collections.abc import Iterator

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks, pick
from opval.numerics.formats import S8, S32, Array
from opval.numerics.threads import in_order
from opval.ops.reorder import COMPENSATIONS, Reorder
from opval.reference.common.epilogue import Epilogue, expect_whole
from opval.reference.common.fills import draw_attributes, draw_elementwise
from opval.reference.common.operators import operate
from opval.reference.common.trial import Expectation, Inputs, Trial


def draw(trial: Trial[Reorder]) -> dict[str, Array]:
    src = draw_elementwise(
        trial, "src", specials=[0.5, 1.5, 2.5, 127.5, 255.5] * trial.case.dtype[0].is_float
    )
    if trial.case.s8s8_comp or trial.case.zp_comp:  # a NaN has no code, and would hide a whole sum
        src[np.isnan(src)] = 1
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

    results = in_order(of_block, blocks(case.shape))
    return _with_compensation(trial, results) if case.s8s8_comp or case.zp_comp else results


def _with_compensation(
    trial: Trial[Reorder], results: Iterator[Expectation]
) -> Iterator[Expectation]:
    tensors = trial.case.tensors
    sums = {role: np.zeros((2, *tensors[role].shape)) for role in COMPENSATIONS if role in tensors}
    for _, index, value in results:
        yield "dst", index, value
        assert isinstance(value, Interval)
        for role, totals in sums.items():
            axes = tuple(axis for axis, size in enumerate(tensors[role].shape) if size == 1)
            for total, end in zip(totals, (value.high, value.low), strict=True):
                stored = np.rint(end).clip(S8.min, S8.max)
                pick(total, index)[...] += COMPENSATIONS[role] * stored.sum(axes, keepdims=True)
    for role, (low, high) in sums.items():
        yield expect_whole(trial, role, Interval(low, high).unconstrained(np.isnan(low)))
