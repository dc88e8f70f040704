"""From the flags of `opval` itself to what it is asked to check."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
from click.core import ParameterSource

from opval.cli.flags import gather
from opval.errors import BadInput
from opval.planning.selection import Selection
from opval.planning.settings import Settings
from opval.planning.shard import Shard, Share, claim_shard, split
from opval.registry import load_plugins
from opval.results import Condition, Group
from opval.runner.policy import Policy
lazy from opval.report.listing import list_selection
lazy from opval.saved.read import SavedRun, read_run
lazy from opval.saved.rerun import failed_groups, inherit
lazy from opval.workers.conditions import repeated

# As an alias it stays lazy: a dataclass evaluates its annotations.
type _Earlier = SavedRun | None


@dataclass(frozen=True)
class Request:
    settings: Settings
    policy: Policy
    selection: Selection
    shard: Shard | None
    earlier: _Earlier  # whose failures to run again

    def plan(
        self, conditions: Sequence[Condition] = (Condition(),)
    ) -> tuple[list[Group], Share | None]:
        groups = repeated(self.selection.groups(), conditions)
        if self.earlier:
            failed = failed_groups(self.earlier, self.selection.matches)
            has_conditions = any(str(group.tasks[0].condition) for group in failed)
            groups[:0] = failed if has_conditions else repeated(failed, conditions)
        return split(groups, self.shard) if self.shard else (groups, None)

    @property
    def sources(self) -> list[Path]:
        earlier = [self.earlier.path] if self.earlier else []
        return [*self.selection.batch_files().values(), *earlier]

    def listing(self, verbose: bool) -> Iterator[str]:
        load_plugins(self.settings.plugins)
        if not (self.shard or self.earlier):
            yield from list_selection(self.selection, verbose)
            return
        for group in self.plan()[0]:
            yield group.name
            if verbose:
                yield from (f"  {task.text}" for task in group.tasks if task.text != group.name)


def read_request(context: click.Context) -> Request:
    flags, earlier = dict(context.params), None
    if flags["rerun_failed"]:
        earlier = read_run(flags["rerun_failed"])
        typed = ParameterSource.COMMANDLINE
        inherit(earlier, flags, [n for n in flags if context.get_parameter_source(n) is typed])
    flags["batches"] = [*(flags["batches"] or []), *(flags["benchdnn"] or [])]
    selection = gather(Selection, flags)
    if not flags["engine"] and not flags["list_only"]:
        refuse_what_means_onednn(selection)
        if flags["benchdnn"]:
            note = "no --engine is named, so this checks NumPy; --engine=onednn checks oneDNN"
            print(f"opval: {note}", file=sys.stderr)
    flags["engine"] = (flags["engine"] or "cpu").lower()
    if earlier and selection.tests is None:
        selection = replace(selection, tests=[])
    shard = claim_shard(flags["shard"])
    return Request(gather(Settings, flags), gather(Policy, flags), selection, shard, earlier)


def refuse_what_means_onednn(selection: Selection) -> None:
    """Whoever comes from onednn-test or benchdnn would take NumPy's verdict for oneDNN's."""
    if selection.gtests or selection.is_meant_for_onednn:
        what = "--gtests" if selection.gtests else "a benchdnn file or line, or a oneDNN log,"
        raise BadInput(
            f"{what} needs an engine to be named: --engine=onednn checks oneDNN, "
            "and --engine=cpu checks NumPy"
        )
