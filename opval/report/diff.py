"""What changed between two runs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from opval.report.text import reason
from opval.results import Result, Status
from opval.saved.read import SavedRun

_LISTED = 20
_WORST_LAST = (Status.SKIPPED, Status.PASSED, Status.KNOWN, Status.FAILED)


class Change(StrEnum):
    NEWLY_FAILS = "newly failing"
    NEWLY_SKIPPED = "newly skipped"
    MISSING = "missing"
    FIXED = "fixed"
    STILL_FAILS = "still failing"
    NEWLY_CHECKED = "newly checked"
    SAME = "unchanged"


_REGRESSIONS = (Change.NEWLY_FAILS, Change.NEWLY_SKIPPED, Change.MISSING)


def change(old: Status | None, new: Status | None) -> Change:
    """None stands for a case that the run does not have."""
    was_checked = old not in (None, Status.SKIPPED)
    if new is None:
        return Change.MISSING
    if new is Status.SKIPPED:
        return Change.NEWLY_SKIPPED if was_checked else Change.SAME
    if new is Status.FAILED:
        return Change.STILL_FAILS if old is new else Change.NEWLY_FAILS
    if not was_checked:
        return Change.NEWLY_CHECKED
    if new is Status.KNOWN:  # listed or not, a case that passed and now does not is a regression
        return Change.NEWLY_FAILS if old is Status.PASSED else Change.STILL_FAILS
    return Change.SAME if old is new else Change.FIXED


def _by_text(run: SavedRun, split: set[str]) -> dict[str, Result]:
    """A case that ran in several groups counts by its worst result.

    One that either run `split` by implementation goes by that too, where it has one.
    """
    results: dict[str, Result] = {}
    for _, result in run.results:
        task = result.task
        if task.text in split:
            if result.status is Status.SKIPPED and not task.impl:
                continue
            task = replace(task, impl=task.impl or result.implementation)
        other = results.setdefault(text := task.condition.label(task.label), result)
        if _WORST_LAST.index(result.status) > _WORST_LAST.index(other.status):
            results[text] = result
    return results


class Diff:
    def __init__(self, old: SavedRun, new: SavedRun) -> None:
        self._runs = {"old": old, "new": new}
        split = {r.task.text for run in (old, new) for _, r in run.results if r.task.impl}
        before, after = _by_text(old, split), _by_text(new, split)
        self._changes: defaultdict[Change, list[str]] = defaultdict(list)
        self._compared = 0
        for text in before | after:
            was, now = before.get(text), after.get(text)
            kind = change(was.status if was else None, now.status if now else None)
            shown = was if kind is Change.FIXED else now
            why = reason(shown) if shown else ""
            why = f"was {why}" if kind is Change.FIXED else why
            self._changes[kind].append(f"{text}: {why}" if why else text)
            self._compared += bool(was and now and Status.SKIPPED not in (was.status, now.status))

    @property
    def exit_code(self) -> int:
        if any(self._changes[kind] for kind in _REGRESSIONS):
            return 1
        return 0 if self._compared else 5

    def lines(self, verbose: bool) -> Iterator[str]:
        for label, run in self._runs.items():
            header = run.header
            mode = f"seed {header.seed}" + ", strict" * header.strict
            yield f"{label}: {run.path}, engine {header.engine}: {header.info}, {mode}"
            if run.unfinished:
                yield f"     unfinished: {run.unfinished}"
        for kind in (*_REGRESSIONS, Change.FIXED):
            if lines := self._changes[kind]:
                yield from ("", f"{kind}:")
                yield from (f"  {line}" for line in (lines if verbose else lines[:_LISTED]))
                if not verbose and len(lines) > _LISTED:
                    yield f"  and {len(lines) - _LISTED} more; -v shows all"
        yield ""
        yield ", ".join(f"{len(self._changes[kind])} {kind}" for kind in Change)
        if self.exit_code == 5:
            yield "nothing was compared: no case was checked in both runs"
