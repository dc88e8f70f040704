"""Running a googletest program, and reading its verdict."""

import os
import re
import subprocess
import tempfile
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from opval.planning.settings import Settings
from opval.results import EngineInfo, Failure, Fault, Result, Task
from opval.workers.worker import how_it_ended

_LINE_BYTES = 1000
_LINES_PER_TEST = 30
_TESTS_WITH_OUTPUT = 5
_MARK = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED|PASSED) +\] ([^\s,]+)")


class GivenSeconds(float):
    """A time limit that the user asked for. Only such a one holds for a native program."""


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


def run_program(task: Task, settings: Settings, info: EngineInfo) -> Result:
    result, started = Result(task), time.perf_counter()
    if info.takes_library and re.search("[ :]", info.library):
        result.skip_reason = "the library's path has a space or colon, so it cannot be preloaded"
        return result
    limit = settings.timeout if isinstance(settings.timeout, GivenSeconds) else None
    environment = _environment(info)

    def call(output: IO[bytes] | int, *flags: str) -> int:
        return subprocess.call(
            [task.program, "--gtest_color=no", *flags],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            timeout=limit,
        )

    log = _Log()
    with tempfile.TemporaryFile() as output:
        try:
            # Those of oneDNN's programs that take no --engine abort when they are given one.
            takes_engine = call(subprocess.DEVNULL, "--gtest_list_tests", "--engine=cpu") == 0
            flags = [f"--engine={'cpu' if info.host_memory else 'gpu'}"] * takes_engine
            result.implementation = " ".join([Path(task.program).name, *flags])
            code = call(output, *flags)
        except subprocess.TimeoutExpired:
            code = None
        except OSError as error:
            result.failures.append(Failure(Fault.ERROR, f"it cannot be started: {error.strerror}"))
            return result
        output.seek(0)
        log.read(output)
    if failure := _failure(log, code, settings.timeout):
        result.failures.append(failure)
        result.library_output = "".join([*log.kept, *log.recent])
    elif not log.passed:
        result.skip_reason = "none of its tests ran" if log.passed == 0 else "not a googletest"
    result.seconds = time.perf_counter() - started
    return result


def _environment(info: EngineInfo) -> dict[str, str]:
    environment = {**os.environ, "DNNL_DEFAULT_FPMATH_MODE": "strict"}  # as under onednn-test
    environment.pop("GTEST_BRIEF", None)  # it would hide which test was running
    if info.takes_library:
        # The program then tests the library that the run names, whichever it was linked with.
        added = {"LD_PRELOAD": info.library, "LD_LIBRARY_PATH": str(Path(info.library).parent)}
        for name, value in added.items():
            environment[name] = ":".join(filter(None, [os.environ.get(name), value]))
    return environment


def _failure(log: _Log, code: int | None, limit: float) -> Failure | None:
    names = tuple(log.failed)
    if code in (0, 1) and names and not log.running:
        more = f" and {len(names) - 3} more" * (len(names) > 3)
        reason = f"failed: {', '.join(names[:3])}{more}"
        return Failure(Fault.MISMATCH, reason, details=names if more else ())
    if code == 0 and not log.running:
        return None
    fault, reason = how_it_ended(code, limit)
    where = f" in {log.running}" if log.running else ""
    return Failure(fault, reason + where, details=tuple(f"failed: {name}" for name in names))
