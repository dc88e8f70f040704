"""What a run makes of its results."""

import shlex
from dataclasses import dataclass

from opval.planning.selection import matches_any
from opval.results import Failure, Fault, Group, Result


@dataclass(frozen=True)
class Policy:
    fail_fast: bool = False
    fail_on_skip: tuple[str, ...] = ()
    known_failures: tuple[str, ...] = ()  # files, "builtin", or "" for none; by default builtin
    baseline: str = ""  # a file in which to list this run's failures

    @property
    def replay_flags(self) -> str:
        return "".join(f" --known-failures={shlex.quote(name)}" for name in self.known_failures)

    def forbid_skip(self, group: Group, skipped: Result) -> None:
        names = group.name, skipped.task.text, skipped.task.name, skipped.skip_reason
        if matches_any(self.fail_on_skip, *names):
            reason = f"skipped, which --fail-on-skip forbids: {skipped.skip_reason}"
            skipped.failures.append(Failure(Fault.ERROR, reason))
