"""Where the console report's lines go: a pipe, or a terminal with colour and a progress bar."""

import os
import re
import sys
from collections.abc import Callable

lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress
lazy from rich.text import Text

from opval.report.text import printable

_COLOURS = {"[  OK  ]": "green", "[ FAIL ]": "bold red", "[ SKIP ]": "yellow", "[KNOWN ]": "cyan"}

# What GitHub's runner takes for a command in a job's output.
_WORKFLOW_COMMAND = re.compile(r"^\s*::|##\[")


def is_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _spell_last(found: re.Match[str]) -> str:
    return f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}"


class Pipe:
    def __init__(self, on_closed: Callable[[], None]) -> None:
        self._on_closed = on_closed
        self._is_watched = is_github_actions()

    def line(self, text: str = "") -> None:
        text = printable(text)
        self.verbatim(_WORKFLOW_COMMAND.sub(_spell_last, text) if self._is_watched else text)

    def verbatim(self, text: str) -> None:
        try:
            print(text, flush=True)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                raise OSError(error.errno, error.strerror, "standard output") from None
            self._on_closed()  # the other reports must still be finished

    def show_progress(self, total: int) -> None: ...

    def advance(self, new_total: int) -> None: ...

    def hide_progress(self) -> None: ...


class Terminal:
    def __init__(self) -> None:
        self._console = Console(highlight=False, soft_wrap=True)
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        self._progress = Progress(*columns, console=self._console, transient=True)

    def line(self, text: str = "") -> None:
        styled = Text(printable(text))
        start = len(text) - len(text.lstrip())
        if colour := _COLOURS.get(text[start : start + 8]):
            styled.stylize(colour, start, start + 8)
        self._console.print(styled)

    def show_progress(self, total: int) -> None:
        self._bar = self._progress.add_task("cases", total=total)
        self._progress.start()

    def advance(self, new_total: int) -> None:
        self._progress.update(self._bar, advance=1, total=new_total or None)

    def hide_progress(self) -> None:
        self._progress.stop()
