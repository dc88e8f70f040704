"""A run's state, which is complete when reports are told that it has ended."""

from collections import Counter
from dataclasses import dataclass, field, replace

from opval.planning.settings import Settings
from opval.planning.shard import Share
from opval.results import Condition, EngineInfo, Group, Result, Status
from opval.runner.policy import Policy
from opval.version import __version__


@dataclass
class Outcome:
    settings: Settings
    info: EngineInfo
    groups: list[Group]
    policy: Policy = field(default_factory=Policy)
    share: Share | None = None  # set if `groups` are one shard of a selection
    failing: list[Result] = field(default_factory=list)  # known failures too; without grids
    no_longer_failing: dict[str, int] = field(default_factory=dict)
    stopped: str = ""  # why it ended early
    opval_version: str = __version__  # in a merge, that of the shards
    # When exploring: how many cases it is likely to draw, and its words for banner and summary.
    expected: int = 0
    mode: str = ""
    notes: list[str] = field(default_factory=list)
    has_checked_library: bool = False
    # Of the cases from a log that ran: how many, by the logged implementation and this run's.
    logged: Counter[tuple[str, str]] = field(default_factory=Counter)
    widened: int = 0  # how many passed cases the engine ran in a wider type than theirs
    float_modes: list[str] = field(default_factory=list)  # that the library has chosen

    @property
    def planned(self) -> int:
        return sum(len(group.tasks) for group in self.groups)

    @property
    def counts(self) -> Counter[Status]:
        return sum((group.counts for group in self.groups), Counter[Status]())

    @property
    def failed(self) -> list[Result]:
        """The new failures, without those for which a smaller case stands."""
        return [r for r in self.failing if r.status is Status.FAILED and not r.same_as]

    @property
    def covered(self) -> list[Condition]:
        """The conditions from lists under which something was checked."""
        checked = (group for group in self.groups if group.status is not Status.SKIPPED)
        return list(dict.fromkeys(filter(str, (group.tasks[0].condition for group in checked))))

    @property
    def is_empty_shard(self) -> bool:
        """Whether every case fell to other shards, which then answer for the selection."""
        return bool(self.share and self.share.total and not self.planned)

    @property
    def exit_code(self) -> int:
        if any(map(self.policy.fails_run, self.failing)):
            return 1
        return 0 if self.has_checked_library or self.is_empty_shard else 5

    def add_replay(self, result: Result) -> None:
        if failure := result.failure:
            command = self.settings.replay_command(self.info, result.task, failure.after)
            result.replay = command + self.policy.replay_flags

    def count(self, group: Group, result: Result) -> None:
        group.counts[result.status] += 1
        if result.status is Status.PASSED and result.implementation.startswith("widened to "):
            self.widened += 1
        if result.task.logged and not result.skip_reason:
            self.logged[result.task.logged, result.implementation] += 1
        self.has_checked_library = self.has_checked_library or result.has_checked_library
        if result.float_mode and result.float_mode not in self.float_modes:
            self.float_modes.append(result.float_mode)
            self.notes.append(
                f"the library changed the floating-point mode to {result.float_mode}; "
                "it ran in that mode, and was judged in the default one"
            )
        if (note := result.tolerance_note) and note not in self.notes:
            self.notes.append(note)
        if result.failures:
            failures = [failure.without_grid() for failure in result.failures]
            self.failing.append(replace(result, failures=failures))
        elif result.skip_reason:
            group.skip_reasons[result.skip_reason] += 1
