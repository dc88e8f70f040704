"""Telling whether a failure has the cause of an earlier one."""

from dataclasses import dataclass, field

from opval.explore.shrink import Attempt, Symptom, shrink, smallest_that_replays, symptom
from opval.explore.traits import traits
from opval.ops.common.case import parse_case
from opval.results import Result

_REPLAYS = 3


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

    def add(self, result: Result, attempt: Attempt, alone: Attempt) -> Finding:
        """The finding that it belongs to, whose count is 1 if it is new."""
        finding = self._explaining(result)
        # A second cause can hide behind the first, so a few of its cases are shrunk all the same.
        if not finding or (finding.count.bit_count() == 1 and not _is_slow(result)):
            # One that needs earlier cases replays with those, and with no others.
            is_own = not any(failure.after for failure in result.failures)
            steps = list(shrink(result, attempt)) if is_own else [result]
            if not (finding := self._explaining(steps[-1])):
                runs = 1 if _is_slow(result) else _REPLAYS
                smallest = smallest_that_replays(steps, alone, runs * is_own)
                finding = Finding(smallest, traits(parse_case(smallest.task.text)))
                self.by_symptom.setdefault(symptom(result), []).append(finding)
        finding.count += 1
        return finding

    def _explaining(self, result: Result) -> Finding | None:
        """One with the same symptom, all of whose traits this case has."""
        has = traits(parse_case(result.task.text))
        return next((f for f in self.by_symptom.get(symptom(result), ()) if f.traits <= has), None)


def _is_slow(result: Result) -> bool:
    return any(failure.fault.ends_process for failure in result.failures)
