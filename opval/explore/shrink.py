"""Making a failing case smaller while it fails in the same way."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opval.explore.simpler import simpler_cases
from opval.ops.common.case import Case, parse_case
from opval.results import Fault, Fill, Result, Status
from opval.workers.confirm import note_intermittent

MAX_ATTEMPTS = 600

# Checks one case; None once the run must end.
type Attempt = Callable[[Case], Result | None]


class Symptom(NamedTuple):
    driver: str
    implementation: str
    fault: Fault
    wording: str
    needs_edge_values: bool


def symptom(result: Result) -> Symptom | None:
    """Of its first failure that is not known."""
    if result.status is not Status.FAILED or not (failure := result.failure):
        return None
    # What it says of the fault and the tensor, without where, how far and how many.
    wording = re.sub(
        r", (in|from) .*|are wrong or |^.*wrote .* (of|before) | \(.*|[0-9]+", "", failure.reason
    )
    driver = result.task.driver
    return Symptom(driver, result.implementation, failure.fault, wording, failure.fill is Fill.EDGE)


def shrink(result: Result, attempt: Attempt) -> Iterator[Result]:
    """It, and ever simpler cases with its symptom, until no step keeps that."""
    yield result
    wanted, case = symptom(result), parse_case(result.task.text)
    tried, start = {str(case)}, 0
    while True:
        # After a step it goes on from the same place, and so does not retry all earlier ones first.
        steps = list(enumerate(simpler_cases(case)))
        for position, simpler in steps[start:] + steps[:start]:
            if str(simpler) in tried:
                continue
            tried.add(str(simpler))
            if len(tried) > MAX_ATTEMPTS or not (outcome := attempt(simpler)):
                return
            if symptom(outcome) == wanted:
                case, start = simpler, position
                yield outcome
                break
        else:
            return


def smallest_that_replays(steps: Sequence[Result], alone: Attempt, runs: int) -> Result:
    """The last of `shrink`'s steps that fails so many times `alone`, each in a fresh worker.

    A failure can rest on a race, or on what earlier attempts left in their worker, and shrinking
    can lead to a case that seldom fails. So this goes back, in doubling strides.
    """
    first, back = steps[0], 1
    while True:
        step = steps[max(0, len(steps) - back)]
        outcomes = (alone(parse_case(step.task.text)) for _ in range(runs))
        # Once the run must end, nothing speaks against it.
        if all(not outcome or symptom(outcome) == symptom(first) for outcome in outcomes):
            return step
        if step is first:
            first = replace(first, failures=[*map(replace, first.failures)])
            note_intermittent(first)
            return first
        back *= 2
