"""onednn-test's output, with the reasons that it leaves out."""

from collections import Counter

from opval.causes import Signature, causes, signature
from opval.report.screen import Pipe, Terminal
from opval.report.text import (
    banner,
    bug_report,
    cause_line,
    counted,
    reached,
    shortfall,
    tolerated,
    totals,
)
from opval.results import Group, Result, Status
from opval.runner.outcome import Outcome
from opval.runner.report import Report

_TAGS = {
    Status.PASSED: "[  OK  ]",
    Status.FAILED: "[ FAIL ]",
    Status.SKIPPED: "[ SKIP ]",
    Status.KNOWN: "[KNOWN ]",
}
# Unless verbose: how many failures of a group get a full report, and how long a summary list is.
_FULL_REPORTS = 5
_LISTED = 24


class ConsoleReport(Report):
    def __init__(self, screen: Pipe | Terminal, verbose: bool, quiet: bool) -> None:
        self._screen, self._line = screen, screen.line
        self._verbose, self._quiet = verbose, quiet and not verbose
        self._reported: set[Signature] = set()

    def start(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._line(banner(outcome))
        if not self._quiet:
            self._line()
        self._screen.show_progress(outcome.expected or outcome.planned)

    def start_group(self, group: Group) -> None:
        self._failures = 0
        if not self._quiet and not (group.needs_device and self._outcome.info.host_memory):
            self._line(f"[ RUN  ] {group.name}")

    def add(self, group: Group, result: Result) -> None:
        self._screen.advance(self._outcome.expected)
        status, task = result.status, result.task
        if not (self._verbose or self._is_news(group, result)):
            return
        notes = filter(None, [task.name, result.skip_reason if not result.failures else ""])
        self._line(f"  {_TAGS[status]} {task.label}" + "".join(f" ({note})" for note in notes))
        if result.failures:
            for line in bug_report(result, self._outcome):
                self._line(f"    {line}")

    def _is_news(self, group: Group, result: Result) -> bool:
        """Whether it gets a full report: as the first of its kind, or for being asked for alone."""
        if result.failures and len(group.tasks) == 1 and not self._outcome.expected:
            return result.status is Status.FAILED or group.name.startswith(result.task.text)
        if result.status is not Status.FAILED or result.same_as or self._failures == _FULL_REPORTS:
            return False
        # When exploring, each failure that no smaller case stands for is a finding.
        if (kind := signature(result)) in self._reported and not self._outcome.expected:
            return False
        self._reported.add(kind)
        self._failures += 1
        return True

    def end_group(self, group: Group) -> None:
        status, counts, notes = group.status, group.counts, []
        if status is Status.FAILED and len(group.tasks) > 1:
            notes.append(f"{counts[status]} of {counted(len(group.tasks), 'case')}")
        if counts[Status.KNOWN]:
            notes.append(counted(counts[Status.KNOWN], "known failure"))
        if not group.finished:
            notes.append(f"stopped after {counts.total()}")
        elif status is Status.SKIPPED:
            notes += [why for why, _ in group.skip_reasons.most_common(1)] or ["no cases"]
        tag = _TAGS[status] if group.finished or status is Status.FAILED else "[ STOP ]"
        if status is Status.FAILED or not self._quiet:
            self._line(f"{tag} {group.name}" + (f" ({', '.join(notes)})" if notes else ""))

    def end(self, outcome: Outcome) -> None:
        self._screen.hide_progress()
        self._line()
        self._line(f"cases: {totals(outcome)}")
        if widened := outcome.widened:
            own = outcome.counts[Status.PASSED] - widened
            self._line(
                f"of those that passed, {own} ran in their own types; {widened} were widened, "
                "and say nothing of the kernels for theirs"
            )
        reasons = sum((group.skip_reasons for group in outcome.groups), Counter[str]())
        self._list("skip reasons", [f"{n:6} {why}" for why, n in reasons.most_common()])
        self._list("known failures", _known(outcome))
        self._list(
            "listed as known failures, but no longer failing",
            [f"{n:6} {name}" for name, n in outcome.no_longer_failing.items()],
        )
        self._list(
            "failures, by likely cause", [f"  {cause_line(c)}" for c in causes(outcome.failed)]
        )
        if outcome.covered:
            self._line(f"covered: {', '.join(map(str, outcome.covered))}")
        strays = [(pair, n) for pair, n in outcome.logged.most_common() if pair[0] != pair[1]]
        self._list(
            "logged with another implementation",
            [f"{n:6} {a}, here {b or 'none'}" for (a, b), n in strays],
        )
        for note in filter(None, [reached(outcome), *outcome.notes, tolerated(outcome)]):
            self._line(note)
        if why := shortfall(outcome):
            self._line(why)
        elif outcome.is_empty_shard:
            self._line("this shard is empty: every case fell to another")
        groups = Counter(
            g.status for g in outcome.groups if g.finished or g.status is Status.FAILED
        )
        self._line()
        self._line("=" * 40)
        for status in (Status.PASSED, Status.FAILED, Status.SKIPPED):
            self._line(f"{status + ':':8} {groups[status]}")
        self._line("=" * 40)

    def _list(self, title: str, lines: list[str]) -> None:
        shown = lines if self._verbose else lines[:_LISTED]
        for line in [f"{title}:", *shown] if lines else []:
            self._line(line)
        if len(shown) < len(lines):
            self._line(f"  and {len(lines) - len(shown)} more; -v shows all")


def _known(outcome: Outcome) -> list[str]:
    """Each entry that matched, with how many cases, and its `why` in one line."""
    counts = Counter(
        name for r in outcome.failing for name in {f.known for f in r.failures} if name
    )
    whys = {f.known: " ".join(f.why.split()) for r in outcome.failing for f in r.failures}
    return [
        f"{count:6} {name}" + (f": {whys[name]}" if whys[name] else "")
        for name, count in sorted(counts.items())
    ]
