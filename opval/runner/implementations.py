"""`--impl=all`: a case becomes one task for each implementation that takes it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from opval.ops.common.implementations import ALL
from opval.planning.settings import Settings
from opval.results import LIST_IMPLEMENTATIONS, Group, Result, Task

_ASKS_FOR_ALL = re.compile(rf" impl=(\S*,)?{ALL}(,| |$)")


def split_by_implementation(
    groups: Sequence[Group],
    settings: Settings,
    run: Callable[[Sequence[Task]], Iterable[tuple[int, Result]]],
) -> None:
    """A case that cannot be listed stays whole, and its refusal or fault shows when it runs."""

    def wants_all(task: Task) -> bool:
        is_asked = ALL in settings.impl or bool(_ASKS_FOR_ALL.search(task.text))
        return is_asked and bool(task.driver) and not (task.impl or task.skip_reason)

    cases = list(dict.fromkeys(task for group in groups for task in group.tasks if wants_all(task)))
    if not cases:
        return
    listings = run([replace(task, impl=LIST_IMPLEMENTATIONS) for task in cases])
    offered = {cases[place]: result.offered for place, result in listings}
    for group in groups:
        group.tasks = [
            replace(task, impl=name)
            for task in group.tasks
            for name in offered.get(task) or [task.impl]
        ]
