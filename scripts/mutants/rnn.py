from functools import partial

import numpy as np

from mutants import common as c
from mutants.common import F32, HALVES, Family


def logistic(x):
    return 1 / (1 + np.exp(-x))


def dot(x, weights):
    return np.tensordot(x, weights, 1)


def lstm(gates, cell, peephole, *, peeks_at_new=True, forget_bias=0, tanh=np.tanh):
    i, f, g, o = gates.swapaxes(0, 1)
    kept = logistic(f + forget_bias + peephole[1] * cell) * cell
    new = kept + logistic(i + peephole[0] * cell) * tanh(g)
    return logistic(o + peephole[2] * (new if peeks_at_new else cell)) * tanh(new), new


def gru(driven, h, recurrent, last_bias, *, mix=lambda u, h, o: u * h + (1 - u) * o):
    u, r = logistic(driven[:, :2] + dot(h, recurrent[:, :2])).swapaxes(0, 1)
    if last_bias is None:
        return mix(u, h, np.tanh(driven[:, 2] + dot(r * h, recurrent[:, 2])))
    return mix(u, h, np.tanh(driven[:, 2] + r * (dot(h, recurrent[:, 2]) + last_bias)))


def rnn(
    case, src, wei, wei_iter, bias, src_iter, src_iter_c=None, wei_peephole=None, *,
    lstm=lstm, gru=gru, previous=lambda states: states[-1], hold=lambda cell: cell,
    restores_order=True, first_state=lambda states, at: states[at],
):  # fmt: skip
    ends, last_h, last_c = [], np.empty_like(src_iter), np.empty_like(src_iter)
    for way, is_reversed in enumerate(case.reversals):
        sequence = src[::-1] if is_reversed else src
        for at in ((level, way) for level in range(case.layers)):
            states, cell = [first_state(src_iter, at)], 0 if src_iter_c is None else src_iter_c[at]
            for driven in dot(sequence, wei[at]) + bias[at][: case.gates]:
                h = previous(states)
                if case.gates == 3:
                    h = gru(driven, h, wei_iter[at], bias[at][3] if case.cell != "gru" else None)
                elif case.gates == 4:
                    peephole = [0] * 3 if wei_peephole is None else wei_peephole[at]
                    h, cell = lstm(driven + dot(h, wei_iter[at]), hold(cell), peephole)
                else:
                    h = np.tanh(driven + dot(h, wei_iter[at]))[:, 0]
                states.append(c.store(h, case.dtype[1]).astype(F32))
            sequence, last_h[at], last_c[at] = np.stack(states[1:]), states[-1], cell
        ends.append(sequence[::-1] if is_reversed and restores_order else sequence)
    dst = sum(ends) if case.direction == "sum" else np.concatenate(ends, -1)
    return {"dst": dst, "dst_iter": last_h, "dst_iter_c": last_c}


def swapping(*order):
    """Of the gates of every weight."""
    return lambda it: it | {r: it[r].take(order, -2) for r in ("wei", "wei_iter", "bias")}


def stale_at(step):
    return lambda states: states[-2 if len(states) == step else -1]


RNN = Family("rnn", rnn).taking(hidden="*", layers="*", direction="*")
LSTM, GRU = RNN.taking(cell="lstm"), RNN.taking(cell="gru")
ANY = RNN.taking(cell=["vanilla", "lstm", "gru", "lbr_gru"], peephole="*")
ANY.taking(dtype=["f32", "bf16"]).right("takes one step at a time")
for family, name in (LSTM, "an LSTM"), (GRU, "a GRU"), (LSTM.taking(dtype="bf16"), "a bf16 LSTM"):
    order = (1, 0, 2) if family is GRU else (0, 2, 1, 3)
    family.wrong(c.FORMULA, f"swaps two gates of {name}", before=swapping(*order))
    family.wrong(c.FORMULA, f"reads a stale state in step 3 of {name}", previous=stale_at(3))
LSTM.wrong(c.SIZES, "reads a stale state in step 129", previous=stale_at(129))
LSTM.wrong(c.FORMULA, "adds 1 to the forget gate", lstm=partial(lstm, forget_bias=1))
LSTM.taking(peephole="true").wrong(
    c.FORMULA, "shows the output gate the old cell", lstm=partial(lstm, peeks_at_new=False)
)
LSTM.wrong(c.PRECISION, "keeps the cell in f16", hold=partial(c.rounded, type=HALVES["f16"]))
LSTM.wrong(
    c.SPECIAL,
    "takes tanh from an exp that overflows",
    lstm=partial(lstm, tanh=lambda x: (np.exp(2 * x) - 1) / (np.exp(2 * x) + 1)),
)
GRU.wrong(
    c.FORMULA, "keeps 1 - u of the state", gru=partial(gru, mix=lambda u, h, o: h + u * (o - h))
)
GRU.wrong(
    c.FORMULA,
    "resets after the product",
    gru=lambda driven, h, recurrent, last_bias: gru(driven, h, recurrent, 0),
)
RNN.wrong(c.FORMULA, "leaves the second direction reversed", restores_order=False)
RNN.wrong(
    c.FORMULA, "starts every layer from the first's state", first_state=lambda it, at: it[0, at[1]]
)
RNN.wrong(
    c.PRECISION,
    "multiplies the state in tf32",
    before=c.on("wei_iter", partial(c.masked_bits, mask=0xFFFFE000)),
)
