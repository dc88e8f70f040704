"""Exploring one driver: rounds of drawn cases, each failure shrunk as it comes."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from opval.explore.findings import Findings
from opval.explore.steering import Steering
from opval.ops.common.case import Case
from opval.results import Result, Status

SMALLEST = "shrunk"  # the entry name of a case that was not drawn

# Steering learns between rounds, so their sizes must not depend on the number of workers.
_FIRST_ROUND, _LARGEST_ROUND = 8, 128
_GIVE_UP = 100  # cases, if the engine has declined them all


class Checks(Protocol):
    """Results have their known failures marked. There are fewer, or none, if the run must end."""

    def drawn(self, cases: Sequence[Case]) -> list[Result]: ...

    def attempt(self, case: Case) -> Result | None:
        """Without confirming a failure."""

    def alone(self, case: Case) -> Result | None:
        """In a fresh worker."""


@dataclass(frozen=True)
class Limit:
    """When to stop drawing, by either measure, and when to stop shrinking too."""

    cases: float
    until: float
    shrink_until: float


def explore(
    steering: Steering, limit: Limit, checks: Checks, findings: Findings
) -> Iterator[Result]:
    """A result for each drawn case, and before the first failure of each cause, its smallest."""

    def attempt(case: Case) -> Result | None:
        return checks.attempt(case) if time.monotonic() < limit.shrink_until else None

    done, size = 0, _FIRST_ROUND
    while size := int(min(size, limit.cases - done)):
        started = time.monotonic()
        cases = [case for _ in range(size) if (case := steering.draw())]
        results = checks.drawn(cases)
        pace = (time.monotonic() - started) / size
        for case, result in zip(cases, results, strict=False):
            steering.learn(case, result)
            if result.status is Status.FAILED:
                finding = findings.add(result, attempt, checks.alone)
                if finding.count == 1 and finding.smallest.task.text == result.task.text:
                    result = finding.smallest
                else:
                    if finding.count == 1:
                        finding.smallest.task = replace(finding.smallest.task, name=SMALLEST)
                        yield finding.smallest
                    result = replace(result, same_as=finding.smallest.task.text)
            yield result
        done += size
        if len(results) < size or (done >= _GIVE_UP and not steering.implementations):
            return
        left = limit.until - time.monotonic()
        size = int(min(2 * size, _LARGEST_ROUND, left / pace + 1)) if left > 0 else 0
