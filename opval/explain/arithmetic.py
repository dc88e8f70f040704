"""Which other arithmetic would give a case's wrong values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opval.explain.tester import Tester
from opval.ops.common.case import parse_case
from opval.results import Fault, Fill, Result
lazy from opval.checking.assumptions import assumptions

# Each assumption is a run of its own, so a larger case leaves this to a step of its shrinking.
_MOST_BYTES = 32 * 2**20


class Fit(NamedTuple):
    fill: Fill
    says: str = ""  # what fits, if anything does
    is_imitated: bool = False
    declaration: str = ""  # with which that fill passes


class Fits(NamedTuple):
    case: str
    fits: list[Fit]


def fitting_arithmetic(steps: Sequence[Result], tester: Tester) -> Fits | None:
    """Of the largest affordable step, whose many elements tell assumptions apart best."""
    wrong = [step for step in steps if _wrong_fills(step)]
    if not wrong:
        return None
    affordable = [step for step in wrong if step.task.memory <= _MOST_BYTES] or wrong[-1:]
    # A long sum in few bits loses even the exact fill's small integers, which a shorter one keeps.
    shorter = [step for step in affordable if Fill.EXACT not in _wrong_fills(step)][:1]
    found = Fits(affordable[0].task.text, list(_fits(affordable[0], tester)))
    if shorter and shorter[0] is not affordable[0] and not found.fits[0].says:
        other = Fits(shorter[0].task.text, list(_fits(shorter[0], tester)))
        return other if other.fits[0].says else found
    return found


def _wrong_fills(result: Result) -> list[Fill]:
    fills = {f.fill for f in result.failures if f.fault is Fault.MISMATCH and f.error}
    return [fill for fill in (Fill.RANDOM, Fill.EXACT, Fill.EDGE) if fill in fills]


def _fits(failed: Result, tester: Tester) -> Iterator[Fit]:
    case = parse_case(failed.task.text)
    # No change of precision excuses the exact fill, so a wide bound hides no gross fault.
    may_stay = {failure.fill for failure in failed.failures} - {None, Fill.EXACT}
    passing: dict[str, set[Fill]] = {}

    def passes(says: str, fill: Fill) -> bool:
        if says not in passing:
            result = tester.run(replace(failed.task, assumption=says))
            failing = {failure.fill for failure in result.failures}
            is_refuted = result.skip_reason or not failing <= may_stay
            passing[says] = set() if is_refuted else {*Fill} - failing
        return fill in passing[says]

    earlier: list[str] = []
    for fill in _wrong_fills(failed):
        offered = assumptions(case, fill)
        says = next((says for says in (*earlier, *offered) if passes(says, fill)), "")
        if not (assumption := offered.get(says)):
            yield Fit(fill)
            continue
        earlier.append(says)
        declared = offered.get(assumption.nearest, assumption)
        declaration = declared.declaration * passes(declared.says, fill)
        yield Fit(fill, says, assumption.is_imitated, declaration)
