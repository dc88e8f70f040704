"""Annotations and a step summary for GitHub Actions."""

import html
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from opval.report.screen import Pipe
from opval.report.text import banner, bug_report, printable, shortfall, totals, verdict
from opval.results import Result, Status
from opval.runner.outcome import Outcome
from opval.runner.report import Report

# GitHub shows ten errors of a step, and drops a summary above 1 MiB.
_ANNOTATIONS = 10
_SUMMARY_FAILURES = 20
_SUMMARY_GROUPS = 200
_LONGEST_BLOCK = 4000
_LONGEST_NAME = 200


class GitHubReport(Report):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe

    def end(self, outcome: Outcome) -> None:
        failed = outcome.failed
        if why := shortfall(outcome):
            self._annotate("opval", [why, banner(outcome)])
        for result in failed[: _ANNOTATIONS - bool(why)]:
            self._annotate(result.task.label, bug_report(result, outcome))
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                with Path(path).open("a", encoding="utf-8") as file:
                    file.writelines(f"{block}\n\n" for block in _summary(outcome, failed))
            except OSError as error:  # in a container, say; nobody asked for this file
                print(f"opval: no step summary: {error}", file=sys.stderr)

    def _annotate(self, title: str, lines: Iterable[str]) -> None:
        title = _encoded(_name(title)).replace(":", "%3A").replace(",", "%2C")
        self._pipe.verbatim(f"::error title={title}::{_encoded(_block(lines))}")


def _encoded(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _name(text: str) -> str:
    return printable(text)[:_LONGEST_NAME]


def _block(lines: Iterable[str]) -> str:
    """If too long, it loses its middle: the fault comes first, and the replay command last."""
    text, half = "\n".join(map(printable, lines)), _LONGEST_BLOCK // 2
    return text if len(text) <= _LONGEST_BLOCK else f"{text[:half]}\n...\n{text[-half:]}"


def _row(tag: str, *cells: object) -> str:
    texts = (html.escape(_name(str(cell))) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def _summary(outcome: Outcome, failed: list[Result]) -> Iterator[str]:
    """Others' text goes only into HTML blocks, in which Markdown means nothing."""
    yield f"### opval {verdict(outcome)}: {totals(outcome)}"
    yield f"<pre>{html.escape(_block(filter(None, [banner(outcome), shortfall(outcome)])))}</pre>"
    for result in failed[:_SUMMARY_FAILURES]:
        yield f"<pre>{html.escape(_block([result.task.text, *bug_report(result, outcome)]))}</pre>"
    if len(failed) > _SUMMARY_FAILURES:
        yield f"And {len(failed) - _SUMMARY_FAILURES} more failures."
    groups = sorted(outcome.groups, key=lambda group: group.status is not Status.FAILED)
    rows = [_row("td", g.name, *(g.counts[s] for s in Status)) for g in groups[:_SUMMARY_GROUPS]]
    title = f"{len(rows)} of {len(groups)}" if len(rows) < len(groups) else len(rows)
    table = "".join([_row("th", "", *Status), *rows])
    yield f"<details><summary>Tests and batches ({title})</summary><table>{table}</table></details>"
