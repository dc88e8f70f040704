"""Running tasks for an explanation. No report sees their results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from opval.ops.common.case import Case
from opval.planning.selection import case_task
from opval.results import EngineInfo, Result, Task
from opval.runner.executor import Executor
from opval.workers.confirm import Confirm, Triage


@dataclass(frozen=True)
class Tester:
    executor: Executor

    @property
    def info(self) -> EngineInfo:
        return self.executor.start()

    def run_all(self, tasks: Sequence[Task], confirm: Confirm = Confirm.NONE) -> list[Result]:
        self.executor.start()
        finished = dict(self.executor.run(tasks, Triage(lambda failed: True, confirm)))
        return [finished[place] for place in range(len(tasks))]

    def run(self, task: Task) -> Result:
        return self.run_all([task])[0]

    def alone(self, task: Task) -> Result:
        self.executor.forget()
        return self.run(task)


def with_case(task: Task, case: Case) -> Task:
    """Another case, under the same conditions."""
    other = case_task("", case)
    return replace(task, text=other.text, memory=other.memory)
