"""Running tasks in worker processes."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from opval.errors import EngineUnavailable
from opval.planning.resources import WORKER_BYTES, skipped, usable_cores, usable_memory
from opval.planning.settings import PreferringYmm, Settings
from opval.results import Condition, EngineInfo, Result, Task
from opval.workers.confirm import Confirmer, Triage, run_after
from opval.workers.launcher import Launcher
from opval.workers.messages import Job, ends_worker
from opval.workers.neighbours import by_shared_work
from opval.workers.worker import POLL_SECONDS, Worker, readable

_RELEASE_SECONDS = 10
_IDLE_LAUNCHERS = 3  # for instruction sets and thread counts that may come again
# Neighbours share work, so they go out in groups, up to this count and need for memory together.
_GROUP_TASKS = 64
_GROUP_BYTES = 2**29
_TWIN_GROUPS = 3  # twins stay together up to the count of so many groups
_SMALL_BYTES = 4 * 2**20
# A worker with more tasks than this needs no attention during a nap, in which results pile up.
_FEW_TASKS = 24
_NAP_SECONDS = 0.004

type Finished = Iterator[tuple[int, Result]]


class Pool:
    def __init__(self, settings: Settings) -> None:
        """The engine opens while the caller plans the run."""
        self._own = self._settings = settings.under(Condition())
        self._memory = settings.memory or usable_memory()
        self._cores = usable_cores()
        self._devices = [device.strip() for device in settings.device.split(",")]
        self._launchers: dict[Settings, Launcher] = {}
        self._workers: list[Worker] = []
        self._grace = 0.0
        self._waiting: deque[Job] = deque()
        self._crashes: dict[int, Result] = {}
        self._confirmer = Confirmer()
        self._is_cancelled = False
        self._launcher(self._devices[0])

    def _launcher(self, device: str) -> Launcher:
        settings = replace(self._settings, device=device)
        if settings not in self._launchers:
            self._launchers[settings] = Launcher(settings)
        return self._launchers[settings]

    def start(self) -> EngineInfo:
        # Every device that was named must open, even if the others could do all the work.
        self.info, *_ = (each.info for each in [*map(self._launcher, self._devices)])
        self._grace = 0 if self.info.host_memory else _RELEASE_SECONDS
        return self.info

    def cancel(self) -> None:
        self._is_cancelled = True

    def forget(self) -> None:
        """The next tasks go to fresh workers."""
        while self._workers:
            self._workers.pop().close(self._grace)

    def close(self) -> None:
        self.forget()
        while self._launchers:
            self._launchers.popitem()[1].close(self._grace)

    def run(self, tasks: Sequence[Task], triage: Triage) -> Finished:
        """Each task's position and result, as they finish."""
        parts: defaultdict[tuple[str, int, bool], list[Job]] = defaultdict(list)
        for position, task in enumerate(tasks):
            isa = task.isa if self.info.isas and not task.skip_reason else task.condition.isa
            parts[isa, task.condition.threads, " prefer_ymm=true" in task.text].append(
                Job(position, task)
            )
        for (isa, threads, prefer_ymm), jobs in parts.items():
            if self._is_cancelled:
                return
            own = PreferringYmm(**vars(self._own)) if prefer_ymm else self._own
            self._switch(own.under(Condition(isa, threads)))
            if isa and (given := self._launcher(self._devices[0]).info.isa) != isa:
                reason = f"this CPU or build has no {isa}; asked for it, it uses {given}"
                yield from ((job.position, Result(job.task, skip_reason=reason)) for job in jobs)
            else:
                yield from self._run_alike(jobs, triage)

    def _switch(self, settings: Settings) -> None:
        if settings != self._settings:
            self.forget()
            self._settings = settings
            while len(self._launchers) > _IDLE_LAUNCHERS * self.info.host_memory:
                self._launchers.pop(next(iter(self._launchers))).close(self._grace)

    def _run_alike(self, jobs: Sequence[Job], triage: Triage) -> Finished:
        settings, cores, devices = self._settings, self._cores, self._devices
        fitting = cores // settings.threads if self.info.host_memory else len(devices)
        if settings.jobs:  # which also says how much of the machine to take
            cores = min(cores, settings.jobs * settings.threads)
        # Half of the memory, at least, is left for the cases.
        count = min(settings.jobs or fitting, len(jobs), self._memory // (2 * WORKER_BYTES))
        for number in range(len(self._workers), max(count, len(devices))):
            self._workers.append(self._launcher(devices[number % len(devices)]).launch())
        room = max(0, self._memory - len(self._workers) * WORKER_BYTES)
        for job in by_shared_work(jobs):
            result = skipped(job.task, room)
            if job.task.after and not result:
                result = run_after(job, partial(self._run_fresh, devices[0]))
            if result:
                yield job.position, result
            else:
                self._waiting.append(job)
        while not self._is_cancelled and (self._waiting or any(w.jobs for w in self._workers)):
            self._hand_out(room)
            busy = [worker for worker in self._workers if worker.jobs or not worker.greeting]
            for worker in busy:
                worker.allow(max(1, cores // len(busy)))
            if all(len(worker.jobs) > _FEW_TASKS for worker in self._workers):
                time.sleep(_NAP_SECONDS)
            self._listen(self._workers)
            for worker in list(self._workers):
                yield from self._attend(worker, triage)

    def _hand_out(self, room: int) -> None:
        waiting, workers = self._waiting, self._workers
        for worker in workers:
            # The next group is sent early only behind small tasks, which end soon.
            if not worker.greeting or len(worker.jobs) > _FEW_TASKS or worker.memory > _SMALL_BYTES:
                continue
            free = room - sum(other.memory for other in workers if other is not worker)
            most = min(_GROUP_TASKS, len(waiting) // (2 * len(workers)) + 1)
            group: list[Job] = []
            size = 0
            while waiting and waiting[0].task.memory <= free:
                is_twin = bool(group) and waiting[0].twins == group[-1].twins != ""
                is_full = len(group) >= most or size >= _GROUP_BYTES
                if len(group) >= _TWIN_GROUPS * most if is_twin else is_full:
                    break
                group.append(waiting.popleft())
                size += group[-1].task.memory
            if group:
                worker.assign(group)

    @staticmethod
    def _listen(workers: Sequence[Worker]) -> None:
        ready = readable(workers, POLL_SECONDS)
        for worker in workers:
            worker.listen(worker in ready)

    def _attend(self, worker: Worker, triage: Triage) -> Finished:
        if not worker.greeting and worker.has_news:
            worker.greet()
        is_spent = False
        while not (is_spent or self._is_cancelled) and (finished := worker.finished()):
            job, result = finished
            if not result.failures and job.position not in self._crashes:
                yield job.position, result
                continue
            is_due = self._confirmer.is_due(result, worker.history[:-1], triage)
            if is_spent := is_due or ends_worker(result):
                self._retire(worker)
            if is_due:
                fresh = partial(self._run_fresh, worker.settings.device)
                result = self._confirmer.confirm(result, worker.history, fresh, triage)
            if len(self._devices) > 1 and result.failure:
                result.failure.details += (f"on device {worker.settings.device}",)
            yield from self._conclude(job, result, triage)
        if worker.is_lost and not (is_spent or self._is_cancelled):  # between jobs
            self._retire(worker)
        if worker not in self._workers and not self._is_cancelled:
            self._workers.append(self._launcher(worker.settings.device).launch())

    def _retire(self, worker: Worker) -> None:
        worker.close(self._grace)
        self._workers.remove(worker)
        self._waiting.extendleft(reversed(worker.jobs))

    def _run_fresh(self, device: str, jobs: Sequence[Job]) -> Result | None:
        with suppress(EngineUnavailable), ExitStack() as stack:
            worker = self._launcher(device).launch()
            stack.callback(worker.close, self._grace)
            worker.greet()
            waiting = deque(jobs)
            while not self._is_cancelled:
                if waiting and len(worker.jobs) <= _FEW_TASKS:
                    worker.assign([waiting.popleft() for _ in range(min(len(waiting), _FEW_TASKS))])
                if not (finished := worker.finished()):
                    self._listen([worker])
                    for other in self._workers:
                        other.trim_output()
                elif len(worker.history) == len(jobs):
                    return finished[1]
                elif ends_worker(finished[1]):
                    break
        return None

    def _conclude(self, job: Job, result: Result, triage: Triage) -> Finished:
        """Give its result, unless it crashed on one fill and is to go on with the others."""
        crashed_on = {f.fill for f in result.failures if f.fault.ends_process}
        others = tuple(fill for fill in job.fills if fill not in crashed_on)
        goes_on = 0 < len(others) < len(job.fills) and triage.resumes(result)
        if earlier := self._crashes.pop(job.position, None):
            result.failures[:0] = earlier.failures
            result.library_output = earlier.library_output + result.library_output
        if goes_on:
            self._crashes[job.position] = result
            self._waiting.appendleft(job._replace(fills=others))
        else:
            yield job.position, result
