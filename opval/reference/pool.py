from collections.abc import Iterator
from functools import partial
from math import prod

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import BLOCK_ELEMENTS, Index, blocks
from opval.numerics.formats import Array
from opval.numerics.masks import select
from opval.numerics.threads import in_order
from opval.ops.pool import Pool
from opval.reference.common.ball import NORM_COEFFICIENT, Ball, distinct_values
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_summed
from opval.reference.common.operators import extreme
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.reference.common.windows import gathered, scatter, tap_axes, taps_inside
from opval.results import Fill


def draw(trial: Trial[Pool]) -> dict[str, Array]:
    case, taps = trial.case, trial.case.window.taps
    if not case.is_backward:
        is_max = case.alg == "max"
        src = draw_summed(trial, "src", taps, distinct=is_max)
        return {"src": src} | draw_attributes(trial, magnitude=2 if case.dtype[0].is_float else 32)
    data = {"diff_dst": draw_summed(trial, "diff_dst", taps)}
    if case.alg == "max":
        source = trial.draw("src")
        data["src"] = source.reals() * source.spread(8, share=1)
    return data


def _divisors(case: Pool) -> Array:
    inside = taps_inside(case.window)
    return inside if case.alg == "avg_np" else np.full_like(inside, case.window.taps)


def _forward(trial: Trial[Pool], inputs: Inputs, index: Index, inside: Array) -> Interval:
    case, window = trial.case, trial.case.window
    planes, axes = (*index[:2], *(slice(None) for _ in window.image)), tap_axes(window)
    if case.alg == "max":
        src = trial.load(inputs, "src", planes)
        value = extreme(
            "max", src, lambda end: gathered(window, end, -np.inf), axes, trial.arithmetic
        )
        # No standard says what a window that holds only padding gives.
        return value.unconstrained(inside == 0)
    seen = Ball.load(trial, inputs, "src", planes).moved(partial(gathered, window))
    total = seen.sum(axes, distinct_values(trial, "src")).moved(lambda array: array.squeeze(axes))
    mean = total / (inside if case.alg == "avg_np" else window.taps)
    if declared := trial.arithmetic.accuracy.get("mean"):
        mean = mean.widened(declared.relative * mean.size + declared.absolute)
    return mean.interval().unconstrained(inside == 0) if case.alg == "avg_np" else mean.interval()


def _backward(trial: Trial[Pool], inputs: Inputs, index: Index) -> Interval:
    case, window = trial.case, trial.case.window
    planes = (*index[:2], *(slice(None) for _ in window.image))
    gradient = Ball.load(trial, inputs, "diff_dst", planes)
    lead = gradient.mid.shape[:2]
    if case.alg == "max":
        seen = gathered(window, inputs["src"][planes].astype(np.float32), -np.inf)
        is_top = seen == seen.max(tap_axes(window), keepdims=True)
        is_tied = is_top.sum(tap_axes(window)) > 1
        # Any one of equal maxima may get the gradient.
        doubt = np.where(is_tied, np.abs(gradient.mid), 0)
        gradient = Ball(np.where(is_tied, 0, gradient.mid), doubt + gradient.radius)
    else:
        gradient /= np.maximum(_divisors(case), 1)

    def to_image(values: Array) -> Array:
        if case.alg != "max":
            return scatter(window, lead, lambda tap: values)
        return scatter(window, lead, lambda tap: select(is_top[:, :, *tap], values))

    overlap = prod(
        -(-k // max(1, s // d))
        for k, s, d in zip(window.kernel, window.stride, window.dilation, strict=True)
    )
    if case.alg == "max" and trial.fill is Fill.EXACT:
        overlap = 0  # small integers add up exactly
    # The gradients may be added up before they are divided, and overflow on the way.
    headroom = overlap * window.taps if overlap > 1 and case.alg != "max" else 1
    radius = gradient.rounded(overlap, headroom).radius if overlap else gradient.radius
    total = Ball(to_image(gradient.mid), to_image(np.asarray(radius)))
    if trial.arithmetic.stages_in_output:
        # Each addition but the last, which the epilogue rounds, is rounded to diff_src's type.
        format = case.tensors["diff_src"].format
        steps = np.maximum(to_image(np.ones_like(gradient.mid)) - 1, 0)
        likely = NORM_COEFFICIENT * np.sqrt(steps * to_image(gradient.mid**2)) + steps * total.size
        worst = steps * to_image(gradient.size)
        total = total.widened(np.fmin(likely, worst) / 2**format.precision)
    return total.interval()


def expect(trial: Trial[Pool], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    role = "diff_src" if case.is_backward else "dst"
    shape, inside = case.tensors[role].shape, taps_inside(case.window)

    def of_block(index: Index) -> Expectation:
        if case.is_backward:
            value = _backward(trial, inputs, index)
        else:
            value = _forward(trial, inputs, index, inside)
        return role, index, Epilogue(trial, inputs, index, role).finish(value)

    # Each result has a window of values behind it.
    return in_order(
        of_block,
        blocks(shape, range(2, len(shape)), 4 * BLOCK_ELEMENTS // max(4, case.window.taps)),
    )
