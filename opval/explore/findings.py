"""Shrinking a failure, and telling whether it has the cause of an earlier one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from opval.explore.simpler import simpler_cases
from opval.explore.traits import traits
from opval.ops.common.case import Case, parse_case
from opval.results import Fault, Fill, Result, Status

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
        r", in .*|are wrong or |^.*wrote .* (of|before) | \(.*|[0-9]+", "", failure.reason
    )
    driver = result.task.driver
    return Symptom(driver, result.implementation, failure.fault, wording, failure.fill is Fill.EDGE)


def shrink(result: Result, attempt: Attempt) -> Result:
    """The result of a case with the same symptom, from which no simpler one keeps it."""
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
                return result
            if symptom(outcome) == wanted:
                case, result, start = simpler, outcome, position
                break
        else:
            return result


@dataclass
class Finding:
    smallest: Result
    traits: frozenset[str]
    count: int = 0  # of the drawn cases that it stands for


@dataclass
class Findings:
    by_symptom: dict[Symptom | None, list[Finding]] = field(default_factory=dict)

    @property
    def all(self) -> list[Finding]:
        return [finding for alike in self.by_symptom.values() for finding in alike]

    def add(self, result: Result, attempt: Attempt) -> Finding:
        """The finding that it belongs to, whose count is 1 if it is new."""
        finding = self._explaining(result)
        # A second cause can hide behind the first, so a few of its cases are shrunk all the same.
        if not finding or (finding.count.bit_count() == 1 and not _is_slow(result)):
            smallest = shrink(result, attempt)
            if not (finding := self._explaining(smallest)):
                finding = Finding(smallest, traits(parse_case(smallest.task.text)))
                self.by_symptom.setdefault(symptom(result), []).append(finding)
        finding.count += 1
        return finding

    def _explaining(self, result: Result) -> Finding | None:
        """One with the same symptom, all of whose traits this case has."""
        has = traits(parse_case(result.task.text))
        return next((f for f in self.by_symptom.get(symptom(result), ()) if f.traits <= has), None)


def _is_slow(result: Result) -> bool:
    return any(failure.fault in (Fault.CRASH, Fault.TIMEOUT) for failure in result.failures)
