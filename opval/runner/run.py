"""A whole run: tasks go to the engine, and one ordered stream of results goes to the reports."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count, takewhile

from opval.errors import EngineUnavailable
from opval.known.matching import KnownFailures
from opval.planning.selection import matches_any
from opval.planning.settings import Settings
from opval.planning.shard import Share
from opval.registry import engines, load_plugins
from opval.results import Condition, EngineInfo, Failure, Fault, Group, Result, Status, Task
from opval.runner.implementations import split_by_implementation
from opval.version import __version__
from opval.workers.pool import InProcess, Pool

HOST_MEMORY = "buffer tests need an engine with device memory"


@contextmanager
def open_executor(settings: Settings) -> Iterator[Pool | InProcess]:
    """With the plug-ins loaded. The engine goes on opening until `start` is called."""
    settings.check_lists()
    with closing((InProcess if settings.jobs == 0 else Pool)(settings)) as executor:
        load_plugins(settings.plugins)
        engines.require(settings.engine)
        yield executor


@dataclass(frozen=True)
class Policy:
    """What a run makes of its results."""

    fail_fast: bool = False
    fail_on_skip: tuple[str, ...] = ()
    known_failures: tuple[str, ...] = ()  # files, "builtin", or "" for none; by default builtin
    baseline: str = ""  # a file in which to list this run's failures

    @property
    def replay_flags(self) -> str:
        return "".join(f" --known-failures={shlex.quote(name)}" for name in self.known_failures)


@dataclass
class Outcome:
    """A run's state, which is complete when reports are told that it has ended."""

    settings: Settings
    info: EngineInfo
    groups: list[Group]
    policy: Policy = field(default_factory=Policy)
    share: Share | None = None  # set if `groups` are one shard of a selection
    failing: list[Result] = field(default_factory=list)  # known failures too; without grids
    no_longer_failing: dict[str, int] = field(default_factory=dict)
    stopped: str = ""  # why it ended early
    opval_version: str = __version__  # in a merge, that of the shards
    # When exploring: how many cases it is likely to draw, and its words for banner and summary.
    expected: int = 0
    mode: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def planned(self) -> int:
        return sum(len(group.tasks) for group in self.groups)

    @property
    def counts(self) -> Counter[Status]:
        return sum((group.counts for group in self.groups), Counter[Status]())

    @property
    def failed(self) -> list[Result]:
        """The new failures, without those for which a smaller case stands."""
        return [r for r in self.failing if r.status is Status.FAILED and not r.same_as]

    @property
    def covered(self) -> list[Condition]:
        """The conditions from lists under which something was checked."""
        checked = (group for group in self.groups if group.status is not Status.SKIPPED)
        return list(dict.fromkeys(filter(str, (group.tasks[0].condition for group in checked))))

    @property
    def is_empty_shard(self) -> bool:
        """Whether every case fell to other shards, which then answer for the selection."""
        return bool(self.share and self.share.total and not self.planned)

    @property
    def exit_code(self) -> int:
        statuses = {group.status for group in self.groups}
        if Status.FAILED in statuses:
            return 1
        return 0 if Status.PASSED in statuses or self.is_empty_shard else 5

    def count(self, group: Group, result: Result) -> None:
        group.counts[result.status] += 1
        if result.failures:
            failures = [failure.without_grid() for failure in result.failures]
            self.failing.append(replace(result, failures=failures))
        elif result.skip_reason:
            group.skip_reasons[result.skip_reason] += 1


class Report:
    """A consumer of results. They come group by group, in the same order for any `--jobs`."""

    def start(self, outcome: Outcome) -> None: ...

    def start_group(self, group: Group) -> None: ...

    def add(self, group: Group, result: Result) -> None: ...

    def end_group(self, group: Group) -> None: ...

    def end(self, outcome: Outcome) -> None: ...


