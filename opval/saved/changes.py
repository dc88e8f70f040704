"""What changed between two runs, case by case."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from opval.results import Failure, Fault, Result, Severity, Status
from opval.runner.policy import is_forbidden_skip
from opval.saved.read import SavedRun

_WORST_LAST = (Status.SKIPPED, Status.PASSED, Status.KNOWN, Status.FAILED)
# Another seed or thread count gives the same defect other numbers, but seldom by this factor.
_GROWTH = 4


class Change(StrEnum):
    NEWLY_FAILS = "newly failing"
    WORSE = "worse"
    NEWLY_SKIPPED = "newly skipped"
    MISSING = "missing"
    FIXED = "fixed"
    STILL_FAILS = "still failing"
    NEWLY_CHECKED = "newly checked"
    SAME = "unchanged"


@dataclass(frozen=True)
class Pair:
    """One case. None stands for a run that does not have it."""

    label: str
    old: Result | None
    new: Result | None

    @property
    def is_compared(self) -> bool:
        return _is_checked(self.old) and _is_checked(self.new)

    @property
    def change(self) -> Change:
        old, new = self.old, self.new
        if not new:
            return Change.MISSING
        if not _is_checked(new):
            if _is_checked(old):
                return Change.NEWLY_SKIPPED
            return (
                Change.NEWLY_FAILS if new.failures and not (old and old.failures) else Change.SAME
            )
        if not (old and _is_checked(old)):
            return Change.NEWLY_FAILS if new.status is Status.FAILED else Change.NEWLY_CHECKED
        if not new.failures:
            return Change.FIXED if old.failures else Change.SAME
        # Listed or not, a case that passed and now does not is a regression.
        if not old.failures or (old.status, new.status) == (Status.KNOWN, Status.FAILED):
            return Change.NEWLY_FAILS
        return Change.WORSE if self.worsening else Change.STILL_FAILS

    @property
    def worsening(self) -> str:
        """How a case that fails in both runs got worse; empty if it did not."""
        assert self.old and self.new
        return next(_worsenings(self.old.failures, self.new.failures), "")


def pairs(old: SavedRun, new: SavedRun) -> list[Pair]:
    split = {r.task.text for run in (old, new) for _, r in run.results if r.task.impl}
    before, after = _by_text(old, split), _by_text(new, split)
    return [Pair(label, before.get(label), after.get(label)) for label in before | after]


def _is_checked(result: Result | None) -> bool:
    return bool(result and result.status is not Status.SKIPPED and not is_forbidden_skip(result))


def _worsenings(olds: list[Failure], news: list[Failure]) -> Iterator[str]:
    was, now = _worst(olds), _worst(news)
    # A report without sizes calls inexact results wrong.
    if now.rank < was.rank and (was is not Severity.INEXACT or _has_sizes(news)):
        yield f"was {was}, now {now}"
    if any(old.fault in (Fault.CRASH, Fault.TIMEOUT, Fault.ERROR) for old in olds):
        return  # which may have hidden any other failure
    for new in news:
        alike = [old for old in olds if (old.fault, old.fill) == (new.fault, new.fill)]
        if alike:
            yield from _growth(alike, new)
        elif new.severity is Severity.BROKEN or all(old.fill is not new.fill for old in olds):
            yield f"now also {new.fault}" + f" on the {new.fill} fill" * bool(new.fill)


def _growth(olds: list[Failure], new: Failure) -> Iterator[str]:
    if all(old.reason.startswith("failed: ") and old.reason != new.reason for old in olds):
        yield f"now also {new.reason}"  # another test of one program
    if (count := max(map(_count, olds))) and _count(new) >= _GROWTH * count:
        yield f"{_count(new)} elements are wrong, and {count} were"
    if new.error and (sizes := [old.error for old in olds if old.error]):
        # Beyond 1 a value is garbage, whose size means nothing.
        before = max(sizes, key=lambda size: size.over_bound)
        if before.relative < 1 and new.error.over_bound >= _GROWTH * before.over_bound:
            yield f"it was off by only {before}"


def _worst(failures: list[Failure]) -> Severity:
    return min((failure.severity for failure in failures), key=lambda severity: severity.rank)


def _has_sizes(failures: list[Failure]) -> bool:
    return any(failure.error or failure.severity is Severity.BROKEN for failure in failures)


def _count(failure: Failure) -> int:
    """Of wrong elements, as reports of every format give it."""
    found = re.match(r"([0-9]{1,18}) of [0-9]+ elements", failure.reason)
    return int(found[1]) if found else 0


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
