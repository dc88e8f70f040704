"""What a run makes of its results."""

import shlex
from dataclasses import dataclass

from opval.planning.selection import matches_any
from opval.results import Failure, Fault, Group, Result, Severity, Status

_FORBIDDEN = "skipped, which --fail-on-skip forbids"


def is_forbidden_skip(result: Result) -> bool:
    return any(failure.reason.startswith(_FORBIDDEN) for failure in result.failures)


@dataclass(frozen=True)
class Policy:
    fail_fast: bool = False
    fail_on_skip: tuple[str, ...] = ()
    known_failures: tuple[str, ...] = ()  # files, "builtin", or "" for none; by default builtin
    baseline: str = ""  # a file in which to list this run's failures
    fail_on: tuple[Severity, ...] = ()  # by default, all

    def fails_run(self, result: Result) -> bool:
        is_chosen = not self.fail_on or result.severity in self.fail_on
        return result.status is Status.FAILED and (is_chosen or is_forbidden_skip(result))

    @property
    def replay_flags(self) -> str:
        return "".join(f" --known-failures={shlex.quote(name)}" for name in self.known_failures)

    def forbid_skip(self, group: Group, skipped: Result) -> None:
        names = group.name, skipped.task.text, skipped.task.name, skipped.skip_reason
        if matches_any(self.fail_on_skip, *names):
            reason = f"{_FORBIDDEN}: {skipped.skip_reason}"
            skipped.failures.append(Failure(Fault.ERROR, reason))
