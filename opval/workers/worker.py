"""The runner's handle on one worker process."""

import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import fields
from multiprocessing import Pipe
from operator import attrgetter
from typing import NamedTuple

from opval.planning.settings import Settings
from opval.results import Failure, Fault, Fill, Result, Task
from opval.workers import heartbeat

_OUTPUT_BYTES = 8192
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "BLIS")


class Job(NamedTuple):
    position: int
    task: Task
    fills: tuple[Fill, ...] = tuple(Fill)


class Reply(NamedTuple):
    result: Result
    is_last: bool  # the worker ends after it, because it has lost its device


_REPLIED = attrgetter(*[field.name for field in fields(Result)][1:])


def reply(result: Result, is_last: bool) -> bytes:
    """Without the task, which the runner has. Plain tuples are pickled ten times as fast."""
    return pickle.dumps((is_last, *_REPLIED(result)))


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._files = ExitStack()
        self.settings, self._timeout = settings, settings.timeout
        self._output = self._files.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        self.connection, remote = Pipe()
        self._files.enter_context(self.connection)
        self._poll = select.poll()
        self._poll.register(self.connection, select.POLLIN)
        self.jobs: deque[Job] = deque()
        self.is_ready = False
        environment = {
            "OMP_WAIT_POLICY": "passive",  # idle threads must not take a core from other workers
            **os.environ,
            **{f"{name}_NUM_THREADS": str(settings.threads) for name in _THREAD_VARIABLES},
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        with remote, tempfile.TemporaryFile() as shared:
            shared.truncate(heartbeat.SIZE)
            self._heartbeat = heartbeat.Heartbeat(shared.fileno())
            descriptors = remote.fileno(), shared.fileno()
            program = [sys.executable, "-P", "-u", "-m", "opval.workers.serve"]
            self._process = subprocess.Popen(
                [*program, *map(str, descriptors), str(os.getpid())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                env=environment,
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl-C is for the runner alone
            )
        self._send(settings)

    @property
    def memory(self) -> int:
        return max((job.task.memory for job in self.jobs), default=0)

    @property
    def is_overdue(self) -> bool:
        return self._heartbeat.read().seconds_in_call > self._timeout

    @property
    def has_message(self) -> bool:
        """Or has closed its end."""
        return bool(self._poll.poll(0))

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def assign(self, jobs: list[Job]) -> None:
        self.jobs += jobs
        self._send([(t.text, t.driver, t.program, t.impl, fills) for _, t, fills in jobs])

    def allow(self, cores: int) -> None:
        """From now on, it may spread the reference of a large case over so many."""
        self._heartbeat.allow(cores)

    def receive(self) -> object:
        """Its next message, or None if it has died or hung."""
        try:
            message = self.connection.recv() if self.has_message else None
        except EOFError, ConnectionError:
            return None
        if isinstance(message, tuple):
            return Reply(Result(self.jobs[0].task, *message[1:]), is_last=message[0])
        return message

    def _send(self, message: object) -> None:
        with suppress(ConnectionError):  # its death is noticed when it is next read
            self.connection.send(message)

    def post_mortem(self, task: Task) -> Result:
        """End a worker that has died or hung, and say how."""
        if not self.is_overdue:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
        activity = self._heartbeat.read()
        fault, reason = how_it_ended(self._process.poll(), self._timeout)
        output = take_output(self._output.fileno())
        self.close()
        failures = [Failure(fault, reason, activity.fill)]
        return Result(task, failures, implementation=activity.implementation, library_output=output)

    def close(self, grace: float = 0) -> None:
        """Within `grace` seconds, an idle worker may release its device and end by itself."""
        self.connection.close()
        if grace and not self.jobs:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        if not self._output.closed:  # or its number may be another process's by now
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._files.close()


def how_it_ended(code: int | None, limit: float) -> tuple[Fault, str]:
    """For a process that should not have ended; with no `code`, for one that should have."""
    if code is None:
        return Fault.TIMEOUT, f"no answer within {limit:g} s"
    if code >= 0:
        return Fault.CRASH, f"the process exited with status {code}"
    names = {int(number): number.name for number in signal.Signals}
    name = names.get(-code, f"signal {-code}")
    return Fault.CRASH, f"killed by {name} ({signal.strsignal(-code)})"


def take_output(descriptor: int) -> str:
    """The end of what a worker has printed since the last call."""
    if not (size := os.fstat(descriptor).st_size):
        return ""
    tail = os.pread(descriptor, _OUTPUT_BYTES, max(0, size - _OUTPUT_BYTES))
    os.ftruncate(descriptor, 0)
    return tail.decode(errors="replace")
