"""What the runner asks of a worker, and what it hears back."""

from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from opval.results import EngineInfo, Fault, Fill, Result, Task


class Greeting(NamedTuple):
    info: EngineInfo
    can_fork: bool


class Fork(NamedTuple):
    """Comes with the new worker's descriptors. The answer is its process id."""

    modules: list[str]  # to import first, since earlier workers needed them


class Poll(NamedTuple):
    """The answer is a list with that worker's exit code, or an empty one while it runs."""

    pid: int


class Job(NamedTuple):
    position: int
    task: Task
    fills: tuple[Fill, ...] = tuple(Fill)
    twins: str = ""  # what it has in common with its twins, if the run has any


# Jobs and results travel as plain tuples, which are pickled ten times as fast.
_RESULT_FIELDS = attrgetter(*[field.name for field in fields(Result)][1:])


def pack_job(job: Job) -> tuple[Any, ...]:
    task = job.task
    return (
        task.text,
        task.driver,
        task.program,
        task.impl,
        task.assumption,
        job.fills,
        bool(job.twins),
    )


def unpack_job(packed: tuple[Any, ...]) -> tuple[Task, tuple[Fill, ...], bool]:
    text, driver, program, impl, assumption, fills, has_twins = packed
    return Task(text, driver, program=program, impl=impl, assumption=assumption), fills, has_twins


def pack_result(result: Result, modules: list[str]) -> tuple[Any, ...]:
    """Without the task, which the runner has; with the modules that it made the worker import."""
    return modules, *_RESULT_FIELDS(result)


def unpack_result(task: Task, packed: Any) -> tuple[Result, list[str]]:
    return Result(task, *packed[1:]), packed[0]


def ends_worker(result: Result) -> bool:
    """An error or a stray write may have damaged the library's state, or the heap."""
    return any(failure.fault is not Fault.MISMATCH for failure in result.failures)
