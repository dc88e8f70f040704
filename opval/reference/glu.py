from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.rounding import UNIT, round_to
from opval.numerics.threads import in_order
from opval.ops.glu import Glu
from opval.reference.common.ball import Ball
from opval.reference.common.derivatives import gradient
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import MOST_SPECIALS, draw_elementwise, draw_summed
from opval.reference.common.functions import evaluate
from opval.reference.common.operators import operate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# The ends of exp's range in f16 and f32, and where a cube overflows f16.
_HARD = [sign * value for value in (11.1, 20, 41, 87, 89, 104) for sign in (1, -1)]


def draw(trial: Trial[Glu]) -> dict[str, Array]:
    case = trial.case
    roles = ["src"] if case.packed else ["gate", "up"]
    if case.is_backward:
        data = {role: draw_summed(trial, role, terms=8) for role in (*roles, "diff_dst")}
        if trial.fill is Fill.EDGE:
            gate = data[roles[0]]
            trial.draw(roles[0]).sprinkle(gate, _HARD, min(gate.size // 8, MOST_SPECIALS))
        return data
    return {role: draw_elementwise(trial, role, _HARD) for role in roles}


def _times(trial: Trial[Glu], factor: Interval, activation: Interval) -> Interval:
    """As gate * (factor * sigmoid(gate)) too, which rounds elsewhere."""
    activation = activation.maybe_rounded()
    if format := trial.arithmetic.type_of("activated"):
        ends = [*activation.ends, *(round_to(end, format) for end in activation.ends)]
        activation = replace(Interval.hull(ends), nan_allowed=activation.nan_allowed)
    product = operate("mul", activation, factor, trial.arithmetic)
    return product.widened(UNIT * product.magnitude)


def expect(trial: Trial[Glu], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case

    def of_block(index: Index) -> list[Expectation]:
        last, width = index[-1], case.shape[-1]
        gate_at, up_at = ("gate", index), ("up", index)
        if case.packed:
            gate_at = "src", index
            up_at = "src", (*index[:-1], slice(last.start + width, last.stop + width))
        gate = trial.load(inputs, *gate_at)
        activation = evaluate(case.alg, gate, trial.arithmetic)
        if case.is_backward:
            incoming = Ball.load(trial, inputs, "diff_dst", index) * Ball.load(
                trial, inputs, *up_at
            )
            of_gate = gradient(case.alg, gate, incoming, False, trial.arithmetic)
            of_up = _times(trial, trial.load(inputs, "diff_dst", index), activation)
            outputs = [
                (
                    f"diff_{gate_at[0]}",
                    gate_at[1],
                    of_gate.unconstrained(~np.isfinite(incoming.mid)),
                ),
                (f"diff_{up_at[0]}", up_at[1], of_up),
            ]
        else:
            outputs = [("dst", index, _times(trial, trial.load(inputs, *up_at), activation))]
        return [(r, at, Epilogue(trial, inputs, at, r).finish(value)) for r, at, value in outputs]

    for expectations in in_order(of_block, blocks(case.shape)):
        yield from expectations
