from collections.abc import Iterator

import numpy as np

from opval.judge.exact import Exact
from opval.numerics.blocks import Index, blocks, pick
from opval.numerics.codes import decode
from opval.numerics.draw import extremes, tiny_values
from opval.numerics.formats import BOOL, S32, Array
from opval.numerics.rounding import fit
from opval.numerics.threads import for_each, in_order
from opval.ops.where import SOURCES, Where
from opval.reference.common.conversion import by_way_of_f32
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

_TRUE_BYTES = [1, 2, 0x10, 0x7F, 0x80, 0xFE, 0xFF]


def _draw_source(trial: Trial[Where], role: str, cond: Array) -> Array:
    draw, is_first = trial.draw(role), role == SOURCES[0]
    format = draw.format
    if format is BOOL:
        return draw.integers(0, 1) if draw.shape == cond.shape else draw.choice([is_first])
    if trial.fill is Fill.EXACT:
        return fit(draw.choice([1, 4] if is_first else [2, 6]), format)
    values = fit(decode(draw.codes(), format), format)
    if trial.fill is Fill.RANDOM:
        return values
    specials = np.array([*extremes(format), *tiny_values(format)], format.dtype)
    if values.shape != cond.shape:
        return np.full_like(values, tiny_values(format)[0 if is_first else -1])  # -0, for one
    picks = draw.integers(0, 2 * len(specials))

    def add_specials(index: Index) -> None:
        part, picked = values[index], picks[index]
        np.copyto(part, specials.take(picked, mode="clip"), where=picked < len(specials))
        # Blending by arithmetic would let these through.
        part[((cond[index] != 0) != is_first) & (picked & 1 == 0)] = specials[0]

    for_each(add_specials, blocks(values.shape))
    return values


def draw(trial: Trial[Where]) -> dict[str, Array]:
    draw = trial.draw("cond")
    true = [1] if trial.fill is Fill.EXACT else _TRUE_BYTES
    cond = draw.in_pieces(lambda piece: fit(piece.choice(true) * piece.choice([0, 1]), BOOL))
    return {"cond": cond} | {role: _draw_source(trial, role, cond) for role in SOURCES}


def expect(trial: Trial[Where], inputs: Inputs) -> Iterator[Expectation]:
    format, arithmetic = trial.case.dtype, trial.arithmetic

    def of_block(index: Index) -> Expectation:
        right = np.where(*(pick(inputs[role], index) for role in ("cond", *SOURCES)))
        others = []
        if format in arithmetic.flushes:
            is_subnormal = np.abs(right.astype(np.float64)) < format.min_normal
            others.append(np.where(is_subnormal, right * right.dtype.type(0), right))
        if format is S32 and arithmetic.integers_in_f32:
            others += by_way_of_f32(right, S32, S32)
        return "dst", index, Exact(right, tuple(others))

    return in_order(of_block, blocks(trial.case.shape))
