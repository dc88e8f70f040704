"""One page that needs no other file. The results go in as JSON, and page/script.js shows them."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from functools import cache
from math import ceil
from pathlib import Path
from string import Template
from typing import Any, TextIO

from opval.causes import Cause, causes, signature
from opval.registry import drivers
from opval.report.text import (
    bug_report,
    case_label,
    environment,
    printable,
    reached,
    shortfall,
    sized_reason,
    tolerated,
    verdict,
)
from opval.results import Group, Result, Status, Task
from opval.runner.explain_command import explain_command
from opval.runner.outcome import Outcome
from opval.runner.report import Report

_PAGE = Path(__file__).with_name("page")
_ORDER = (Status.FAILED, Status.KNOWN, Status.SKIPPED, Status.PASSED)
# Of failures, and again of known ones. The rest keep their reason and their commands.
_FULL_REPORTS = 1000
_FIRST_TYPE = re.compile(r"(?:^| )dtype=([^ :]+)")


class HtmlReport(Report):
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._rows: dict[Status, list[list[Any]]] = {status: [] for status in _ORDER}
        self._words: dict[str, int] = {}  # texts that many rows share
        self._places: defaultdict[object, list[int]] = defaultdict(list)  # among failed rows

    def start(self, outcome: Outcome) -> None:
        self._outcome = outcome

    def add(self, group: Group, result: Result) -> None:
        task, rows = result.task, self._rows[result.status]
        shared = *_cell(task), group.name, task.name, result.implementation
        finding = sized_reason(result), result.severity or ""
        row: list[Any] = [printable(task.label)]
        row += [self._words.setdefault(text, len(self._words)) for text in shared + finding]
        row.append(None if result.bound_used is None else float(f"{result.bound_used:.4g}"))
        if result.failure:
            row += [printable(result.replay), printable(explain_command(result))]
            if len(rows) < _FULL_REPORTS:
                row += [self._report(result), _picture(result.failure.grid)]
            if result.status is Status.FAILED:
                self._places[_identity(result)].append(len(rows))
        rows.append(row)

    def end(self, outcome: Outcome) -> None:
        data = {
            "verdict": verdict(outcome),
            "shortfall": printable(shortfall(outcome)),
            "notes": [
                printable(note)
                for note in (*outcome.notes, tolerated(outcome), reached(outcome))
                if note
            ],
            "causes": [self._describe(cause) for cause in causes(outcome.failed)],
            "environment": environment(outcome),
            "words": list(map(printable, self._words)),
            "rows": self._rows,
        }
        script = (_PAGE / "script.js").read_text("utf-8")
        page = Template((_PAGE / "page.html").read_text("utf-8")).substitute(
            # With no "<" in it, the data cannot close its element.
            data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
            style=(_PAGE / "style.css").read_text("utf-8"),
            script=script,
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        self._file.write(page)

    def _report(self, result: Result) -> str:
        return "\n".join(map(printable, bug_report(result, self._outcome)))

    def _describe(self, cause: Cause) -> dict[str, Any]:
        places = {at for result in cause.results for at in self._places[_identity(result)]}
        return {
            "severity": cause.severity,
            "title": printable(cause.title),
            "rows": sorted(places),
            "smallest": self._places[_identity(cause.smallest)][0],
            "report": self._report(cause.smallest),
        }


def _identity(result: Result) -> object:
    """The outcome holds copies of the results that reports get."""
    return case_label(result), signature(result)


def _cell(task: Task) -> tuple[str, str]:
    """Its row and column in the matrix. A merge may meet drivers whose plug-in is not loaded."""
    if task.skip_reason or not task.driver:
        kind = "other lines" if task.skip_reason else "programs" if task.program else "behaviours"
        return task.driver or kind, ""
    named = _FIRST_TYPE.search(task.text)
    return task.driver, named[1] if named else _default_type(task.driver)


@cache
def _default_type(driver: str) -> str:
    parameter = drivers[driver].parameters().get("dtype") if driver in drivers else None
    return ((parameter and parameter.default) or "").partition(":")[0]


def _picture(grid: tuple[tuple[int, ...], ...]) -> list[str]:
    """A digit a cell: 0 only where nothing is wrong, and 9 where most is."""
    most = max((count for row in grid for count in row), default=0)
    return ["".join(str(ceil(9 * n / most)) for n in row) for row in grid] if most > 0 else []
