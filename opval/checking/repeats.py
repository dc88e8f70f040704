"""Large cases whose exact and edge fills repeat the data of a smaller one.

The exact fill has few different values, and the edge fill a fixed number of special ones, so a part
of a large tensor has room for all of them. If every repeat of that part gives the same bits,
judging one judges all. The random fill never repeats, and shows an element from another repeat.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from math import isqrt, prod
from typing import Any

import numpy as np

from opval.errors import BadInput
from opval.numerics.blocks import Index
from opval.numerics.codes import as_bits
from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.numerics.masks import every
from opval.ops.common.case import Access, Case
from opval.reference.common.fills import MOST_SPECIALS
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial, draw_inputs
from opval.results import Fill

LARGE_ELEMENTS = 2**20
_LEAST_ELEMENTS = 2**17
# A period is a prime of at least this, so that it is no kernel's block or stride.
_LEAST_PERIOD = 11
# With so many results for each special value, no fill leaves one out to keep the results finite.
_RESULTS_PER_SPECIAL = 6

# The axes along which results do not depend on each other or on their place, and how many elements
# of an input go into one result.
type _Independence = tuple[Iterable[int], int]


def _shape(case: Case) -> Shape:
    return max((t.shape for t in case.tensors.values()), key=prod)


def _elementwise(case: Case) -> _Independence:
    return range(len(_shape(case))), 1


def _across(case: Case, *axes: int) -> _Independence:
    shape = _shape(case)
    joined = {axis % len(shape) for axis in axes}
    return (a for a in range(len(shape)) if a not in joined), prod(shape[a] for a in joined)


INDEPENDENCE: dict[str, Callable[[Any], _Independence]] = {
    **dict.fromkeys(("eltwise", "binary", "reorder", "sum", "glu"), _elementwise),
    **dict.fromkeys(("lnorm", "add_rmsnorm"), lambda case: _across(case, -1)),
    "softmax": lambda case: _across(case, case.axis),
    "reduction": lambda case: _across(case, *case.axes),
    "pool": lambda case: ((0, 1), prod(case.kernel)),
}


def can_repeat(case: Case) -> bool:
    is_large = case.driver in INDEPENDENCE and case.working_elements > LARGE_ELEMENTS
    return is_large and not case.given.keys() & {"dropout", "overflow", "packed"}


def smaller(trial: Trial[Any]) -> Trial[Any] | None:
    """The trial whose data this one repeats, if that saves half of the work."""
    if trial.fill is Fill.RANDOM:
        return None
    case = trial.case
    axes, terms = INDEPENDENCE[case.driver](case)
    # An exact fill can be sparse, and then needs as many sums as terms to try each term.
    results = terms if trial.fill is Fill.EXACT else _RESULTS_PER_SPECIAL * MOST_SPECIALS
    least = max(_LEAST_ELEMENTS, terms * results)
    for axis in axes:
        length = _shape(case)[axis]
        if length > _LEAST_PERIOD and (shortest := _shortened(case, axis, _LEAST_PERIOD)):
            pairs = zip(case.tensors.values(), shortest.tensors.values(), strict=True)
            size = min(a.size for a, b in pairs if a.shape != b.shape and Access.READ in a.access)
            period = _next_prime(max(_LEAST_PERIOD, -(-length * least // size)))
            case = (period < length and _shortened(case, axis, period)) or case
    is_worth_it = 2 * case.working_elements <= trial.case.working_elements
    return replace(trial, case=case) if is_worth_it else None


def _next_prime(least: int) -> int:
    return next(n for n in count(least) if all(n % k for k in range(2, isqrt(n) + 1)))


def _shortened(case: Any, axis: int, period: int) -> Case | None:
    """None if that changes what a tensor means, or an output spans the axis."""
    length = _shape(case)[axis]

    def cut(shape: Any) -> Any:
        if isinstance(shape[0], tuple):
            return tuple(map(cut, shape))
        return tuple(period if (at, n) == (axis, length) else n for at, n in enumerate(shape))

    try:
        short: Case = replace(case, shape=cut(case.shape))
    except BadInput:
        return None
    for role, tensor in case.tensors.items():
        changes = [*zip(tensor.shape, short.tensors[role].shape, strict=True)]
        changes = [(old, new) for old, new in changes if old != new]
        if changes != [(length, period)] and (changes or Access.WRITE in tensor.access):
            return None
    return short


@dataclass(frozen=True)
class Repeating:
    """A driver's reference, for a case that can repeat."""

    reference: Reference

    def draw(self, trial: Trial[Any]) -> dict[str, Array]:
        if not (small := smaller(trial)):
            return self.reference.draw(trial)
        drawn = draw_inputs(self.reference, small).items()
        return {role: _repeated(part, trial.case.tensors[role].shape) for role, part in drawn}

    def expect(self, trial: Trial[Any], inputs: Inputs) -> Iterator[Expectation]:
        return self.reference.expect(trial, inputs)


def _repeated(part: Array, shape: Shape) -> Array:
    for axis in reversed(range(len(shape))):
        times, rest = divmod(shape[axis], part.shape[axis])
        if (times, rest) != (1, 0):
            part = np.concatenate([*[part] * times, part[_along(axis, 0, rest)]], axis)
    return part


def _along(axis: int, start: int, length: int) -> Index:
    return *[slice(None)] * axis, slice(start, start + length)


def first_parts(tensors: Mapping[str, Array], small: Case) -> dict[str, Array]:
    return {
        role: values[tuple(map(slice, small.tensors[role].shape))]
        for role, values in tensors.items()
    }


def repeats(values: Array, periods: Shape) -> bool:
    """Whether every element has the bits of the one in the first part."""
    bits = as_bits(values)
    for axis, period in enumerate(periods):
        first = bits[_along(axis, 0, period)]
        for start in range(period, bits.shape[axis], period):
            later = bits[_along(axis, start, period)]
            if not every(later == first[tuple(map(slice, later.shape))]):
                return False
        bits = first
    return True
