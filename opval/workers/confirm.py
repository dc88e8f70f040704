"""Whether a failure is its case's own: it may need an earlier case, or come and go."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from opval.ops.common.case import parse_case
from opval.ops.common.implementations import pattern_for
from opval.results import Fault, Result, Task
from opval.workers.messages import Job

# So many failures of each kind are confirmed whatever it costs, and the rest while there is time.
_ALWAYS_CONFIRMED = 2
_FREE_SECONDS = 10
_SHARE_OF_RUN = 0.25
# The search for an earlier case may take this long, and as long again as the run has.
_SEARCH_SECONDS = 60
_REPEATS = 4
_MOST_EARLIER_CASES = 8

# Runs jobs in one fresh worker, and gives the last one's result; None if it did not get that far.
type RunFresh = Callable[[Sequence[Job]], Result | None]


class Confirm(Enum):
    NONE = auto()
    SOME = auto()  # all, unless there are so many alike that it would slow the run
    ALL = auto()


@dataclass(frozen=True)
class Triage:
    """What the run makes of a failure, and so what the workers do next."""

    is_new: Callable[[Result], bool]  # rather than known
    confirm: Confirm = Confirm.SOME
    resumes_all: bool = False

    def fails(self, result: Result | None) -> bool:
        return bool(result and result.failures and self.is_new(result))

    def resumes(self, crash: Result) -> bool:
        """After a crash or a hang on one fill, whether to run the others."""
        return self.resumes_all or not self.is_new(crash)


class Confirmer:
    def __init__(self) -> None:
        self._started, self._spent, self._searched = time.monotonic(), 0.0, 0.0
        self._confirmed: Counter[object] = Counter()

    def is_due(self, result: Result, earlier: Sequence[Job], triage: Triage) -> bool:
        """Whether to confirm it. If that is only too dear, the failure says so."""
        if triage.confirm is Confirm.NONE or result.task.program or not triage.fails(result):
            return False
        is_hang = any(failure.fault is Fault.TIMEOUT for failure in result.failures)
        is_common = self._confirmed[_kind(result)] >= _ALWAYS_CONFIRMED
        is_common &= triage.confirm is Confirm.SOME
        if not earlier:  # it has run alone, and a second run can only show that it comes and goes
            return not (is_hang or is_common)
        allowed = _FREE_SECONDS + _SHARE_OF_RUN * (time.monotonic() - self._started)
        if is_common and (is_hang or self._spent > allowed):
            _remark(result, "not run again alone, as others like it were their cases' own")
            return False
        return True

    def confirm(
        self, result: Result, history: Sequence[Job], run: RunFresh, triage: Triage
    ) -> Result:
        """`history` is all that its worker ran, ending with its own job."""
        *earlier, job = history
        started = time.monotonic()
        alone = run([job])
        self._spent += time.monotonic() - started
        if not alone:
            return result
        if triage.fails(alone):
            self._confirmed[_kind(result)] += 1
            return alone
        started = time.monotonic()
        left = _SEARCH_SECONDS + (started - self._started - self._searched) - self._searched
        _Search(job, run, triage, started + left).explain(result, earlier)
        self._searched += time.monotonic() - started
        return result


def _kind(result: Result) -> object:
    return result.task.driver, result.implementation, result.failure and result.failure.fault


def _remark(result: Result, text: str, after: tuple[str, ...] = (), varies: bool = False) -> None:
    for failure in result.failures:
        if not failure.known:
            failure.details = (text, *failure.details)
            failure.after = after
            failure.is_intermittent = varies


def note_intermittent(result: Result) -> None:
    _remark(result, "it comes and goes: the same steps also passed", varies=True)


def _blame(result: Result, earlier: tuple[str, ...]) -> None:
    _remark(result, f"it passes alone, and fails after: {'; '.join(earlier)}", after=earlier)


def _text(task: Task) -> str:
    if not task.impl:
        return task.text
    return str(replace(parse_case(task.text), impl=(pattern_for(task.impl),)))


def run_after(job: Job, run: RunFresh) -> Result | None:
    """A task that is known to need earlier ones."""
    earlier = (Task(text, text.split()[0] if " " in text else "") for text in job.task.after)
    result = run([*(Job(-1, task) for task in earlier), job])
    if result:
        _blame(result, job.task.after)
    return result


class _GaveUp(Exception):
    pass


@dataclass
class _Search:
    """For what a failure needs, once its case has passed alone."""

    job: Job
    run: RunFresh
    triage: Triage
    deadline: float

    def explain(self, result: Result, earlier: list[Job]) -> None:
        try:
            needed = self._earlier_cases(earlier)
        except _GaveUp:
            count = f"{len(earlier)} earlier cases, of which none could be singled out"
            _remark(result, f"it passes alone, and failed after {count}", varies=True)
            return
        if needed:
            _blame(result, tuple(_text(job.task) for job in needed))
        else:
            note_intermittent(result)

    def _earlier_cases(self, earlier: list[Job]) -> list[Job]:
        """Those after which it always fails. None at all if it comes and goes."""
        if not earlier or self._ever_fails_alone() or not self._fails(earlier):
            return []
        needed = self._needed([], earlier, [])
        is_steady = all(self._fails(needed) for _ in range(_REPEATS))
        return needed if is_steady and not self._ever_fails_alone() else []

    def _ever_fails_alone(self) -> bool:
        return any(self._fails([]) for _ in range(_REPEATS))

    def _needed(self, before: list[Job], suspects: list[Job], after: list[Job]) -> list[Job]:
        """Bisect. It fails after all three lists together."""
        if len(suspects) == 1:
            return suspects
        first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        for half in (second, first):
            if self._fails(before + half + after):
                return self._needed(before, half, after)
        first = self._needed(before, first, second + after)
        if len(before + first) >= _MOST_EARLIER_CASES:
            raise _GaveUp
        return first + self._needed(before + first, second, after)

    def _fails(self, earlier: list[Job]) -> bool:
        if time.monotonic() > self.deadline:
            raise _GaveUp
        return self.triage.fails(self.run([*earlier, self.job]))
