"""The steps of an explanation, in order."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from opval.explain.arithmetic import Fits, fitting_arithmetic
from opval.explain.opinions import Opinion, opinions
from opval.explain.parameters import Needed, needed, not_needed
from opval.explain.tester import Tester, with_case
from opval.explore.shrink import shrink, smallest_that_replays
from opval.known.matching import KnownFailures
from opval.ops.common.case import Case, parse_case
from opval.planning.settings import Settings
from opval.results import Result, Status


@dataclass
class Explanation:
    original: Result
    smallest: Result
    is_cut_short: bool = False  # whether time ran out before shrinking did
    needed: list[Needed] = field(default_factory=list)
    not_needed: list[str] = field(default_factory=list)
    opinions: list[Opinion] = field(default_factory=list)
    arithmetic: Fits | None = None


@dataclass
class Explainer:
    settings: Settings
    known: KnownFailures
    tester: Tester
    unfiltered: Tester  # the same library, without --impl and --skip-impl
    libraries: Sequence[Tester]
    seconds: float  # for shrinking
    progress: Callable[[str], None]

    def explain(self, failed: Result) -> Explanation:
        """`failed` has its known failures marked, as have the results that this gives."""
        found = Explanation(failed, failed)
        if not failed.task.driver:
            return found
        steps = self._shrink(found)
        threads = self.settings.threads
        for opinion in opinions(found.smallest, threads, self.unfiltered, self.libraries):
            self.progress(f"second opinions: {opinion.source} {opinion.name}")
            found.opinions.append(opinion)
        self.progress("trying other arithmetic")
        found.arithmetic = fitting_arithmetic(steps, self.tester)
        self.known.mark(found.smallest)
        return found

    def _shrink(self, found: Explanation) -> list[Result]:
        """A known failure is followed past its entry. A new one never shrinks into a known one."""
        failed, deadline = found.original, time.monotonic() + self.seconds
        is_new = failed.status is Status.FAILED
        if parse_case(failed.task.text).has_files:  # which fit no other case
            return [failed]

        def check(case: Case, is_alone: bool = False) -> Result:
            run = self.tester.alone if is_alone else self.tester.run
            result = run(with_case(failed.task, case))
            if is_new:
                self.known.mark(result)
            return result

        def attempt(case: Case) -> Result | None:
            found.is_cut_short |= time.monotonic() > deadline
            return None if found.is_cut_short else check(case)

        unmarked = [replace(failure, known="", why="") for failure in failed.failures]
        steps = []
        for step in shrink(failed if is_new else replace(failed, failures=unmarked), attempt):
            self.progress(f"shrinking: {step.task.text}")
            steps.append(step)
        found.smallest = smallest_that_replays(steps, lambda case: check(case, True), runs=1)
        found.needed = list(needed(found.smallest, check))
        found.not_needed = not_needed(failed, found.smallest)
        return steps
