"""--write-known-failures."""

from opval.known.baseline import Baseline
from opval.results import Group, Result
from opval.runner.report import Report


class BaselineReport(Report):
    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline

    def add(self, group: Group, result: Result) -> None:
        self._baseline.add(result)
