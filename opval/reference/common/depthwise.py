"""The second stage of a convolution with `dw`, whose input is known only within bounds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT, round_to
from opval.numerics.threads import in_order
from opval.ops.conv import Conv, fused_role
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, wanted_magnitude
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.reference.common.windows import gather
from opval.results import Fill


def draw_depthwise(whole: Trial[Conv]) -> dict[str, Array]:
    first, case = whole.case.stages
    # Another stream, or its bias would be that of the first stage.
    trial = replace(whole, case=case, repeat=-1 - whole.repeat)
    draw, spread = trial.draw("wei"), case.window.kernel[0]
    if draw.format.is_float and trial.fill is not Fill.EXACT:
        weights, gain = draw.reals() / spread, 1
    else:
        weights, gain = draw.small() * trial.arithmetic.weight_step, 2 * spread
    data = draw_attributes(trial, wanted_magnitude(first) * gain) | {"wei": weights}
    return {fused_role(role): values for role, values in data.items() if role != "src_scale"}


def expect_depthwise(
    whole: Trial[Conv], given: Inputs, first_stage: Iterator[Expectation]
) -> Iterator[Expectation]:
    trial = replace(whole, case=whole.case.stages[1])
    case, window = trial.case, trial.case.window
    inputs = {role: given[fused_role(role)] for role in case.tensors.keys() - {"src", "dst"}}
    middle, radius = _stored(case, first_stage)

    def of_block(index: Index) -> Expectation:
        weights = inputs["wei"][index[1], 0, 0].astype(np.float64)

        def convolved(image: Array, kernels: Array) -> Array:
            return np.asarray(np.einsum("ncijhw,cij->nchw", gather(window, image), kernels))

        total, sizes = convolved(middle[index[:2]], weights), np.abs(weights)
        error = radius[index[:2]].copy()
        if not case.is_integral:
            error += window.taps * UNIT * (np.abs(middle[index[:2]]) + error)
            error += case.dtype[0].min_normal * (case.dtype[0] in trial.arithmetic.flushes)
        error = convolved(error, sizes) + window.taps * F32.min_normal * (not case.is_integral)
        # Where a term is not finite, or a partial sum may overflow, the order decides.
        is_free = ~(error < F32.max * UNIT)
        value = Interval(total - error, total + error).unconstrained(is_free)
        epilogue = Epilogue(trial, inputs, index)
        value = epilogue.scale(value, ["src", "wei"])
        additions = 0 if case.is_integral else window.taps
        return "dst", index, epilogue.finish(value, additions=additions, integral=case.is_integral)

    return in_order(of_block, blocks(case.tensors["dst"].shape, whole=[2, 3]))


def _stored(case: Conv, results: Iterator[Expectation]) -> tuple[Array, Array]:
    """The middle and the radius of what the first stage may leave, in its own type."""
    format, (middle, radius) = case.dtype[0], np.empty((2, *case.shape[0]))
    for _, index, value in results:
        assert isinstance(value, Interval)
        value = value.unconstrained(np.isnan(value.low)).unconstrained(value.nan_allowed)
        low, high = (round_to(end, format).astype(np.float64) for end in (value.low, value.high))
        middle[index], radius[index] = (low + high) / 2, (high - low) / 2
    return middle, radius