@dataclass
class Run:
    """`execute` runs the planned groups. To make cases on the way: `start`, `extend`..., `end`."""

    outcome: Outcome
    executor: Pool | InProcess
    known: KnownFailures
    reports: Sequence[Report]

    def __post_init__(self) -> None:
        self._early: dict[int, Result] = {}
        self._loss: EngineUnavailable | None = None

    def stop(self, why: str) -> None:
        """End early, with a report of what has finished. Safe to call from a signal handler."""
        self.outcome.stopped = self.outcome.stopped or why
        self.executor.cancel()

    def execute(self) -> None:
        self._split(self.outcome.groups)
        self.start()
        self._check(self.outcome.groups)
        self.end()

    def start(self) -> None:
        for report in self.reports:
            report.start(self.outcome)

    def extend(self, groups: Sequence[Group]) -> None:
        self._split(groups)
        self.outcome.groups += groups
        self._check(groups)

    def attempt(self, tasks: Sequence[Task]) -> list[Result]:
        """Their results, which no report sees. If the run stops, only the first of them."""
        finished = {} if self.outcome.stopped else dict(self._while_engine_lasts(tasks))
        results = [finished[place] for place in takewhile(finished.__contains__, count())]
        for result in results:
            self.known.mark(result)
        return results

    def receive(self, group: Group, results: Iterator[Result]) -> None:
        """Report a group that is made of whatever results come."""

        def listed(result: Result) -> Result:
            group.tasks.append(result.task)
            return result

        self.outcome.groups.append(group)
        self._report_group(group, map(listed, results))

    def end(self) -> None:
        if not self.outcome.expected:  # drawn cases may well miss a defect that is still there
            self.outcome.no_longer_failing = self.known.no_longer_failing()
        self.outcome.notes += self.known.notes
        for report in self.reports:
            report.end(self.outcome)
        if self._loss:
            raise self._loss

    def _split(self, groups: Sequence[Group]) -> None:
        runnable = list(filter(self._can_run, groups))
        split_by_implementation(runnable, self.outcome.settings, self._while_engine_lasts)

    def _check(self, groups: Sequence[Group]) -> None:
        tasks = [task for group in groups if self._can_run(group) for task in group.tasks]
        finished = self._while_engine_lasts(tasks)
        position = 0
        for group in groups:
            if self._can_run(group):
                places = range(position, position := position + len(group.tasks))
                self._report_group(group, self._in_order(finished, places))
            elif not self.outcome.stopped:
                self._report_group(group, (Result(t, skip_reason=HOST_MEMORY) for t in group.tasks))

    def _while_engine_lasts(self, tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        """A crash can take the device with it. The reports must still tell of that crash."""
        try:
            yield from self.executor.run(tasks, self._should_resume)
        except EngineUnavailable as error:
            self._loss = error
            self.outcome.stopped = self.outcome.stopped or "an engine that cannot start again"

    def _can_run(self, group: Group) -> bool:
        return not (group.needs_device and self.outcome.info.host_memory)

    def _should_resume(self, crash: Result) -> bool:
        self.known.mark(crash)
        # A baseline must list what the other fills do, as they will run once the crash is known.
        return bool(self.outcome.policy.baseline) or crash.status is Status.KNOWN

    def _in_order(self, finished: Iterator[tuple[int, Result]], places: range) -> Iterator[Result]:
        for place in places:
            while place not in self._early and (arrival := next(finished, None)):
                self._early[arrival[0]] = arrival[1]
            if place in self._early:
                yield self._early.pop(place)

    def _report_group(self, group: Group, results: Iterator[Result]) -> None:
        if self.outcome.stopped and (self._has_failed_fast or not self._early):
            return
        for report in self.reports:
            report.start_group(group)
        for result in results:
            self._record(group, result)
            if self._has_failed_fast:
                self.stop("--fail-fast")
                break
        for report in self.reports:
            report.end_group(group)

    @property
    def _has_failed_fast(self) -> bool:
        failing, policy = self.outcome.failing, self.outcome.policy
        return policy.fail_fast and bool(failing) and failing[-1].status is Status.FAILED

    def _record(self, group: Group, result: Result) -> None:
        outcome = self.outcome
        self.known.mark(result)
        if result.status is Status.SKIPPED:
            names = group.name, result.task.text, result.task.name, result.skip_reason
            if matches_any(outcome.policy.fail_on_skip, *names):
                reason = f"skipped, which --fail-on-skip forbids: {result.skip_reason}"
                result.failures.append(Failure(Fault.ERROR, reason))
        if result.failures:
            result.replay = outcome.settings.replay_command(outcome.info, result.task)
            result.replay += outcome.policy.replay_flags
        outcome.count(group, result)
        for report in self.reports:
            report.add(group, result)
