"""One layer of recurrent cells, forward and backward, with both directions side by side."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import numpy as np

from opval.numerics.formats import F32, Array, Format
from opval.numerics.rounding import UNIT
from opval.ops.common.functions import Function
from opval.ops.common.passes import Direction
from opval.ops.rnn import MATH_MODES, Rnn
from opval.reference.common.declared_errors import logistic, value_error
from opval.reference.common.estimate import SIGMAS, Estimate
from opval.reference.common.functions import LIBM_UNITS
from opval.reference.common.trial import Inputs, Trial

# h and c, each directions x batch x channels; or their gradients. Only an LSTM uses c.
type State = tuple[Estimate, Estimate]
# From the gradients of a step's state to those of its gates and of the state before it.
type Backward = Callable[[Estimate, Estimate], tuple[list[Estimate], State]]

_UNIFORM = 3**-0.5  # the standard deviation of a rounding error, over its limit
_EXACT = np.zeros(())


class Rounding:
    """The errors that a right implementation of one case may make."""

    def __init__(self, trial: Trial[Rnn]) -> None:
        self._case, self._arithmetic = case, arithmetic = trial.case, trial.arithmetic
        lowered = 0 if case.is_quantized else MATH_MODES[case.fpmath]
        self.lowered = 2.0**-lowered * _UNIFORM if lowered else 0.0
        floats = [format for format in case.dtype if format.is_float]
        self.format = min(floats, key=lambda format: format.precision, default=F32)
        # One of these stands for a value's own rounding, and for that of the step that uses it.
        self.unit = 2.0**-self.format.precision if arithmetic.stages_in_output else UNIT

    def kept(self, value: Estimate, format: Format | None = None) -> Estimate:
        """After a wait in memory, in a type of the case."""
        format = format or self.format
        relative = max(2.0**-format.precision * _UNIFORM, self.unit, self.lowered)
        # A math mode may mean f16, whose subnormals are this far apart.
        return value.noisy(relative, 2.0**-25 if self.lowered else format.min_subnormal / 2)

    def state(self, value: Estimate) -> Estimate:
        """As the next product reads it."""
        case = self._case
        if not case.is_quantized:
            return self.kept(value)
        low, high = (self.dequantized(code) for code in self.codes(value))
        is_certain = low == high
        # Near a tie, which is where the code is in doubt, the error is nearer its limit than usual.
        variance = np.where(is_certain, 0, value.variance + case.data_scale**-2 / 6)
        mean = np.where(is_certain, low, value.mean.clip(low, high))
        return self.shifted(Estimate(mean, variance))

    def shifted(self, value: Estimate) -> Estimate:
        """The shift's share of a sum of codes is taken off in f32, and may cancel."""
        return value.noisy(UNIT, 2 * UNIT * abs(self._case.shift) / self._case.data_scale)

    def codes(self, value: Estimate) -> tuple[Array, Array]:
        """The least and the greatest that quantising may give."""
        case, radius = self._case, self.shifted(value).radius
        low, high = (
            np.rint(end * case.data_scale + case.shift).clip(case.dtype[0].min, case.dtype[0].max)
            for end in (value.mean - radius, value.mean + radius)
        )
        return low, high

    def dequantized(self, codes: Array) -> Array:
        return (codes - self._case.shift) / self._case.data_scale

    def activated(self, name: str, argument: Estimate) -> Estimate:
        x, alpha = argument.mean, self._case.alpha
        if self.unit > UNIT:
            argument = argument.noisy(self.unit)
        if name == "relu":
            slope = np.where(x < -argument.radius, alpha**2, 1)
            return Estimate(np.where(x > 0, x, alpha * x), slope * argument.variance).noisy(UNIT)
        if name == "tanh":
            result = argument.mapped(y := np.tanh(x), 1 - y * y, 0.77)
        else:
            result = argument.mapped(y := logistic(x), y - y * y, 0.1)
        # Both stay within 1, so this covers a relative error and the formulas that cancel.
        variance = (2 * LIBM_UNITS * UNIT / SIGMAS) ** 2
        # An approximation's errors fill their whole range, where a library's limit is a rare one.
        declared = value_error(self._arithmetic, Function(name), x, y)
        result.variance = np.minimum(result.variance + (variance + declared**2 / 3), 1)
        return result.noisy(self.unit) if self.unit > UNIT else result

    def gate(self, name: str, argument: Estimate) -> Estimate:
        """Training saves the gates for the backward pass, and may go on with what it saved."""
        result = self.activated(name, argument)
        is_saved = self._case.dir is not Direction.FWD and (self.format is not F32 or self.lowered)
        return self.kept(result) if is_saved else result


