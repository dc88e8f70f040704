"""Reading the verdict of a real benchdnn."""

import re
from collections import deque
from dataclasses import dataclass, field

from opval.results import Failure, Fault

_LINES_KEPT = 30
_VERDICT = re.compile(r"\d+:([A-Z_]+) .*?__REPRO: (.*)")
_SUMMARY = re.compile(r"tests:(\d+) passed:(\d+) .*\bfailed:(\d+)")
_REFUSAL = re.compile(
    "Error: ((the library was built without|can't parse the driver|unknown option|Parsed value).*)"
)
_FAULTS = {
    "FAILED": Fault.MISMATCH,
    **dict.fromkeys(
        ("UNTESTED_FAILED", "UNIMPLEMENTED", "INVALID_ARGUMENTS", "DEFERRED"), Fault.ERROR
    ),
}


@dataclass
class BenchdnnLog:
    tests: int | None = None  # None: it never got to its summary
    passed: int = 0
    failed: int = 0
    refusal: str = ""  # what it said of a command that this build cannot take
    faults: dict[str, Fault] = field(default_factory=dict)  # by the line that repeats the case
    kept: list[str] = field(default_factory=list)
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))

    def take(self, line: str) -> None:
        self.recent.append(line)
        if summary := _SUMMARY.match(line):
            self.tests, self.passed, self.failed = map(int, summary.groups())
        elif refusal := _REFUSAL.match(line):
            self.refusal = refusal[1]
        elif verdict := _VERDICT.match(line):
            if fault := _FAULTS.get(verdict[1]):
                self.kept += self.recent if len(self.kept) < 5 * _LINES_KEPT else []
                self.faults[verdict[2].strip()] = fault
            self.recent.clear()

    @property
    def failures(self) -> list[Failure]:
        """One for each case, so that a list of known failures can name it."""
        failures = [Failure(fault, f"failed: {line}") for line, fault in self.faults.items()]
        if self.failed and not failures:  # the self driver prints no such lines
            return [Failure(Fault.MISMATCH, f"failed: {self.failed} of {self.tests} tests")]
        return failures
