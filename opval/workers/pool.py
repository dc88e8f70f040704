"""Running tasks: in worker processes, or in this one for a debugger."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from multiprocessing.connection import wait

from opval.errors import EngineUnavailable
from opval.planning.resources import WORKER_BYTES, usable_cores, usable_memory
from opval.planning.settings import Settings
from opval.results import Condition, EngineInfo, Result, Task
from opval.workers.native import run_program
from opval.workers.worker import Job, Reply, Worker
lazy from opval.checking.check import Checker

_POLL_SECONDS = 0.1
_RELEASE_SECONDS = 10
# Neighbours share work, so they go out in groups, up to this count and need for memory together.
_GROUP_TASKS = 64
_GROUP_BYTES = 2**29
_SMALL_BYTES = 4 * 2**20
# A worker with more tasks than this needs no attention during a nap, in which results pile up.
_FEW_TASKS = 24
_NAP_SECONDS = 0.004

# Whether to run a case's other fills, given the result of its crash or hang on one.
type Resume = Callable[[Result], bool]


class Pool:
    def __init__(self, settings: Settings) -> None:
        """Starts the first worker, which opens the engine while the caller plans the run."""
        self._own = self._settings = settings.under(Condition())
        self._memory = settings.memory or usable_memory()
        self._devices = [device.strip() for device in settings.device.split(",")]
        self._workers = [self._new_worker(0)]
        self._grace = 0.0
        self._waiting: deque[Job] = deque()
        self._crashes: dict[int, Result] = {}
        self._is_cancelled = False

    def _new_worker(self, number: int) -> Worker:
        return Worker(replace(self._settings, device=self._devices[number % len(self._devices)]))

    def start(self) -> EngineInfo:
        # Every device that was named must open, even if the others could do all the work.
        self._workers += map(self._new_worker, range(1, len(self._devices)))
        for worker in reversed(self._workers):
            self.info = self._await(worker)
        self._grace = 0 if self.info.host_memory else _RELEASE_SECONDS
        return self.info

    def cancel(self) -> None:
        self._is_cancelled = True

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close(self._grace)

    def run(self, tasks: Sequence[Task], resume: Resume) -> Iterator[tuple[int, Result]]:
        """Each task's position and result, as they finish."""
        parts: defaultdict[Condition, list[tuple[int, Task]]] = defaultdict(list)
        for position, task in enumerate(tasks):
            isa = task.isa if task.driver and self.info.isas else task.condition.isa
            parts[Condition(isa, task.condition.threads)].append((position, task))
        for condition, part in parts.items():
            if self._is_cancelled:
                return
            if (settings := self._own.under(condition)) != self._settings:
                self.close()
                self._settings = settings
                self._workers.append(self._new_worker(0))
            if condition.isa and (given := self._isa_in_use()) != condition.isa:
                reason = f"this CPU or build has no {condition.isa}; asked for it, it uses {given}"
                yield from ((place, Result(task, skip_reason=reason)) for place, task in part)
            else:
                yield from self._run_alike(part, resume)

    def _isa_in_use(self) -> str:
        if not (worker := self._workers[0]).is_ready:
            self._await(worker)
        return self._latest.isa

    def _await(self, worker: Worker) -> EngineInfo:
        while not (worker.connection.poll(_POLL_SECONDS) or worker.is_overdue or worker.has_ended):
            pass
        return self._greet(worker)

    def _run_alike(
        self, tasks: Sequence[tuple[int, Task]], resume: Resume
    ) -> Iterator[tuple[int, Result]]:
        settings, cores = self._settings, usable_cores()
        fitting = cores // settings.threads if self.info.host_memory else len(self._devices)
        if settings.jobs:  # which also says how much of the machine to take
            cores = min(cores, settings.jobs * settings.threads)
        # Half of the memory, at least, is left for the cases.
        count = min(settings.jobs or fitting, len(tasks), self._memory // (2 * WORKER_BYTES))
        self._workers += [self._new_worker(number) for number in range(len(self._workers), count)]
        room = max(0, self._memory - len(self._workers) * WORKER_BYTES)
        for position, task in tasks:
            if skipped := _skipped(task, room):
                yield position, skipped
            else:
                self._waiting.append(Job(position, task))
        while not self._is_cancelled and (self._waiting or any(w.jobs for w in self._workers)):
            self._hand_out(room)
            busy = [worker for worker in self._workers if worker.jobs or not worker.is_ready]
            for worker in busy:
                worker.allow(max(1, cores // len(busy)))
            if all(len(worker.jobs) > _FEW_TASKS for worker in self._workers):
                time.sleep(_NAP_SECONDS)
            readable = wait([worker.connection for worker in self._workers], _POLL_SECONDS)
            for worker in list(self._workers):
                # A child of the library can keep a dead worker's pipe open.
                if worker.connection in readable or worker.is_overdue or worker.has_ended:
                    yield from self._attend(worker, resume)

    def _hand_out(self, room: int) -> None:
        waiting, workers = self._waiting, self._workers
        for worker in workers:
            # The next group is sent early only behind small tasks, which end soon.
            if not worker.is_ready or len(worker.jobs) > _FEW_TASKS or worker.memory > _SMALL_BYTES:
                continue
            free = room - sum(other.memory for other in workers if other is not worker)
            most = min(_GROUP_TASKS, len(waiting) // (2 * len(workers)) + 1)
            group: list[Job] = []
            size = 0
            while waiting and len(group) < most and size < _GROUP_BYTES:
                if waiting[0].task.memory > free:
                    break
                group.append(waiting.popleft())
                size += group[-1].task.memory
            if group:
                worker.assign(group)

    def _attend(self, worker: Worker, resume: Resume) -> Iterator[tuple[int, Result]]:
        if not worker.is_ready:
            self._greet(worker)
            return
        while isinstance(reply := worker.receive(), Reply):
            result, position = reply.result, worker.jobs.popleft().position
            if reply.is_last:
                self._succeed(worker)
            if len(self._devices) > 1 and result.failure:
                result.failure.details += (f"on device {worker.settings.device}",)
            yield position, self._with_crashes(position, result)
            if reply.is_last or self._is_cancelled or not worker.has_message:
                return
        yield from self._replace(worker, resume)

    def _succeed(self, worker: Worker) -> None:
        """Give its place, and its jobs, to a new one."""
        worker.close()
        self._workers[self._workers.index(worker)] = Worker(worker.settings)
        self._waiting.extendleft(reversed(worker.jobs))

    def _replace(self, worker: Worker, resume: Resume) -> Iterator[tuple[int, Result]]:
        job = worker.jobs.popleft() if worker.jobs else None
        result = worker.post_mortem(job.task if job else Task(""))
        self._succeed(worker)
        if job:
            others = tuple(fill for fill in job.fills if fill is not result.failures[0].fill)
            goes_on = 0 < len(others) < len(job.fills) and resume(result)
            result = self._with_crashes(job.position, result)
            if goes_on:
                self._crashes[job.position] = result
                self._waiting.appendleft(job._replace(fills=others))
            else:
                yield job.position, result

    def _with_crashes(self, position: int, result: Result) -> Result:
        if earlier := self._crashes.pop(position, None):
            result.failures[:0] = earlier.failures
            result.library_output = earlier.library_output + result.library_output
        return result

    def _greet(self, worker: Worker) -> EngineInfo:
        greeting = worker.receive()
        if isinstance(greeting, EngineInfo):
            worker.is_ready, self._latest = True, greeting
            return greeting
        if isinstance(greeting, EngineUnavailable):
            raise greeting
        death = worker.post_mortem(Task(""))
        raise EngineUnavailable(f"{death.failures[0].reason}\n{death.library_output}".strip())


def _skipped(task: Task, room: int) -> Result | None:
    if task.skip_reason:
        return Result(task, skip_reason=task.skip_reason)
    if task.memory <= max(room, 0):
        return None
    sizes = (
        f"{task.memory / 2**20:,.0f} MiB of memory, and a case may use {max(room, 0) >> 20:,} MiB"
    )
    return Result(task, skip_reason=f"needs about {sizes}")


class InProcess:
    """Like a pool, with no isolation and no time limit."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._engine = settings.open_engine()
        self._is_cancelled = False

    def start(self) -> EngineInfo:
        return self._engine.info

    def cancel(self) -> None:
        self._is_cancelled = True

    def close(self) -> None:
        self._engine.close()

    def run(self, tasks: Sequence[Task], resume: Resume) -> Iterator[tuple[int, Result]]:
        settings = self._settings
        checker = Checker(
            self._engine, settings.seed, settings.strict, dump=settings.dump, wanted=settings.wanted
        )
        room = (self._settings.memory or usable_memory()) - WORKER_BYTES
        for position, task in enumerate(tasks):
            if self._is_cancelled:
                return
            info = self._engine.info
            if info.isas and task.isa not in ("", info.isa):
                yield position, Result(task, skip_reason="another instruction set needs a worker")
                continue
            if not task.program:
                yield position, _skipped(task, room) or checker.check(task)
                continue
            result = run_program(task, self._settings, self._engine.info)
            if not self._is_cancelled:  # Ctrl-C reaches the program too
                yield position, result
