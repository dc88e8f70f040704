"""A whole run: tasks go to the executor, and their results to the recorder."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, takewhile

from opval.errors import EngineUnavailable
from opval.known.matching import KnownFailures
from opval.results import Group, Result, Status, Task
from opval.runner.executor import Executor
from opval.runner.implementations import split_by_implementation
from opval.runner.order import InOrder
from opval.runner.outcome import Outcome
from opval.runner.recorder import Recorder
from opval.runner.report import Report
from opval.workers.confirm import Confirm, Triage

HOST_MEMORY = "buffer tests need an engine with device memory"


class Run:
    """`execute` runs the planned groups. To make cases on the way: `start`, `extend`..., `end`."""

    def __init__(
        self, outcome: Outcome, executor: Executor, known: KnownFailures, reports: Sequence[Report]
    ) -> None:
        self.outcome, self.executor, self.known = outcome, executor, known
        self._recorder = Recorder(outcome, known, reports)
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
        self._recorder.start()

    def extend(self, groups: Sequence[Group]) -> None:
        self._split(groups)
        self.outcome.groups += groups
        self._check(groups)

    def attempt(self, tasks: Sequence[Task], confirm: Confirm = Confirm.SOME) -> list[Result]:
        """Their results, which no report sees. If the run stops, only the first of them."""
        finished = {} if self.outcome.stopped else dict(self._finished(tasks, confirm))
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
        if not self.outcome.stopped:
            self._record(group, map(listed, results))

    def end(self) -> None:
        self._recorder.end()
        if self._loss:
            raise self._loss

    def _split(self, groups: Sequence[Group]) -> None:
        runnable = list(filter(self._can_run, groups))
        listed = partial(self._finished, confirm=Confirm.NONE)
        split_by_implementation(runnable, self.outcome.settings, listed)

    def _check(self, groups: Sequence[Group]) -> None:
        tasks = [task for group in groups if self._can_run(group) for task in group.tasks]
        results = InOrder(self._finished(tasks, Confirm.SOME))
        for group in groups:
            if self.outcome.stopped and (self._recorder.has_failed_fast or not results.early):
                return
            if self._can_run(group):
                self._record(group, results.take(len(group.tasks)))
            elif not self.outcome.stopped:
                self._record(group, (Result(t, skip_reason=HOST_MEMORY) for t in group.tasks))

    def _record(self, group: Group, results: Iterator[Result]) -> None:
        self._recorder.add(group, results)
        if self._recorder.has_failed_fast:
            self.stop("--fail-fast")

    def _finished(self, tasks: Sequence[Task], confirm: Confirm) -> Iterator[tuple[int, Result]]:
        """A crash can take the device with it. The reports must still tell of that crash."""
        # A baseline must list what the other fills do, as they will run once the crash is known.
        triage = Triage(self._is_new, confirm, resumes_all=bool(self.outcome.policy.baseline))
        try:
            yield from self.executor.run(tasks, triage)
        except EngineUnavailable as error:
            self._loss = error
            self.outcome.stopped = self.outcome.stopped or "an engine that cannot start again"

    def _can_run(self, group: Group) -> bool:
        return not (group.needs_device and self.outcome.info.host_memory)

    def _is_new(self, failed: Result) -> bool:
        self.known.mark(failed)
        return failed.status is Status.FAILED
