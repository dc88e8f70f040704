from collections.abc import Iterator

import numpy as np

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.threads import in_order
from opval.ops.common.windows import Window
from opval.ops.lrn import Lrn
from opval.reference.common.ball import Ball
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_summed
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.reference.common.windows import gather


def draw(trial: Trial[Lrn]) -> dict[str, Array]:
    case = trial.case
    taps = case.size ** len(case.window_axes)
    # Large enough that the window's sum weighs as much as k, whatever alpha is.
    gain = 2.0 ** np.clip(np.round(np.log2(case.k / (case.alpha or case.k)) / 2), -6, 7)
    src = draw_summed(trial, "src", 2 * taps if case.is_backward else taps, gain=gain)
    if case.is_backward:
        return {"src": src, "diff_dst": draw_summed(trial, "diff_dst", 2 * taps)}
    return {"src": src} | draw_attributes(trial, magnitude=gain)


def _window_sum(case: Lrn, values: Ball) -> Ball:
    half = (case.size - 1) // 2  # as oneDNN has it: an even size covers one element less
    for axis in case.window_axes:
        size = (values.mid.shape[axis],)
        window = Window(size, size, (2 * half + 1,), (1,), (1,), ((half, half),))

        def add_up(array: Array, axis: int = axis, window: Window = window) -> Array:
            sums: Array = gather(window, np.moveaxis(array, axis, -1)).sum(-2)
            return np.moveaxis(sums, -1, axis)

        values = values.moved(add_up)
    return values


def _saved(trial: Trial[Lrn], value: Ball) -> Ball:
    """After the forward pass has left it, or its reciprocal, in a workspace."""
    if not trial.arithmetic.stages_in_output:
        return value
    format = trial.case.tensors["src"].format
    return value.widened(value.size / (2**format.precision - 1) + format.min_subnormal)


def expect(trial: Trial[Lrn], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    role = "diff_src" if case.is_backward else "dst"
    taps = case.size ** len(case.window_axes)

    def of_block(index: Index) -> Expectation:
        src = Ball.load(trial, inputs, "src", index)
        squares = _window_sum(case, (src * src).rounded(taps))
        if trial.arithmetic.slides_sums:
            squares = squares.widened(np.cumsum(squares.rounded(2).radius, axis=1))
        base = squares * case.alpha / taps + case.k
        factor = base.power(-case.beta)
        if case.is_backward:
            gradient = Ball.load(trial, inputs, "diff_dst", index)
            direct = gradient * _saved(trial, factor)
            terms = gradient * _saved(trial, factor * src * base.power(-1, units=2))
            indirect = _window_sum(case, terms.rounded(taps)) * src * (2 * case.alpha * case.beta)
            result = direct - indirect / taps
        else:
            result = src * factor
        return role, index, Epilogue(trial, inputs, index, role).finish(result.interval())

    return in_order(of_block, blocks(case.shape, whole=case.window_axes))
