"""One ordered stream of results, on its way to the outcome and the reports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from opval.known.matching import KnownFailures
from opval.results import Group, Result
from opval.runner.outcome import Outcome
from opval.runner.report import Report


@dataclass
class Recorder:
    outcome: Outcome
    known: KnownFailures
    reports: Sequence[Report]

    def start(self) -> None:
        for report in self.reports:
            report.start(self.outcome)

    def add(self, group: Group, results: Iterable[Result]) -> None:
        for report in self.reports:
            report.start_group(group)
        for result in results:
            self._record(group, result)
            if self.has_failed_fast:
                break
        for report in self.reports:
            report.end_group(group)

    def end(self) -> None:
        # Drawn cases, or some of the fills, may well miss a defect that is still there.
        if not (self.outcome.expected or self.outcome.settings.lacks_fills):
            self.outcome.no_longer_failing = self.known.no_longer_failing()
        self.outcome.notes += self.known.notes
        for report in self.reports:
            report.end(self.outcome)

    @property
    def has_failed_fast(self) -> bool:
        failing, policy = self.outcome.failing, self.outcome.policy
        return policy.fail_fast and bool(failing) and policy.fails_run(failing[-1])

    def _record(self, group: Group, result: Result) -> None:
        outcome = self.outcome
        self.known.mark(result)
        if result.skip_reason and not result.failures:
            outcome.policy.forbid_skip(group, result)
        outcome.add_replay(result)
        outcome.count(group, result)
        for report in self.reports:
            report.add(group, result)
