"""Carries an operator's interval through scales, bias, post-ops and quantisation."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import Index, pick
from opval.numerics.formats import F32, S32, Array
from opval.numerics.masks import every
from opval.numerics.rounding import UNIT, round_to
from opval.ops.common.attributes import FusedCase, Operation, Sum
from opval.ops.common.case import Case
from opval.ops.common.dropout import Dropout, DropoutCase
from opval.ops.common.functions import Function
from opval.ops.common.products import ProductCase
from opval.reference.common.dropout import dropout_mask
from opval.reference.common.functions import evaluate
from opval.reference.common.operators import operate
from opval.reference.common.quantities import per_element
from opval.reference.common.stochastic import dithered
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# Standard deviations of n uniform roundings, over sqrt(n), that chance exceeds once in 1e12.
_ROUNDING_SIGMAS = 4.2
# One each for the scales, the bias and the step after them.
SPARE_ROUNDINGS = 3
_LARGEST_S32_IN_F32 = 2**31 - 128
_RELU = Function("relu")


class Epilogue:
    """One block of a result. Each step is in f32, and its input may have been rounded or not."""

    def __init__(
        self,
        trial: Trial[FusedCase],
        inputs: Inputs,
        index: Index,
        role: str = "dst",
        covers_rounding: bool = False,
    ) -> None:
        """`covers_rounding`: until a post-op other than relu, no step rounds, or the value's radius
        already holds SPARE_ROUNDINGS of them. That saves following each one."""
        self._covers_rounding = covers_rounding
        self._trial, self._inputs, self._index, self._role = trial, inputs, index, role
        self._case, self._arithmetic = trial.case, trial.arithmetic

    def load(self, role: str) -> Interval:
        return self._trial.load(self._inputs, role, self._index)

    def rounded(self, value: Interval) -> Interval:
        value = value if self._covers_rounding else value.maybe_rounded()
        return value.flushed(F32) if F32 in self._arithmetic.flushes else value

    def staged(self, value: Interval) -> Interval:
        """After a wait in the output, which may have rounded it to that type."""
        if not self._arithmetic.stages_in_output:
            return value
        format = self._case.tensors[self._role].format
        return _joined(value, [round_to(end, format) for end in value.maybe_rounded().ends])

    def scale(self, value: Interval, roles: Iterable[str]) -> Interval:
        """Multiply by the scales of `roles`, in any order or all at once."""
        factors = [self._scale_of(role) for role in roles if f"{role}_scale" in self._inputs]
        if not factors:
            return value
        value = self.rounded(value)
        result = self._operate("mul", value, Interval.point(reduce(np.multiply, factors)))
        if len(factors) == 1 or all(map(_are_powers_of_two, factors)):
            return result
        return result.widened(len(factors) * UNIT * result.magnitude)

    def finish(self, value: Interval, *, additions: int = 0, integral: bool = False) -> Interval:
        """Everything after the scales of the sources.

        `additions` counts those of a float sum, which may have started from the bias or the old
        output. `integral` says that `value` is exact integer arithmetic.
        """
        steps, stages = self._case.post_ops, self._arithmetic.stages_in_output
        unbiased = value.unbiased and not (self._case.quantities or stages)
        self._covers_rounding &= not stages
        if "bias" in self._inputs:
            value = self.staged(self.rounded(value))
            if stages and steps and isinstance(steps[0], Sum):  # the old output may come first
                old = self._old_output(steps[0])
                total = self.staged(self._add_term(value, old, additions))
                value = _joined(value, self._operate("sub", total, old).ends)
            value = self._add_term(value, self.load("bias"), additions)
        if dropout := self._case.dropout if isinstance(self._case, DropoutCase) else None:
            value, self._covers_rounding = self._dropped_out(self.rounded(value), dropout), False
            unbiased = integral = False
        for position, step in enumerate(steps):
            value = self.staged(self.rounded(value))
            self._covers_rounding &= step == _RELU
            if isinstance(step, Sum):
                value = self._add_term(value, self._old_output(step), 0 if position else additions)
            elif isinstance(step, Operation) and step.name == "select":
                value = self.choose(f"post{position}_cond", value, self._operand(position))
            elif isinstance(step, Operation):
                value = self._operate(step.name, value, self._operand(position))
            else:
                value = evaluate(step, value, self._arithmetic)
        if "dst_scale" in self._inputs:
            divisor = self._scale_of("dst")
            value = self._operate("div", self.rounded(value), Interval.point(divisor))
            self._covers_rounding = False
            if not _are_powers_of_two(divisor):  # its reciprocal may be folded into other scales
                value = value.widened(3 * UNIT * value.magnitude + F32.min_subnormal)
        if "dst_zero" in self._inputs:
            value = self._operate("add", self.rounded(value), self.quantity("dst_zero"))
            self._covers_rounding = False
        if isinstance(self._case, ProductCase) and self._case.stochastic is not None:
            format, is_spread = self._case.dtype[2], self._trial.fill is Fill.RANDOM
            may_flush = format in self._arithmetic.flushes
            return dithered(self.rounded(value), format, may_flush, is_spread)
        is_plain = not (steps or self._case.quantities or "bias" in self._inputs)
        value = self._store(value, in_f32=not (integral and is_plain))
        # Other steps round, or approximate, every element the same way.
        unbiased &= all(step == _RELU for step in steps)
        return Interval(value.low, value.high, value.nan_allowed, True) if unbiased else value

    def choose(self, condition: str, first: Interval, second: Interval) -> Interval:
        """`first` where the input of that name is not 0."""
        return _chosen(pick(self._inputs[condition], self._index) != 0, first, second)

    def _dropped_out(self, value: Interval, dropout: Dropout) -> Interval:
        gain = 1 / ((1 - dropout.probability) or 1)
        kept = self._operate("mul", value, Interval.point(gain))
        if not _are_powers_of_two(np.array(gain)):  # which is rounded twice
            kept = kept.widened(3 * UNIT * kept.magnitude + F32.min_subnormal)
        mask = dropout_mask(self._case.tensors["dst"].shape, self._index, dropout)
        # As a product with the mask, what is dropped may stay NaN, and Inf become it.
        return _chosen(mask, kept, Interval.point(0).or_nan(~np.isfinite(kept.high - kept.low)))

    def _store(self, value: Interval, in_f32: bool) -> Interval:
        format = self._case.tensors[self._role].format
        if format.is_float:
            if error := self._arithmetic.accuracy.get("cast"):
                value = value.widened(error.relative * value.magnitude + error.absolute)
            return value.flushed(format) if format in self._arithmetic.flushes else value
        if not in_f32:
            return value
        value = self.rounded(value)
        if format is S32 and self._arithmetic.integers_in_f32:
            return replace(value, low=np.minimum(value.low, _LARGEST_S32_IN_F32))
        return value

    def _add_term(self, value: Interval, term: Interval, additions: int) -> Interval:
        is_whole = self._trial.fill is Fill.EXACT and value.is_point
        if not additions or (is_whole and _is_coarse(term)):
            return self._operate("add", value, term.maybe_rounded())
        roundings = min(additions, _ROUNDING_SIGMAS * additions**0.5) + SPARE_ROUNDINGS
        term = term.widened(roundings * UNIT * term.magnitude)
        if every(np.isfinite(term.low)):
            total = Interval(value.low + term.low, value.high + term.high, value.nan_allowed)
        else:
            total = self._operate("add", value, term)
        if self._trial.fill is Fill.EDGE:
            # Next to the largest value, a partial sum may overflow although the total does not.
            total = total.unconstrained(np.isfinite(term.low) & (term.magnitude > F32.max / 2))
        return total

    def _old_output(self, step: Sum) -> Interval:
        role = self._case.aliases.get("dst", "dst")
        old = self._trial.load(self._inputs, role, self._index, step.format)
        old = self._operate("sub", old.maybe_rounded(), Interval.point(step.zero_point))
        return self._operate("mul", self.rounded(old), Interval.point(step.scale))

    def _operand(self, position: int) -> Interval:
        return self.load(f"post{position}").maybe_rounded()

    def _operate(self, name: str, left: Interval, right: Interval) -> Interval:
        return operate(name, left, right, self._arithmetic)

    def _scale_of(self, role: str) -> Array:
        case, name = self._case, f"{role}_scale"
        if case.takes_groups:
            return per_element(case, self._inputs, name, self._index).astype(np.float64)
        scale = self._inputs[name].reshape(case.scale_shape(role))
        return pick(scale, self._index).astype(np.float64)

    def quantity(self, role: str) -> Interval:
        return Interval.point(per_element(self._case, self._inputs, role, self._index))


def expect_whole(trial: Trial[Case], role: str, value: Interval) -> Expectation:
    """All of an output to which no attribute applies."""
    tensor = trial.case.tensors[role]
    if tensor.format in trial.arithmetic.flushes:
        value = value.flushed(tensor.format)
    low, nan_allowed = value.low.reshape(tensor.shape), value.nan_allowed
    high = low if value.is_point else value.high.reshape(tensor.shape)
    if nan_allowed is not None:
        nan_allowed = np.broadcast_to(nan_allowed, value.low.shape).reshape(tensor.shape)
    return role, tuple(slice(0, size) for size in tensor.shape), Interval(low, high, nan_allowed)


def _chosen(is_first: Array, first: Interval, second: Interval) -> Interval:
    low, is_point = np.where(is_first, first.low, second.low), first.is_point and second.is_point
    result = Interval(low, low if is_point else np.where(is_first, first.high, second.high))
    allowed = (False if it.nan_allowed is None else it.nan_allowed for it in (first, second))
    return result.or_nan(np.where(is_first, *allowed))


def _joined(value: Interval, others: Iterable[Array]) -> Interval:
    both = Interval.hull([*value.ends, *others])
    return both if value.nan_allowed is None else both.or_nan(value.nan_allowed)


def _are_powers_of_two(values: Array) -> bool:
    return every(np.abs(np.frexp(values)[0]) == 0.5)


def _is_coarse(term: Interval) -> bool:
    """Whether it has so few fraction bits that adding the exact fill's integers never rounds."""
    return term.is_point and not (term.low * 16 % 1).any()
