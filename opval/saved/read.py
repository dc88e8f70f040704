"""A run, read back from its JSON Lines."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import ValidationError

from opval.errors import BadInput
from opval.results import Result
from opval.saved.schema import FORMAT_VERSION, Header, ResultRecord, Summary, from_fields


@dataclass
class SavedRun:
    path: Path
    header: Header
    results: list[tuple[str, Result]] = field(default_factory=list)  # each with its group's name
    summary: Summary | None = None

    @property
    def unfinished(self) -> str:
        """Why it lacks results; empty if it has them all."""
        if not self.summary:
            return "it has no summary line, so the run was killed or is still going"
        if self.summary.stopped:
            return f"it was stopped by {self.summary.stopped}"
        if len(self.results) < self.header.planned:
            return f"it has {len(self.results)} of its {self.header.planned} results"
        return ""


def read_run(path: Path) -> SavedRun:
    """A last line that a killed run left half written is dropped."""
    run = None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    run = _add(run, json.loads(line), path)
            except (ValidationError, BadInput) as error:
                raise BadInput(f"{path}:{number}: {error}") from None
            except ValueError, RecursionError:
                if line.endswith("\n") or not run or run.summary:
                    raise BadInput(f"{path}:{number}: not JSON, as --jsonl writes it") from None
    if not run:
        raise BadInput(f"{path} is empty")
    return run


def _add(run: SavedRun | None, line: Any, path: Path) -> SavedRun:
    if not run:
        if not isinstance(line, dict) or line.get("type") != "run":
            raise BadInput('a report from --jsonl starts with a line of "type": "run"')
        if (version := line.get("format")) != FORMAT_VERSION:
            raise BadInput(f"its format is {version!r}, and this opval reads {FORMAT_VERSION}")
    record = from_fields(line)
    if isinstance(record, Header) and not run:
        return SavedRun(path, record)
    assert run
    if isinstance(record, Header) or run.summary:
        raise BadInput("a second run starts here; give each run a file of its own")
    if isinstance(record, Summary):
        run.summary = record
    else:
        run.results.append((record.group, _checked(record)))
    return run


def _checked(record: ResultRecord) -> Result:
    result = record.result()
    if not result.task.text:
        raise BadInput("it names no case or test")
    if result.status is not record.status:
        raise BadInput(f"its status is {record.status}, but its other fields say {result.status}")
    for failure in result.failures:
        failure.grid = tuple(map(_shared, failure.grid))
    return result


@lru_cache(4096)
def _shared(row: tuple[int, ...]) -> tuple[int, ...]:
    """One copy of equal rows: a broken library's grids are large, many and much alike."""
    return row
