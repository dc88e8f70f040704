"""What a report is to a run."""

from opval.results import Group, Result
from opval.runner.outcome import Outcome


class Report:
    """A consumer of results. They come group by group, in the same order for any `--jobs`."""

    def start(self, outcome: Outcome) -> None: ...

    def start_group(self, group: Group) -> None: ...

    def add(self, group: Group, result: Result) -> None: ...

    def end_group(self, group: Group) -> None: ...

    def end(self, outcome: Outcome) -> None: ...
