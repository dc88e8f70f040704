"""A whole exploration: each driver under each condition, with its share of the time or cases."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from opval.errors import BadInput
from opval.explore.batch import earlier_entries, write_batch
from opval.explore.explorer import SMALLEST, Limit, explore
from opval.explore.findings import Findings
from opval.explore.spaces import spaces
from opval.explore.steering import Steering
from opval.ops.common.case import Case
from opval.planning.selection import case_task
from opval.plugins.kernels import DECLARED
from opval.registry import drivers
from opval.results import Condition, Group, Result
from opval.runner.run import Run
from opval.workers.confirm import Confirm

# These have the most kernels. Any other driver has a weight of 1.
_WEIGHTS = {"conv": 5, "matmul": 5, "binary": 2, "deconv": 2, "reorder": 2}
# How long shrinking may go on after the time is up.
_GRACE_SECONDS = 10


def explorable(names: Sequence[str] | None, engine: str) -> list[str]:
    """The named drivers, or all that have a space and for which the engine may have a kernel."""
    chosen = list(dict.fromkeys(name.lower() for name in (["all"] if names is None else names)))
    if not chosen:
        raise BadInput("--driver names no driver")
    for name in chosen:
        if name != "all" and name not in spaces:
            drivers.require(name)
            raise BadInput(f"{name} has no space to explore; give it one with register_space")
    declared = {kernel.driver for kernel in DECLARED.get(engine, ())}
    return (
        [n for n in spaces.names() if n in declared or not declared] if "all" in chosen else chosen
    )


@dataclass(frozen=True)
class _Checks:
    run: Run
    condition: Condition

    def drawn(self, cases: Sequence[Case], confirm: Confirm = Confirm.SOME) -> list[Result]:
        tasks = [replace(case_task("", case), condition=self.condition) for case in cases]
        return self.run.attempt(tasks, confirm)

    def attempt(self, case: Case) -> Result | None:
        return next(iter(self.drawn([case], Confirm.NONE)), None)

    def alone(self, case: Case) -> Result | None:
        self.run.executor.forget()
        return self.attempt(case)


@dataclass
class Campaign:
    drivers: Sequence[str]
    seed: int
    seconds: float = inf  # in all
    count: int = 0  # under each condition; 0: no limit
    varies_threads: bool = True
    out: Path | None = None
    findings: Findings = field(default_factory=Findings)

    def __post_init__(self) -> None:
        self._earlier = earlier_entries(self.out) if self.out else []

    def execute(self, run: Run, conditions: Sequence[Condition]) -> None:
        self._run, self._started = run, time.monotonic()
        self._drawn, self._implementations = 0, set[tuple[str, str]]()
        run.outcome.expected = self.count * len(conditions) or 1
        run.outcome.mode = f"exploring from seed {self.seed}"
        self._save()
        run.start()
        for condition, driver, limit in self._plan(conditions):
            if limit.cases and not run.outcome.stopped:
                group = Group(condition.label(f"{driver} explore"), [])
                run.receive(group, self._results(condition, driver, limit))
                self._save()
        run.outcome.notes += self._summary()
        run.end()

    def _plan(self, conditions: Sequence[Condition]) -> Iterator[tuple[Condition, str, Limit]]:
        """Each takes its share of what is left, so what one leaves unused goes to the others."""
        weights = {driver: _WEIGHTS.get(driver, 1) for driver in self.drivers}
        total, end = sum(weights.values()), self._started + self.seconds
        for position, condition in enumerate(conditions):
            left, goal = total, self._drawn + self.count
            for driver, weight in weights.items():
                now, later = time.monotonic(), total * (len(conditions) - position - 1)
                until = now + (end - now) * weight / (left + later)
                cases = -((self._drawn - goal) * weight // left) if self.count else inf
                if now < end + _GRACE_SECONDS:
                    yield condition, driver, Limit(cases, until, end + _GRACE_SECONDS)
                left -= weight

    def _results(self, condition: Condition, driver: str, limit: Limit) -> Iterator[Result]:
        kernels = DECLARED.get(self._run.outcome.settings.engine, ())
        limits = [kernel.takes for kernel in kernels if kernel.driver == driver]
        steering = Steering(driver, self.seed, self.varies_threads, limits)
        for result in explore(steering, limit, _Checks(self._run, condition), self.findings):
            self._drawn += result.task.name != SMALLEST
            if not result.skip_reason:
                self._implementations.add((driver, result.implementation))
            if not self.count:
                share = min(1, (time.monotonic() - self._started) / self.seconds)
                self._run.outcome.expected = int(self._drawn / share) + 1
            yield result

    def _save(self) -> None:
        if self.out:
            write_batch(self.out, self._earlier, self.findings.all, self._run.outcome.settings)

    def _summary(self) -> list[str]:
        found = self.findings.all
        lines = [f"drawn: {self._drawn}, implementations reached: {len(self._implementations)}"]
        if found:
            failing = sum(finding.count for finding in found)
            place = f", saved in {self.out}" if self.out else ""
            lines.append(f"findings: {len(found)}, from {failing} that failed{place}")
        return lines
