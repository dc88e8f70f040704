"""One direction, layer and step at a time, in f32, with the state stored in its own type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from opval.engines.cpu.convert import convert
from opval.engines.cpu.epilogue import f32
from opval.engines.cpu.functions import FUNCTIONS
from opval.numerics.formats import Array
from opval.ops.common.case import Access
from opval.ops.rnn import WEIGHTS, Rnn


def _sigmoid(x: Array) -> Array:
    return FUNCTIONS["logistic"](x, 0, 0)


def _codes(case: Rnn, values: Array) -> Array:
    return f32(convert(values * case.data_scale + case.shift, case.dtype[0]))


def _store(case: Rnn, values: Array) -> Array:
    if case.is_quantized:
        return (_codes(case, values) - case.shift) / case.data_scale
    return f32(convert(values, case.dtype[1]))


@dataclass
class Cell:
    """One layer of one direction. Weights are inputs x gates x channels."""

    case: Rnn
    weights: Mapping[str, Array]
    gradients: dict[str, Array]  # views of the outputs, to which each step adds

    def step(
        self, x: Array, h: Array, c: Array, attention: Array
    ) -> tuple[Array, Array, Callable[[Array, Array], tuple[Array, ...]]]:
        """The new h and c, and a function from their gradients to those of the arguments."""
        case, weights = self.case, self.weights
        driven = np.tensordot(x, weights["wei"], 1) + weights["bias"][: case.gates]
        cell = {1: self.vanilla, 3: self.gru, 4: self.lstm}[case.gates]
        new_h, new_c, inner = cell(driven, h, c, attention)

        def backward(dh: Array, dc: Array) -> tuple[Array, ...]:
            gates, *rest = inner(dh, dc)
            self.gradients["bias"][: case.gates] += gates.sum(0)
            return self.through("wei", x, gates), *rest

        return new_h, new_c, backward

    def through(self, role: str, x: Array, gates: Array, part: slice = slice(None)) -> Array:
        self.gradients[role][:, part] += np.tensordot(x.T, gates, 1)
        return np.tensordot(gates, self.weights[role][:, part], ((1, 2), (1, 2)))

    def vanilla(
        self, driven: Array, h: Array, c: Array, attention: Array
    ) -> tuple[Array, Array, Callable[[Array, Array], tuple[Array, ...]]]:
        name, alpha = self.case.activation, self.case.alpha
        y = FUNCTIONS[name](driven + np.tensordot(h, self.weights["wei_iter"], 1), alpha, 0)

        def backward(dh: Array, dc: Array) -> tuple[Array, ...]:
            slopes = {"tanh": 1 - y * y, "logistic": y * (1 - y), "relu": np.where(y > 0, 1, alpha)}
            gate = dh[:, None] * f32(slopes[name])
            return gate, self.through("wei_iter", h, gate), dc, 0 * attention

        return y[:, 0], c, backward

    def lstm(
        self, driven: Array, h: Array, c: Array, attention: Array
    ) -> tuple[Array, Array, Callable[[Array, Array], tuple[Array, ...]]]:
        case, weights = self.case, self.weights
        i, f, g, o = (driven + np.tensordot(h, weights["wei_iter"], 1)).swapaxes(0, 1)
        peep_i, peep_f, peep_o = weights["wei_peephole"]
        i, f, g = _sigmoid(i + peep_i * c), _sigmoid(f + peep_f * c), np.tanh(g)
        new_c = f * c + i * g
        o, squashed = _sigmoid(o + peep_o * new_c), np.tanh(new_c)
        new_h = o * squashed
        if case.projection:
            inner = _store(case, new_h)
            new_h = inner @ weights["wei_projection"]

        def backward(dh: Array, dc: Array) -> tuple[Array, ...]:
            if case.projection:
                self.gradients["wei_projection"] += inner.T @ dh
                dh = dh @ weights["wei_projection"].T
            do = dh * squashed * o * (1 - o)
            dc = dc + dh * o * (1 - squashed * squashed) + do * peep_o
            di, df = dc * g * i * (1 - i), dc * c * f * (1 - f)
            self.gradients["wei_peephole"] += np.stack([di * c, df * c, do * new_c]).sum(1)
            gates = np.stack([di, df, dc * i * (1 - g * g), do], 1)
            dc = dc * f + di * peep_i + df * peep_f
            return gates, self.through("wei_iter", h, gates), dc, 0 * attention

        return new_h, new_c, backward

    def gru(
        self, driven: Array, h: Array, c: Array, attention: Array
    ) -> tuple[Array, Array, Callable[[Array, Array], tuple[Array, ...]]]:
        recurrent, is_lbr = self.weights["wei_iter"], self.case.is_linear_before_reset
        u, r = _sigmoid(driven[:, :2] + np.tensordot(h, recurrent[:, :2], 1)).swapaxes(0, 1)
        operand = h if is_lbr else _store(self.case, r * h)
        linear = operand @ recurrent[:, 2]
        if is_lbr:
            linear += self.weights["bias"][3]
        o = np.tanh(driven[:, 2] + (r * linear if is_lbr else linear))
        keep = (1 - attention) * u

        def backward(dh: Array, dc: Array) -> tuple[Array, ...]:
            dkeep, do = dh * (h - o), dh * (1 - keep) * (1 - o * o)
            dlinear = do * r if is_lbr else do
            doperand = self.through("wei_iter", operand, dlinear[:, None], slice(2, 3))
            if is_lbr:
                self.gradients["bias"][3] += dlinear.sum(0)
            dr = (do * linear if is_lbr else doperand * h) * r * (1 - r)
            gates = np.stack([dkeep * keep * (1 - u), dr, do], 1)
            dh = dh * keep + (doperand if is_lbr else doperand * r)
            dh += self.through("wei_iter", h, gates[:, :2], slice(2))
            return gates, dh, dc, -(dkeep * u).sum(1, keepdims=True)

        return keep * h + (1 - keep) * o, c, backward


def _real_values(case: Rnn, inputs: Mapping[str, Array]) -> dict[str, Array]:
    """Every input in f32, with zeros for those that the case lacks."""
    stack, (steps, batch, _) = case.tensors["wei"].shape[:2], case.shape
    hidden, states = case.hidden_channels, (*stack, batch)
    shapes = {
        "src_iter": (*states, case.tensors["wei_iter"].shape[2]),
        "diff_dst_iter": (*states, case.output_channels),
        **dict.fromkeys(("src_iter_c", "diff_dst_iter_c"), (*states, hidden)),
        "attention": (steps, batch, 1),
        "wei_peephole": (*stack, 3, hidden),
        "bias": (*stack, 4, hidden),
    }
    data = {role: np.zeros(shape, np.float32) for role, shape in shapes.items()}
    for role, values in inputs.items():
        data[role] = f32(values)
        if case.tensors[role].format.is_float:
            continue
        if role.startswith("src"):
            data[role] = (data[role] - case.shift) / case.data_scale
        else:
            scales = np.array(case.weight_scales(role), np.float32)
            data[role] = data[role] / np.resize(scales, values.shape[3:])
    if case.is_quantized:
        data["src_iter"] = _store(case, data["src_iter"])
    return data


def compute(case: Rnn, inputs: Mapping[str, Array]) -> dict[str, Array]:
    data, width = _real_values(case, inputs), case.output_channels
    out = {f"diff_{role}": np.zeros_like(values) for role, values in data.items()}
    out |= {role: data[role].copy() for role in out.keys() & inputs.keys()}
    out["dst_iter"], out["dst_iter_c"] = (data[f"diff_dst_iter{c}"].copy() for c in ("", "_c"))
    ends = []
    for way, is_reversed in enumerate(case.reversals):
        times = range(case.shape[0])[:: -1 if is_reversed else 1]
        sequence, tapes = list(data["src"]), []
        for level in range(case.layers):
            at, roles = (level, way), [role for role in WEIGHTS if role in data]
            cell = Cell(
                case, {r: data[r][at] for r in roles}, {r: out[f"diff_{r}"][at] for r in roles}
            )
            h, c, tape = data["src_iter"][at], data["src_iter_c"][at], {}
            for time in times:
                h, c, backward = cell.step(sequence[time], h, c, data["attention"][time])
                sequence[time] = h = _store(case, h)
                c = f32(convert(c, case.cell_dtype))
                if case.is_backward:
                    tape[time] = backward
            out["dst_iter"][at], out["dst_iter_c"][at] = h, c
            tapes.append((at, tape))
        ends.append(np.stack(sequence))
        if not case.is_backward:
            continue
        first = way * width * (case.direction == "concat")
        flowing = list(data["diff_dst"][..., first : first + width])
        for at, tape in reversed(tapes):
            dh, dc = data["diff_dst_iter"][at], data["diff_dst_iter_c"][at]
            for time in reversed(times):
                flowing[time], dh, dc, out["diff_attention"][time] = tape[time](
                    dh + flowing[time], dc
                )
            out["diff_src_iter"][at], out["diff_src_iter_c"][at] = dh, dc
        out["diff_src"] += np.stack(flowing)
    if not case.is_backward:
        out["dst"], out["dst_iter"] = _finished(case, ends), _final_state(case, out["dst_iter"])
    return {role: out[role] for role, t in case.tensors.items() if Access.WRITE in t.access}


def _final_state(case: Rnn, values: Array) -> Array:
    return values if case.dtype[1].is_float else _codes(case, values)


def _finished(case: Rnn, ends: list[Array]) -> Array:
    is_sum = case.direction == "sum"
    parts = [_codes(case, end) for end in ends] if case.is_quantized else ends
    joined = parts[0] + parts[1] if is_sum else np.concatenate(parts, 2)
    if not (case.is_quantized and case.dtype[3].is_float):
        return joined
    return (f32(convert(joined, case.dtype[0])) - case.shift * (1 + is_sum)) / case.data_scale
