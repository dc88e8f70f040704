"""Running a googletest program or benchdnn, and reading its verdict."""

import os
import re
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from typing import IO

from opval.batch.benchdnn.pasted import read_command
from opval.planning.settings import GivenSeconds, Settings
from opval.results import EngineInfo, Failure, Fault, Result, Task
from opval.workers.benchdnn_log import BenchdnnLog
from opval.workers.processes import ProcessGroup, how_it_ended

_POLL_SECONDS = 0.1
_DRAIN_SECONDS = 5
_LINE_BYTES = 2000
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

    def take(self, line: str) -> None:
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


# Runs the program with arguments and more variables, and gives each line of output to a function.
type _Call = Callable[[Sequence[str], Mapping[str, str], Callable[[str], None]], int | None]


def run_program(
    task: Task, settings: Settings, info: EngineInfo, is_cancelled: Callable[[], bool] = bool
) -> Result:
    result, started = Result(task), time.perf_counter()
    if info.takes_library and re.search("[ :]", info.library):
        result.skip_reason = "the library's path has a space or colon, so it cannot be preloaded"
        return result
    limit = settings.timeout if isinstance(settings.timeout, GivenSeconds) else inf
    call = partial(call_program, task.program, info, limit, is_cancelled)
    try:
        check = _check_with_benchdnn if task.is_for_benchdnn else _check_with_googletest
        check(result, call, info, settings.timeout)
    except OSError as error:
        result.failures.append(Failure(Fault.ERROR, f"it cannot be started: {error.strerror}"))
    result.seconds = time.perf_counter() - started
    return result


def _check_with_googletest(result: Result, call: _Call, info: EngineInfo, limit: float) -> None:
    # Those of oneDNN's programs that take no --engine abort when they are given one.
    code = call(
        ["--gtest_color=no", "--gtest_list_tests", "--engine=cpu"], {}, (log := _Log()).take
    )
    flags = [f"--engine={'cpu' if info.host_memory else 'gpu'}"] * (code == 0)
    result.implementation = " ".join([Path(result.task.program).name, *flags])
    if code is not None:
        code = call(["--gtest_color=no", *flags], {}, (log := _Log()).take)
    result.failures += _failures(log, code, limit)
    if result.failures:
        result.library_output = "".join([*log.kept, *log.recent])
    elif not log.passed:
        result.skip_reason = "none of its tests ran" if log.passed == 0 else "not a googletest"


def _check_with_benchdnn(result: Result, call: _Call, info: EngineInfo, limit: float) -> None:
    variables, words = read_command(result.task.text)
    code = call(
        [f"--engine={info.device}", "--mode=C", *words], variables, (log := BenchdnnLog()).take
    )
    result.implementation = "judged by benchdnn"
    result.failures += log.failures
    if log.refusal and log.tests is None and code in (1, 2):
        result.skip_reason = "" if result.failures else f"benchdnn refused it: {log.refusal}"
    elif log.tests is None or code != bool(log.failed):
        result.failures.append(Failure(*how_it_ended(code, limit)))
    if result.failures:
        result.library_output = "".join([*log.kept, *log.recent])
    elif not (log.passed or result.skip_reason):
        result.skip_reason = "benchdnn checked none of its cases"


def call_program(
    program: str,
    info: EngineInfo,
    limit: float,
    is_cancelled: Callable[[], bool],
    arguments: Sequence[str],
    variables: Mapping[str, str],
    take: Callable[[str], None],
) -> int | None:
    """Its exit code, or None if it was cut short. Its output is read as it comes."""

    def read(output: IO[bytes]) -> None:
        with output:
            while line := output.readline(_LINE_BYTES):
                take(line.decode(errors="replace"))

    deadline, code = time.monotonic() + limit, None
    with closing(ProcessGroup()) as group:
        process = subprocess.Popen(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=_environment(info, variables),
            pass_fds=[group.descriptor],
            start_new_session=True,
        )
        group.adopt(process.pid)
        reader = threading.Thread(target=read, args=[process.stdout], daemon=True)
        reader.start()
        while code is None and time.monotonic() < deadline and not is_cancelled():
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(_POLL_SECONDS)
    process.wait()
    reader.join(_DRAIN_SECONDS)  # a daemon that has left the group may hold the pipe for ever
    return code


def _environment(info: EngineInfo, variables: Mapping[str, str]) -> dict[str, str]:
    environment = {**os.environ, **variables}
    environment["DNNL_DEFAULT_FPMATH_MODE"] = "strict"  # as under onednn-test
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
