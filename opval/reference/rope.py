from collections.abc import Iterator

import numpy as np

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.rounding import UNIT
from opval.numerics.threads import in_order
from opval.ops.rope import Rope
from opval.reference.common.ball import Ball
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_elementwise
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# The edge fill's are those of a long context, beyond what 16 bits can count.
_LAST_POSITION = {Fill.EXACT: 40, Fill.RANDOM: 4095, Fill.EDGE: 2**17 - 1}


def draw(trial: Trial[Rope]) -> dict[str, Array]:
    role = "diff_dst" if trial.case.is_backward else "src"
    data = {role: draw_elementwise(trial, role)}
    if trial.case.base is not None:
        last = _LAST_POSITION[trial.fill]
        data["positions"] = trial.draw("positions").integers(1, last)
        data["positions"].flat[:2] = last, 0
        return data
    table = trial.draw("cos")
    angles = table.generator.uniform(-np.pi, np.pi, table.shape).astype(np.float32)
    return data | {"cos": np.cos(angles), "sin": np.sin(angles)}


def _cos_and_sin(trial: Trial[Rope], inputs: Inputs, tokens: Index) -> list[Ball]:
    case = trial.case
    if case.base is None:
        return [Ball.load(trial, inputs, role, (*tokens, slice(None))) for role in ("cos", "sin")]
    pair = np.arange(case.pairs)
    exponent = -np.log(case.base) * pair / case.pairs
    angle = inputs["positions"][tokens][..., None] * np.exp(exponent)
    # A power magnifies the rounding of its exponent, and a running product rounds for each pair.
    units = LIBM_UNITS + 3 + np.maximum(-3 * exponent, 2 * pair)
    error = UNIT * (units * np.abs(angle) + LIBM_UNITS)
    return [Ball(np.cos(angle), error), Ball(np.sin(angle), error)]


def expect(trial: Trial[Rope], inputs: Inputs) -> Iterator[Expectation]:
    case, pairs = trial.case, trial.case.pairs
    source, result = ("diff_dst", "diff_src") if case.is_backward else ("src", "dst")
    feature = np.arange(2 * pairs)
    is_second, pair = (
        np.divmod(feature, pairs) if case.pairing == "half" else (feature % 2, feature // 2)
    )
    partner = (feature + pairs) % (2 * pairs) if case.pairing == "half" else feature ^ 1
    # The gradient turns the other way.
    sign = np.where(is_second != case.is_backward, 1.0, -1.0)

    def of_block(index: Index) -> list[Expectation]:
        turned, kept = (*index[:3], slice(0, 2 * pairs)), (*index[:3], slice(2 * pairs, None))
        cos, sin = (
            each.moved(lambda table: table[:, None, :, pair])
            for each in _cos_and_sin(trial, inputs, (index[0], index[2]))
        )
        values = Ball.load(trial, inputs, source, turned)
        other = values.moved(lambda array: array[..., partner])
        value = (values * cos + other * Ball(sin.mid * sign, sin.radius)).interval()
        for factor, turning in ((values, cos), (other, sin)):  # Inf times what has no sure sign
            value = value.unconstrained(np.isinf(factor.mid) & (turning.size <= turning.radius))
        parts = [(turned, value)]
        if 2 * pairs < case.shape[3]:
            parts.append((kept, trial.load(inputs, source, kept)))
        return [
            (result, at, Epilogue(trial, inputs, at, result).finish(part)) for at, part in parts
        ]

    for expectations in in_order(of_block, blocks(case.shape, whole=[3])):
        yield from expectations
