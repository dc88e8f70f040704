"""A driver's reference, made from a plain formula."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from opval.errors import BadInput
from opval.judge.interval import Interval
from opval.numerics.draw import extremes, tiny_values
from opval.numerics.formats import Array
from opval.ops.common.case import Access
from opval.reference.common.ball import Ball, distinct_values
from opval.reference.common.bounded import Bounded, Context
from opval.reference.common.epilogue import expect_whole
from opval.reference.common.fills import MOST_SPECIALS
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# Where exp overflows f16 and f32.
_HARD = (100, -100, 12, -12)


@dataclass(frozen=True)
class Formula:
    """`function` gets `case` if it names it, and each input by role, as a kernel does.

    Floats come as Bounded values, and integers as plain arrays. `adjust` may change the inputs that
    are drawn for a trial, such as to keep them positive.
    """

    function: Callable[..., Any]
    adjust: Callable[[Trial[Any], dict[str, Array]], Mapping[str, Array]] | None = None

    def draw(self, trial: Trial[Any]) -> dict[str, Array]:
        data = {role: _draw(trial, role) for role in _roles(trial, Access.READ)}
        return {**data, **self.adjust(trial, data)} if self.adjust else data

    def expect(self, trial: Trial[Any], inputs: Inputs) -> Iterator[Expectation]:
        outputs = self._evaluate(trial, inputs)
        # A NaN must come through. One that the formula makes itself, of Inf - Inf, need not.
        has_nan = any((values != values).any() for values in inputs.values())
        without = {role: np.where(x != x, x.dtype.type(1), x) for role, x in inputs.items()}
        controls = self._evaluate(trial, without) if has_nan else outputs
        for role, ball in outputs.items():
            is_nan = np.isnan(ball.mid)
            is_free = np.where(is_nan, np.isnan(controls[role].mid), ~np.isfinite(ball.radii))
            if trial.fill is Fill.RANDOM and 2 * is_free.sum() > is_free.size:
                raise BadInput(
                    f"the formula gives no bound for most of {role} on ordinary data; "
                    "keep the inputs in its domain with Formula's `adjust`"
                )
            value = Interval.point(ball.mid).widened(ball.radii).unconstrained(is_free)
            yield expect_whole(trial, role, value)

    def _evaluate(self, trial: Trial[Any], inputs: Inputs) -> dict[str, Ball]:
        case, tensors = trial.case, trial.case.tensors
        floats = [role for role in inputs if tensors[role].format.is_float]
        distinct = min((distinct_values(trial, role) for role in floats), default=1)
        context = Context(trial.arithmetic, distinct)
        given: dict[str, Any] = {role: values.copy() for role, values in inputs.items()}
        given |= {role: Bounded(Ball.load(trial, inputs, role), context) for role in floats}
        if "case" in inspect.signature(self.function).parameters:
            given["case"] = case
        returned, wanted = self.function(**given), _roles(trial, Access.WRITE)
        outputs = returned if isinstance(returned, Mapping) else {wanted[0]: returned}
        if set(outputs) != set(wanted):
            raise BadInput(f"the formula must return a dict of {', '.join(wanted)}")
        for role, value in outputs.items():
            if (shape := getattr(value, "shape", None)) != tensors[role].shape:
                raise BadInput(f"the formula's {role} has shape {shape}, not {tensors[role].shape}")
        return {
            role: value.ball if isinstance(value, Bounded) else Ball(value.astype(np.float64))
            for role, value in outputs.items()
        }


def _roles(trial: Trial[Any], access: Access) -> list[str]:
    return [role for role, tensor in trial.case.tensors.items() if access in tensor.access]


def _draw(trial: Trial[Any], role: str) -> Array:
    draw = trial.draw(role)
    if trial.fill is Fill.EXACT:
        return draw.small()
    if not draw.format.is_float:
        return draw.integers(max(draw.format.min, -128), min(draw.format.max, 255))
    values = draw.reals() * draw.spread(3, 1 / 2)
    if trial.fill is Fill.EDGE:
        draw.sprinkle(values, tiny_values(draw.format), min(values.size // 8, MOST_SPECIALS))
        # These may take over all that they meet, so most rows have none.
        has_rows = any(len(tensor.shape) > 1 for tensor in trial.case.tensors.values())
        count = min(prod(values.shape[:-1]) // 2 if has_rows else values.size // 8, MOST_SPECIALS)
        draw.sprinkle(values, [np.nan, *_HARD, *extremes(draw.format)], count)
    return values
