"""--dump. Workers save every failure to a staging folder; the runner keeps the first new ones."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

from opval.checking.staged import ENOUGH, staged_name
from opval.results import Group, Result, Status
from opval.runner.report import Report

MOST_DUMPED = 10


class Dumps(Report):
    """It comes before the other reports, which then show where a failure was saved."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._kept = folder, 0
        self.staging = Path(tempfile.mkdtemp(prefix=".staging-", dir=folder))

    def add(self, group: Group, result: Result) -> None:
        for failure in result.failures:
            staged = self.staging / staged_name(result.task.text, failure.fill)
            is_wanted = failure is result.failure and result.status is Status.FAILED
            if is_wanted and not result.same_as and self._kept < MOST_DUMPED and staged.exists():
                names = (self._folder / f"{result.task.driver}-{n}" for n in count(1))
                kept = staged.rename(next(name for name in names if not name.exists()))
                failure.details += (f"saved in {kept}",)
                self._kept += 1
            shutil.rmtree(staged, ignore_errors=True)
        if self._kept == MOST_DUMPED:
            (self.staging / ENOUGH).touch()

    def close(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
