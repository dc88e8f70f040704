"""What stands around a command's run: the engine, the reports, signals and the exit code."""

import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

from opval.cli.signals import on_signals, raise_on_signals
from opval.ops.common.case import parse_case
from opval.planning.settings import Settings
from opval.planning.shard import Share
from opval.report.outputs import Outputs
from opval.results import Condition, EngineInfo, Group
from opval.runner.executor import open_executor
from opval.runner.policy import Policy
lazy from opval.files import check_outputs
lazy from opval.known.baseline import Baseline
lazy from opval.known.lists import chosen_lists
lazy from opval.known.matching import KnownFailures
lazy from opval.report.baseline import BaselineReport
lazy from opval.report.dump import Dumps
lazy from opval.runner.outcome import Outcome
lazy from opval.runner.run import Run
lazy from opval.workers.conditions import isa_levels


class Session(ExitStack):
    """Within `with`: plan while the engine opens, `open` the run, drive it, then `finish`."""

    def __init__(self, settings: Settings, policy: Policy, outputs: Outputs) -> None:
        super().__init__()
        self._settings, self._policy, self._outputs = settings, policy, outputs
        self._signal = 0
        self._dumps: list[Dumps] = []
        if settings.dump:
            self._dumps.append(self.enter_context(closing(Dumps(Path(settings.dump)))))
            settings = replace(settings, dump=str(self._dumps[0].staging))
        self.executor = self.enter_context(open_executor(settings))

    @cached_property
    def info(self) -> EngineInfo:
        return self.executor.start()

    @cached_property
    def conditions(self) -> list[Condition]:
        """Only `--isa` makes this wait for the engine."""
        levels = isa_levels(self._settings, self.info) if self._settings.isas else [""]
        counts = self._settings.thread_counts
        return [Condition(*pair) for pair in product(levels, counts if len(counts) > 1 else [0])]

    def open(
        self,
        groups: list[Group],
        sources: Iterable[Path] = (),
        share: Share | None = None,
        products: Iterable[Path] = (),
    ) -> Run:
        """No report, nor any of the command's other `products`, may replace one of `sources`."""
        settings, policy, files = self._settings, self._policy, [*self._outputs.files, *products]
        named = map(Path, filter(None, [*settings.plugins, settings.library]))
        sources = [*sources, *named, *_files_of(groups)]
        check_outputs([*files, *map(Path, filter(None, [policy.baseline]))], sources)
        check_outputs(files, map(Path, filter(None, policy.known_failures)))
        lists = chosen_lists(policy.known_failures, settings.engine)  # while the engine opens
        if (info := self.info).name != settings.engine:
            lists = chosen_lists(policy.known_failures, info.name)
        known = KnownFailures(lists, info)
        self._baseline = (
            Baseline(Path(policy.baseline), info, settings.fills) if policy.baseline else None
        )
        reports = self.enter_context(self._outputs.open(lambda: self._stop(signal.SIGPIPE)))
        reports += [BaselineReport(self._baseline)] if self._baseline else []
        outcome = Outcome(settings, info, groups, policy, share)
        self._run = Run(outcome, self.executor, known, [*self._dumps, *reports])
        on_signals(self._stop)
        return self._run

    def finish(self) -> int:
        """Close everything, write the list of failures if one is wanted, and give the exit code."""
        self.close()
        outcome = self._run.outcome
        if self._baseline:
            self._baseline.save()
        return 128 + self._signal if self._signal else outcome.exit_code

    def _stop(self, number: int) -> None:
        self._signal = self._signal or number
        self._run.stop(signal.Signals(number).name)
        raise_on_signals()  # a second one does not wait


def _files_of(groups: Iterable[Group]) -> Iterator[Path]:
    """The programs that their tasks run, and the input and golden files that they read."""
    for task in (task for group in groups for task in group.tasks):
        if task.program:
            yield Path(task.program)
        elif not task.skip_reason and (" inputs=" in task.text or " golden=" in task.text):
            case = parse_case(task.text)
            yield from (Path(path) for _, path in (*case.inputs, *case.golden))
