"""Running a googletest program, and reading its verdict."""

import os
import re
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from typing import IO

from opval.planning.settings import GivenSeconds, Settings
from opval.results import EngineInfo, Failure, Fault, Result, Task
from opval.workers.processes import ProcessGroup, how_it_ended

_POLL_SECONDS = 0.1
_DRAIN_SECONDS = 5
_LINE_BYTES = 1000
_LINES_PER_TEST = 30
_TESTS_WITH_OUTPUT = 5
_MARK = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED|PASSED) +\] ([^\s,]+)")


@dataclass
class _Log:
    """What googletest's output says, with the lines that belong to failures."""

    passed: int | None = None  # None: it never got to its summary
    running: str = ""
    failed: dict[str, None] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_PER_TEST))

    def read(self, output: IO[bytes]) -> None:
        while line := output.readline(_LINE_BYTES).decode(errors="replace"):
            mark, subject = found.groups() if (found := _MARK.search(line)) else ("", "")
            if mark == "RUN":
                self.running = subject
                self.recent.clear()
            self.recent.append(line)
            if mark == "PASSED" and subject.isdecimal():
                self.passed = int(subject)
            if mark == "FAILED" and "." in subject and subject not in self.failed:
                self.failed[subject] = None
                self.kept += self.recent if len(self.failed) <= _TESTS_WITH_OUTPUT else []
                self.recent.clear()
            if mark != "RUN" and subject == self.running:
                self.running = ""
        output.close()


def run_program(
    task: Task, settings: Settings, info: EngineInfo, is_cancelled: Callable[[], bool] = bool
) -> Result:
    result, started = Result(task), time.perf_counter()
    if info.takes_library and re.search("[ :]", info.library):
        result.skip_reason = "the library's path has a space or colon, so it cannot be preloaded"
        return result
    limit = settings.timeout if isinstance(settings.timeout, GivenSeconds) else inf
    call = partial(
        _call, [task.program, "--gtest_color=no"], _environment(info), limit, is_cancelled
    )
    try:
        # Those of oneDNN's programs that take no --engine abort when they are given one.
        code, log = call("--gtest_list_tests", "--engine=cpu")
        flags = [f"--engine={'cpu' if info.host_memory else 'gpu'}"] * (code == 0)
        result.implementation = " ".join([Path(task.program).name, *flags])
        if code is not None:
            code, log = call(*flags)
    except OSError as error:
        result.failures.append(Failure(Fault.ERROR, f"it cannot be started: {error.strerror}"))
        return result
    result.failures += _failures(log, code, settings.timeout)
    if result.failures:
        result.library_output = "".join([*log.kept, *log.recent])
    elif not log.passed:
        result.skip_reason = "none of its tests ran" if log.passed == 0 else "not a googletest"
    result.seconds = time.perf_counter() - started
    return result


def _call(
    command: list[str],
    environment: dict[str, str],
    limit: float,
    is_cancelled: Callable[[], bool],
    *flags: str,
) -> tuple[int | None, _Log]:
    """Its exit code, or None if it was cut short. Its output is read as it comes."""
    log, deadline, code = _Log(), time.monotonic() + limit, None
    with closing(ProcessGroup()) as group:
        process = subprocess.Popen(
            [*command, *flags],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            pass_fds=[group.descriptor],
            start_new_session=True,
        )
        group.adopt(process.pid)
        reader = threading.Thread(target=log.read, args=[process.stdout], daemon=True)
        reader.start()
        while code is None and time.monotonic() < deadline and not is_cancelled():
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(_POLL_SECONDS)
    process.wait()
    reader.join(_DRAIN_SECONDS)  # a daemon that has left the group may hold the pipe for ever
    return code, log


def _environment(info: EngineInfo) -> dict[str, str]:
    environment = {**os.environ, "DNNL_DEFAULT_FPMATH_MODE": "strict"}  # as under onednn-test
    environment.pop("GTEST_BRIEF", None)  # it would hide which test was running
    if info.takes_library:
        # The program then tests the library that the run names, whichever it was linked with.
        added = {"LD_PRELOAD": info.library, "LD_LIBRARY_PATH": str(Path(info.library).parent)}
        for name, value in added.items():
            environment[name] = ":".join(filter(None, [os.environ.get(name), value]))
    return environment


def _failures(log: _Log, code: int | None, limit: float) -> list[Failure]:
    """One for each test, so that a list of known failures can name it."""
    failures = [Failure(Fault.MISMATCH, f"failed: {name}") for name in log.failed]
    if log.running or code not in ((0, 1) if failures else (0,)):
        fault, reason = how_it_ended(code, limit)
        failures.append(Failure(fault, reason + (f" in {log.running}" if log.running else "")))
    return failures