def _tanh_slope(y: Estimate) -> Estimate:
    return y.mapped(1 - y.square, 2 * y.mean, 2)


def _logistic_slope(y: Estimate) -> Estimate:
    return y.mapped(y.mean - y.square, 1 - 2 * y.mean, 2).noisy(UNIT)


def _side_by_side(gates: list[Estimate]) -> Estimate:
    means, variances = [gate.mean for gate in gates], [gate.variance for gate in gates]
    return Estimate(np.concatenate(means, -1), np.concatenate(variances, -1))


class Layer:
    """A sequence is directions x steps x batch x channels, each direction in the order it runs."""

    def __init__(self, trial: Trial[Rnn], inputs: Inputs, rounding: Rounding, level: int) -> None:
        self._case, self._inputs, self._level = trial.case, inputs, level
        self._round, self._hidden = rounding, trial.case.hidden_channels
        self._terms = self._case.shape[2] + self._case.tensors["wei_iter"].shape[2]
        self._tape: list[Backward] = []
        # For each gradient of weights, the pairs whose products add up to it.
        self._pairs: dict[str, list[tuple[Estimate, Estimate]]] = defaultdict(list)
        self._diff_attention: list[Estimate] = []
        self._recurrent = self._weights("wei_iter")
        self.results: dict[str, Estimate] = {}

    def _weights(self, role: str) -> Estimate:
        """Directions x inputs x outputs."""
        values = self._inputs[role][self._level].astype(np.float64)
        values = values.reshape(*values.shape[:2], -1)
        if self._case.is_quantized:
            values /= self._case.weight_scales(role)
        return Estimate(values, _EXACT)

    @cached_property
    def _projection(self) -> Estimate:
        return self._weights("wei_projection")

    def _load(self, role: str, channels: int) -> Estimate:
        """A state or its gradient, which is 0 if the case lacks it."""
        if role not in self._inputs:
            return Estimate.of(np.zeros((len(self._case.reversals), self._case.shape[1], channels)))
        return Estimate.of(self._inputs[role][self._level], max(UNIT, self._round.lowered))

    def _per_gate(self, role: str, count: int) -> list[Estimate]:
        shape = len(self._case.reversals), count, self._hidden
        values = self._inputs[role][self._level] if role in self._inputs else np.zeros(shape)
        # It may have been the start of the sum, and so be rounded with each of its terms.
        relative = max(self._round.unit, UNIT * _UNIFORM * self._terms**0.5)
        return [Estimate.of(values[:, None, gate], relative) for gate in range(count)]

    def _product(self, value: Estimate, weights: Estimate, terms: int = 0) -> Estimate:
        result = value.times(weights, terms or self._terms, 1.5 * self._round.lowered)
        return result.noisy(self._round.unit) if self._round.unit > UNIT else result

    def _split(self, gates: Estimate) -> list[Estimate]:
        size = self._hidden
        return [gates[..., at : at + size] for at in range(0, gates.mean.shape[-1], size)]

    def forward(self, sequence: Estimate) -> tuple[Estimate, Estimate]:
        """The outputs before they are stored, and as the next layer reads them."""
        case, rounding = self._case, self._round
        self._sequence, self._input_weights = sequence, self._weights("wei")
        biases = self._per_gate("bias", case.gates + case.is_linear_before_reset)
        self._last_bias, self._peepholes = biases[-1], self._per_gate("wei_peephole", 3)
        driven = self._product(_as_rows(sequence), self._input_weights)
        driven = self._as_sequence(driven + _side_by_side(biases[: case.gates]))
        h = self._load("src_iter", self._recurrent.mean.shape[1])
        if case.is_quantized and "src_iter" in self._inputs and not case.dtype[1].is_float:
            h = rounding.shifted(Estimate.of(rounding.dequantized(h.mean)))
        elif case.is_quantized:
            h = rounding.state(h)
        c, outputs, stored = self._load("src_iter_c", self._hidden), [], []
        step = {1: self._vanilla, 3: self._gru, 4: self._lstm}[case.gates]
        for time in range(case.shape[0]):
            (output, last_c), backward = step(driven[:, time], h, c, time)
            h = rounding.state(output)
            c = rounding.kept(last_c, case.cell_dtype) if case.cell == "lstm" else c
            outputs.append(output)
            stored.append(h)
            if case.is_backward:
                self._tape.append(backward)
        self.results = {"dst_iter": output, "dst_iter_c": last_c}
        return Estimate.stacked(outputs, 1), Estimate.stacked(stored, 1)

    def _as_sequence(self, rows: Estimate) -> Estimate:
        return rows.moved(lambda array: array.reshape(len(array), *self._case.shape[:2], -1))

    def _vanilla(
        self, driven: Estimate, h: Estimate, c: Estimate, time: int
    ) -> tuple[State, Backward]:
        name, alpha = self._case.activation, self._case.alpha
        argument = driven + self._product(h, self._recurrent)
        output = self._round.activated(name, argument)

        def backward(dh: Estimate, dc: Estimate) -> tuple[list[Estimate], State]:
            saved = self._round.kept(output)
            if name == "relu":  # within its error of 0, the argument may be on either side
                is_unsure = np.abs(argument.mean) <= argument.radius
                sure = np.where(argument.mean > 0, 1, alpha)
                spread = is_unsure * ((1 - alpha) / 2) ** 2
                slope = Estimate(np.where(is_unsure, (1 + alpha) / 2, sure), spread)
            else:
                slope = _tanh_slope(saved) if name == "tanh" else _logistic_slope(saved)
            gate = self._round.kept(dh * slope)
            return [gate], (self._back("wei_iter", h, gate, self._recurrent_back), dc)

        return (output, c), backward

    def _lstm(
        self, driven: Estimate, h: Estimate, c: Estimate, time: int
    ) -> tuple[State, Backward]:
        case, rounding, peepholes = self._case, self._round, self._peepholes
        i, f, g, o = self._split(driven + self._product(h, self._recurrent))
        if case.peephole:
            i, f = i + peepholes[0] * c, f + peepholes[1] * c
        i, f, g = (
            rounding.gate("logistic", i),
            rounding.gate("logistic", f),
            rounding.gate("tanh", g),
        )
        new_c = f * c + i * g
        saved_c = rounding.kept(new_c, case.cell_dtype)
        o = rounding.gate("logistic", o + peepholes[2] * saved_c if case.peephole else o)
        squashed = rounding.activated("tanh", saved_c)
        output = o * squashed
        if case.projection:
            inner = rounding.state(output)
            output = self._product(inner, self._projection, self._hidden)

        def backward(dh: Estimate, dc: Estimate) -> tuple[list[Estimate], State]:
            if case.projection:
                dh = self._back("wei_projection", inner, dh, self._projection_back)
            do = rounding.kept(dh * squashed * _logistic_slope(o))
            dc = dc + dh * o * _tanh_slope(squashed)
            dc = (dc + do * peepholes[2] if case.peephole else dc).noisy(rounding.unit)
            di = rounding.kept(dc * g * _logistic_slope(i))
            df = rounding.kept(dc * c * _logistic_slope(f))
            gates, dc = [di, df, rounding.kept(dc * i * _tanh_slope(g)), do], dc * f
            if case.peephole:
                dc = dc + di * peepholes[0] + df * peepholes[1]
                self._add_up("wei_peephole", _side_by_side([di * c, df * c, do * saved_c]))
            return gates, (
                self._back("wei_iter", h, _side_by_side(gates), self._recurrent_back),
                dc,
            )

        return (output, new_c), backward

    def _gru(self, driven: Estimate, h: Estimate, c: Estimate, time: int) -> tuple[State, Backward]:
        rounding, is_lbr = self._round, self._case.is_linear_before_reset
        (u, r, o), (for_gates, for_output) = self._split(driven), self._gru_weights
        from_u, from_r = self._split(self._product(h, for_gates))
        u, r = rounding.gate("logistic", u + from_u), rounding.gate("logistic", r + from_r)
        if is_lbr:
            linear = self._product(h, for_output) + self._last_bias
            o = rounding.gate("tanh", o + r * linear)
        else:
            reset = rounding.state(r * h)
            o = rounding.gate("tanh", o + self._product(reset, for_output))
        attention = self._inputs.get("attention")
        free = None if attention is None else self._share_left(attention[None, time])
        keep = free * u if free else u
        change = h - o
        # Not as keep * h + (1 - keep) * o, in which the error of keep would count twice.
        exact_keep = Estimate(keep.mean, np.full_like(keep.mean, rounding.unit**2))
        output = exact_keep * h + (1 - exact_keep) * o
        output.variance += keep.variance * (change.square + change.variance)

        def backward(dh: Estimate, dc: Estimate) -> tuple[list[Estimate], State]:
            dkeep = dh * change.noisy(rounding.unit)
            if free:
                ones = Estimate(np.ones((self._hidden, 1)), _EXACT)
                self._diff_attention.append(-(dkeep * u).times(ones, self._hidden))
            du = rounding.kept((dkeep * free if free else dkeep) * _logistic_slope(u))
            do = rounding.kept(dh * (1 - keep) * _tanh_slope(o))
            back_gates, back_output = self._gru_weights_back
            if is_lbr:
                dlinear = rounding.kept(do * r)
                self._add_up("last bias", dlinear)
                dr = do * rounding.kept(linear)
                through = self._back("output gate", h, dlinear, back_output)
            else:
                dreset = self._back("output gate", reset, do, back_output)
                dr, through = dreset * h, dreset * r
            dr = rounding.kept(dr * _logistic_slope(r))
            through += self._back("wei_iter", h, _side_by_side([du, dr]), back_gates)
            return [du, dr, do], (dh * keep + through, dc)

        return (output, c), backward

    def _share_left(self, attention: Array) -> Estimate:
        return (1 - Estimate.of(attention, self._round.lowered)).noisy(self._round.unit)

    @cached_property
    def _gru_weights(self) -> list[Estimate]:
        parts = np.split(self._recurrent.mean, [2 * self._hidden], -1)
        return [Estimate(part, _EXACT) for part in parts]

    @cached_property
    def _gru_weights_back(self) -> list[Estimate]:
        return list(map(_transposed, self._gru_weights))

    @cached_property
    def _recurrent_back(self) -> Estimate:
        return _transposed(self._recurrent)

    @cached_property
    def _projection_back(self) -> Estimate:
        return _transposed(self._projection)

    def _back(self, name: str, factor: Estimate, gradient: Estimate, weights: Estimate) -> Estimate:
        """Through a product of `factor` with weights, which are given transposed."""
        self._pairs[name].append((factor, gradient))
        return self._product(gradient, weights, self._case.gates * weights.mean.shape[1])

    def _add_up(self, name: str, gradient: Estimate) -> None:
        ones = np.ones((*gradient.mean.shape[:-1], 1))
        self._pairs[name].append((Estimate.of(ones), gradient))

    def backward(self, gradients: Estimate) -> Estimate:
        """From the gradient of the layer's outputs to that of its inputs."""
        case, unit = self._case, self._round.unit
        dh = self._load("diff_dst_iter", case.output_channels)
        dc, steps = self._load("diff_dst_iter_c", self._hidden), []
        for time in reversed(range(case.shape[0])):
            gates, (dh, dc) = self._tape.pop()((dh + gradients[:, time]).noisy(unit), dc)
            steps.append(_side_by_side(gates))
        rows = _as_rows(Estimate.stacked(steps[::-1], 1))
        self._add_up("bias", rows)
        weights = _transposed(self._input_weights)
        below = self._back("wei", _as_rows(self._sequence), rows, weights)
        sums = {name: self._total(pairs) for name, pairs in self._pairs.items()}
        for role, rest in ("wei_iter", "output gate"), ("bias", "last bias"):
            if rest in sums:
                sums[role] = _side_by_side([sums[role], sums.pop(rest)])
        sums |= {"src_iter": dh, "src_iter_c": dc}
        if self._diff_attention:
            sums["attention"] = Estimate.stacked(self._diff_attention[::-1], 1)
        self.results = {f"diff_{role}": total for role, total in sums.items()}
        return self._as_sequence(below)

    def _total(self, pairs: list[tuple[Estimate, Estimate]]) -> Estimate:
        factors, gradients = (
            _as_rows(Estimate.stacked(side, 1)) for side in zip(*pairs, strict=True)
        )
        terms = factors.mean.shape[1]
        return self._product(factors.moved(np.matrix_transpose), gradients, terms)


def _as_rows(sequence: Estimate) -> Estimate:
    return sequence.moved(lambda array: array.reshape(len(array), -1, array.shape[-1]))


def _transposed(weights: Estimate) -> Estimate:
    return Estimate(weights.mean.mT, _EXACT)
