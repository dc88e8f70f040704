"""The tasks for a oneDNN log."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from opval.batch.verbose.calls import logged_cases
from opval.batch.verbose.log import Log
from opval.errors import BadInput
from opval.planning.resources import memory_needed
from opval.results import Task


def log_tasks(lines: Iterable[str]) -> list[Task]:
    """One for each distinct call, named for how often it was made."""
    counts = Counter[Task]()
    for text, calls, implementation, case, reason in logged_cases(Log(lines)):
        if case:
            task = Task(str(case), case.driver, memory=memory_needed(case), logged=implementation)
        else:
            task = Task(text, skip_reason=reason)
        counts[task] += calls
    if not counts:
        raise BadInput("it has no line for a call, as ONEDNN_VERBOSE=1 prints them")
    return [replace(task, name=f"{n} call{'s' * (n > 1)}") for task, n in counts.items()]
