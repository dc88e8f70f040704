"""Running tasks in this process, for a debugger: with no isolation and no time limit."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from opval.planning.resources import WORKER_BYTES, skipped, usable_memory
from opval.planning.settings import Settings
from opval.results import EngineInfo, Result, Task
from opval.workers.confirm import Triage
lazy from opval.checking.check import Checker
lazy from opval.workers.native import run_program


class InProcess:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._engine = settings.open_engine()
        self._room = (settings.memory or usable_memory()) - WORKER_BYTES
        self._is_cancelled = False

    @cached_property
    def _checker(self) -> Checker:
        return Checker.of(self._engine, self._settings)

    def start(self) -> EngineInfo:
        return self._engine.info

    def cancel(self) -> None:
        self._is_cancelled = True

    def forget(self) -> None:
        """There is only this process."""

    def close(self) -> None:
        self._engine.close()

    def run(self, tasks: Sequence[Task], triage: Triage) -> Iterator[tuple[int, Result]]:
        for position, task in enumerate(tasks):
            if self._is_cancelled:
                return
            result = skipped(task, self._room) or self._check(task)
            if not (task.program and self._is_cancelled):  # which has cut the program short
                yield position, result

    def _check(self, task: Task) -> Result:
        info = self._engine.info
        if task.program:
            return run_program(task, self._settings, info, lambda: self._is_cancelled)
        if info.isas and task.isa not in ("", info.isa):
            return Result(task, skip_reason=f"{task.isa} needs a worker, which --jobs=0 lacks")
        return self._checker.check(task)
