"""Annotations and a step summary for GitHub Actions."""

import html
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from opval.causes import Cause, causes
from opval.report.screen import Pipe
from opval.report.text import (
    banner,
    bug_report,
    case_label,
    cause_line,
    printable,
    reached,
    shortfall,
    tolerated,
    totals,
    verdict,
)
from opval.results import Status
from opval.runner.outcome import Outcome
from opval.runner.report import Report

# GitHub shows ten errors of a step, and drops a summary above 1 MiB.
_ANNOTATIONS = 10
_SUMMARY_CAUSES = 24
_SUMMARY_GROUPS = 200
_LONGEST_BLOCK = 4000
_LONGEST_NAME = 200


class GitHubReport(Report):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe

    def end(self, outcome: Outcome) -> None:
        found = causes(outcome.failed)
        if why := shortfall(outcome):
            self._annotate("error", "opval", [why, banner(outcome)])
        for cause in found[: _ANNOTATIONS - bool(why)]:
            level = "error" if any(map(outcome.policy.fails_run, cause.results)) else "warning"
            alike = [f"{len(cause.results)} alike, in {cause.title}"] * (len(cause.results) > 1)
            report = bug_report(cause.smallest, outcome)
            self._annotate(level, case_label(cause.smallest), [*alike, *report])
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                with Path(path).open("a", encoding="utf-8") as file:
                    file.writelines(f"{block}\n\n" for block in _summary(outcome, found))
            except OSError as error:  # in a container, say; nobody asked for this file
                print(f"opval: no step summary: {error}", file=sys.stderr)

    def _annotate(self, level: str, title: str, lines: Iterable[str]) -> None:
        title = _encoded(_name(title)).replace(":", "%3A").replace(",", "%2C")
        self._pipe.verbatim(f"::{level} title={title}::{_encoded(_block(lines))}")


def _encoded(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _name(text: str) -> str:
    return printable(text)[:_LONGEST_NAME]


def _block(lines: Iterable[str]) -> str:
    """If too long, it loses its middle: the fault comes first, and the commands last."""
    text, half = "\n".join(map(printable, lines)), _LONGEST_BLOCK // 2
    return text if len(text) <= _LONGEST_BLOCK else f"{text[:half]}\n...\n{text[-half:]}"


def _row(tag: str, *cells: object) -> str:
    texts = (html.escape(_name(str(cell))) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def _pre(lines: Iterable[str]) -> str:
    return f"<pre>{html.escape(_block(line for line in lines if line.strip()))}</pre>"


def _summary(outcome: Outcome, found: list[Cause]) -> Iterator[str]:
    """Others' text goes only into HTML blocks, in which Markdown means nothing."""
    yield f"### opval {verdict(outcome)}: {totals(outcome)}"
    notes = [shortfall(outcome), tolerated(outcome), reached(outcome), *outcome.notes]
    yield _pre([banner(outcome), *notes])
    for cause in found[:_SUMMARY_CAUSES]:
        title = html.escape(printable(cause_line(cause))[: 3 * _LONGEST_NAME])
        report = _pre([case_label(cause.smallest), *bug_report(cause.smallest, outcome)])
        yield f"<details><summary>{title}</summary>{report}</details>"
    if len(found) > _SUMMARY_CAUSES:
        yield f"And {len(found) - _SUMMARY_CAUSES} more causes."
    groups = sorted(outcome.groups, key=lambda group: group.status is not Status.FAILED)
    rows = [_row("td", g.name, *(g.counts[s] for s in Status)) for g in groups[:_SUMMARY_GROUPS]]
    title = f"{len(rows)} of " * (len(rows) < len(groups)) + str(len(groups))
    table = "".join([_row("th", "", *Status), *rows])
    yield f"<details><summary>Tests and batches ({title})</summary><table>{table}</table></details>"
