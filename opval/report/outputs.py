"""The reports that a command was asked for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

lazy from opval.files import create
lazy from opval.report.console import ConsoleReport
lazy from opval.report.github import GitHubReport
lazy from opval.report.html import HtmlReport
lazy from opval.report.jsonl import JsonLinesReport
lazy from opval.report.junit import JUnitReport
lazy from opval.report.screen import Pipe, Terminal, is_github_actions
lazy from opval.runner.report import Report


@dataclass(frozen=True)
class Outputs:
    jsonl: Path | None = None
    junit: Path | None = None
    html: Path | None = None
    github: bool | None = None  # None: under GitHub Actions
    verbose: bool = False
    quiet: bool = False

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.jsonl, self.junit, self.html) if path]

    @contextmanager
    def open(self, on_closed_pipe: Callable[[], None]) -> Iterator[list[Report]]:
        """This empties the files, so that a killed run leaves no earlier verdict in them."""
        with ExitStack() as stack:

            def opened(path: Path) -> TextIO:
                return stack.enter_context(create(path))

            pipe = Pipe(on_closed_pipe)
            screen = Terminal() if sys.stdout.isatty() else pipe
            stack.callback(screen.hide_progress)
            reports: list[Report] = [ConsoleReport(screen, self.verbose, self.quiet)]
            if is_github_actions() if self.github is None else self.github:
                reports.insert(0, GitHubReport(pipe))  # the console's totals stay last
            if self.jsonl:
                reports.append(JsonLinesReport(opened(self.jsonl)))
            if self.junit:
                reports.append(JUnitReport(opened(self.junit)))
            if self.html:
                reports.append(HtmlReport(opened(self.html)))
            yield reports
