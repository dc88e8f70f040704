"""The runner's handle on one worker process."""

import fcntl
import os
import select
import signal
import socket
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any

from opval.errors import EngineUnavailable
from opval.planning.settings import Settings
from opval.results import Failure, Fault, Result, Task
from opval.workers import heartbeat
from opval.workers.channel import Channel, Garbled
from opval.workers.messages import Fork, Greeting, Job, Poll, pack_job, unpack_result
from opval.workers.output import take_output, trim_output
from opval.workers.processes import ProcessGroup, how_it_ended
from opval.workers.start import Process, start_worker

POLL_SECONDS = 0.1
_DYING_SECONDS = 5


class Worker:
    def __init__(self, settings: Settings, parent: Worker | None = None) -> None:
        """A new process that opens the engine, or a copy of a `parent` that has checked nothing."""
        self.settings = settings
        self.greeting: Greeting | None = parent.greeting if parent else None
        self.jobs: deque[Job] = deque()
        self.history: list[Job] = []  # those that it has finished
        # What its copies have had to import, and it has not yet been told of.
        self._modules: list[str] = parent._modules if parent else []
        self._sent = self._received = 0
        self._has_hung_up = self._is_garbled = False
        self._looked = time.monotonic()
        self._files = files = ExitStack()
        self._output = files.enter_context(tempfile.TemporaryFile()).fileno()  # noqa: SIM115
        fcntl.fcntl(self._output, fcntl.F_SETFL, os.O_APPEND)  # or trimming it would leave a hole
        own, remote = socket.socketpair()
        self._channel = Channel(files.enter_context(own))
        self.fileno = own.fileno
        self._group = ProcessGroup()
        with remote, tempfile.TemporaryFile() as shared:
            shared.truncate(heartbeat.SIZE)
            self._heartbeat = heartbeat.Heartbeat(shared.fileno())
            start = parent._fork if parent else start_worker
            descriptors = remote.fileno(), shared.fileno(), self._output, self._group.descriptor
            self._process: Process = start(descriptors)
        self._group.adopt(self._process.pid)
        if not parent:
            self._send(settings)

    @property
    def memory(self) -> int:
        return max((job.task.memory for job in self.jobs), default=0)

    def assign(self, jobs: Sequence[Job]) -> None:
        self.jobs += jobs
        self._send([*map(pack_job, jobs)])

    def allow(self, cores: int) -> None:
        """From now on, it may spread the reference of a large case over so many."""
        self._heartbeat.allow(cores)

    def greet(self) -> Greeting:
        """Wait until its engine is open."""
        if not self.greeting:
            message = self._await()
            if isinstance(message, EngineUnavailable):
                raise message
            if not message:
                death = self._post_mortem(Task(""))
                told = f"{death.failures[0].reason}\n{death.library_output}"
                raise EngineUnavailable(told.strip())
            self.greeting = Greeting(*message)
        return self.greeting

    def finished(self) -> tuple[Job, Result] | None:
        """The next job, if it has ended. One that the worker did not survive closes it."""
        if not self.jobs:
            return None
        if message := self._take():
            job = self.jobs.popleft()
            result, modules = unpack_result(job.task, message)
            self._modules += modules
            self.history.append(job)
            return job, result
        if not self.is_lost:
            return None
        self.history.append(job := self.jobs.popleft())
        return job, self._post_mortem(job.task)

    @property
    def is_lost(self) -> bool:
        return self._has_hung_up or self._is_garbled

    @property
    def has_news(self) -> bool:
        return self.is_lost or self._channel.has_unread

    def trim_output(self) -> None:
        trim_output(self._output)

    def listen(self, is_readable: bool) -> None:
        """Read what it has sent, or else see now and then whether it has died or hung."""
        if is_readable:
            try:
                self._channel.read()
            except EOFError:
                self._has_hung_up = True
        elif time.monotonic() > self._looked + POLL_SECONDS / 2:
            self._looked = time.monotonic()
            self.trim_output()
            # A child of the library can keep a dead worker's socket open.
            if self._is_overdue or self._process.poll() is not None:
                self._has_hung_up = not readable([self], 0)

    @property
    def _is_overdue(self) -> bool:
        return self._heartbeat.read().seconds_in_call > self.settings.timeout

    def _send(self, message: object, descriptors: Sequence[int] = ()) -> None:
        with suppress(OSError):  # its death is noticed when it is next read
            self._channel.send(self._sent, message, descriptors)
        self._sent += 1

    def _take(self) -> Any:
        try:
            message = self._channel.take(self._received)
        except Garbled:
            self._is_garbled, message = True, None
        self._received += message is not None
        return message

    def _await(self) -> Any:
        """Its next message, or None if it is lost."""
        while (message := self._take()) is None and not self.is_lost:
            self.listen(bool(readable([self], POLL_SECONDS)))
        return message

    def _ask(self, request: Fork | Poll, descriptors: Sequence[int] = ()) -> Any:
        self._send(request, descriptors)
        return self._await()

    def _fork(self, descriptors: Sequence[int]) -> Process:
        modules, self._modules[:] = [*self._modules], []
        if pid := self._ask(Fork(modules), descriptors):
            return _Forked(pid, self._ask)
        raise EngineUnavailable(self._post_mortem(Task("")).failures[0].reason)

    def _post_mortem(self, task: Task) -> Result:
        """End a worker that has died or hung, and say how."""
        if self._is_garbled:
            fault, reason = Fault.ERROR, "the library wrote to a file descriptor of opval's"
        else:
            code = self._wait(0 if self._is_overdue else _DYING_SECONDS)
            fault, reason = how_it_ended(code, self.settings.timeout)
        activity = self._heartbeat.read()
        output = take_output(self._output)
        self.close()
        failures = [Failure(fault, reason, activity.fill)]
        return Result(task, failures, implementation=activity.implementation, library_output=output)

    def _wait(self, seconds: float) -> int | None:
        started = time.monotonic()
        while (code := self._process.poll()) is None:
            if (waited := time.monotonic() - started) >= seconds:
                break
            time.sleep(min(POLL_SECONDS, 0.0005 + waited / 8))
        return code

    def close(self, grace: float = 0) -> None:
        """Within `grace` seconds, an idle worker may release its device and end by itself."""
        if self.fileno() < 0:
            return
        self._has_hung_up = True
        self._channel.close()
        with self._files:
            with closing(self._group):
                if grace and not self.jobs:
                    self._wait(grace)
            self._wait(_DYING_SECONDS)


def readable(workers: Sequence[Worker], seconds: float) -> list[Worker]:
    poll = select.poll()
    for worker in workers:
        poll.register(worker, select.POLLIN)
    ready = dict(poll.poll(1000 * seconds))
    return [worker for worker in workers if worker.fileno() in ready]


class _Forked:
    """A process of which only its parent can tell how it ended."""

    def __init__(self, pid: int, ask: Callable[[Poll], Any]) -> None:
        self.pid, self._ask = pid, ask
        self._codes: list[int] = []

    def poll(self) -> int | None:
        if not self._codes:
            answer = self._ask(Poll(self.pid))
            self._codes = [-signal.SIGKILL] if answer is None else answer
        return next(iter(self._codes), None)
