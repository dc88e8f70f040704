"""One JSON object a line, written as the run goes."""

from typing import TextIO

from msgspec import Struct

from opval.results import Group, Result
from opval.runner.outcome import Outcome
from opval.runner.report import Report
from opval.saved.schema import Header, ResultRecord, Summary, to_line


class JsonLinesReport(Report):
    def __init__(self, file: TextIO) -> None:
        self._file = file

    def start(self, outcome: Outcome) -> None:
        self._is_shard = outcome.share is not None
        self._write(Header.of(outcome))

    def add(self, group: Group, result: Result) -> None:
        self._write(ResultRecord.of(group.name, result, self._is_shard))

    def end(self, outcome: Outcome) -> None:
        self._write(Summary.of(outcome))

    def _write(self, record: Struct) -> None:
        print(to_line(record), file=self._file, flush=True)
