"""From the flags of `opval explain` to the cases that it explains, and its output."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from opval.causes import causes
from opval.cli.session import Session
from opval.cli.signals import print_lines
from opval.errors import BadInput
from opval.explain.explainer import Explainer
from opval.explain.tester import Tester
from opval.known.lists import chosen_lists
from opval.known.matching import KnownFailures
from opval.planning.selection import Selection, matches_any
from opval.planning.settings import Settings
from opval.report.explanation import as_text, sections, verdict_line
from opval.report.explanation_files import ExplanationFiles
from opval.report.outputs import Outputs
from opval.report.text import banner, printable
from opval.results import Result, Status, Task
from opval.runner.executor import open_executor
from opval.runner.implementations import split_by_implementation
from opval.runner.outcome import Outcome
from opval.runner.policy import Policy
from opval.saved.read import SavedRun
from opval.workers.conditions import repeated

_PROGRESS_SECONDS = 1


class Explaining(ExitStack):
    """`of_selection` and `of_report` give the exit code."""

    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        libraries: Sequence[str],
        seconds: float,
        out: Path | None,
    ) -> None:
        super().__init__()
        self._settings, self._policy, self._libraries = settings, policy, libraries
        self._seconds, self._out = seconds, out
        self._shown = "", 0.0
        self._session = self.enter_context(Session(settings, policy, Outputs()))
        self._tester = Tester(self._session.executor)

    def of_selection(self, selection: Selection, after: tuple[str, ...]) -> int:
        """A benchdnn line, or a list in a flag, stands for several runs, which may fail alike."""
        groups = repeated(selection.groups(), self._session.conditions)
        split_by_implementation(
            groups, self._settings, lambda tasks: enumerate(self._tester.run_all(tasks))
        )
        tasks = [replace(task, after=after) for group in groups for task in group.tasks]
        return self._explain(tasks, [*selection.batch_files().values()], by_cause=True)

    def of_report(self, saved: SavedRun, matches: Sequence[str]) -> int:
        failed = [result for _, result in saved.results if result.failures]
        chosen = [r for r in failed if matches_any(matches or ["*"], r.task.text, r.task.name)]
        if matches and not chosen:
            raise BadInput(f"no failure in {saved.path} matches {' or '.join(matches)}")
        if not chosen:
            print_lines([f"{saved.path} has no failure to explain"])
            return 0
        return self._explain([each.rerun for each in _one_of_each(chosen)], [saved.path])

    def _explain(self, tasks: list[Task], sources: list[Path], by_cause: bool = False) -> int:
        settings, policy = self._settings, self._policy
        named = filter(None, [*settings.plugins, *policy.known_failures])
        files = self._out and ExplanationFiles(self._out, [*sources, *map(Path, named)])
        explainer = self._explainer()
        outcome = Outcome(settings, self._tester.info, [], policy)
        print_lines([banner(outcome)])
        results = []
        for task in tasks:
            self._progress(f"checking: {task.label}")
            results.append(result := self._tester.run(task))
            explainer.known.mark(result)
            outcome.add_replay(result)
            print_lines([verdict_line(result)])
        failed = [result for result in results if result.failures]
        for result in (failed := _one_of_each(failed) if by_cause else failed):
            found = explainer.explain(result)
            outcome.add_replay(found.smallest)
            print_lines(as_text(sections(found, outcome)))
            if files:
                print_lines(["", f"written: {files.write(found, outcome, len(failed) > 1)}"])
        return 1 if failed else 0 if any(r.has_checked_library for r in results) else 5

    def _explainer(self) -> Explainer:
        def opened(settings: Settings) -> Tester:
            return Tester(self.enter_context(open_executor(settings)))

        settings, free = self._settings, replace(self._settings, impl=(), skip_impl=())
        unfiltered = self._tester if free == settings else opened(free)
        others = [opened(replace(free, library=path)) for path in self._libraries]
        info, *_ = (tester.info for tester in (self._tester, *others))  # each must open
        known = KnownFailures(chosen_lists(self._policy.known_failures, info.name), info)
        return Explainer(
            settings, known, self._tester, unfiltered, others, self._seconds, self._progress
        )

    def _progress(self, text: str) -> None:
        """The first news of each step, and then some now and then."""
        step, now = text.partition(":")[0], time.monotonic()
        if step != self._shown[0] or now > self._shown[1] + _PROGRESS_SECONDS:
            self._shown = step, now
            with suppress(BrokenPipeError):
                print(printable(f"opval: {text}"), file=sys.stderr)


def _one_of_each(failed: Sequence[Result]) -> list[Result]:
    """The smallest case of each cause, with known failures last."""
    smallest = (cause.smallest for cause in causes(failed))
    return sorted(smallest, key=lambda result: result.status is Status.KNOWN)
