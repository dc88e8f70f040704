"""`--rerun-failed`: a saved run's failures, and the conditions in which they came about."""

import os
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from opval.errors import BadInput
from opval.planning.selection import matches_any
from opval.planning.settings import GivenSeconds, Settings
from opval.registry import OpTest, op_tests
from opval.results import Fault, Group, Status
from opval.saved.read import SavedRun

# These suit one machine, or name what a run writes.
_NOT_INHERITED = {"jobs", "memory", "dump", "fail_fast", "baseline"}
_OF_THE_ENGINE = {"library", "device", "known_failures"}


def inherit(run: SavedRun, flags: dict[str, Any], given: Collection[str]) -> None:
    """Set each flag that was not `given`, and the library's variables, as the run had them."""
    header = run.header
    saved = {
        field.name: getattr(part, field.name)
        for part in (header.settings, header.policy)
        for field in fields(part)
    }
    if header.takes_library:
        saved["library"] = header.library
    faults = {f.fault for _, result in run.results if result.task.program for f in result.failures}
    if saved["timeout"] != Settings.timeout or Fault.TIMEOUT in faults:
        saved["timeout"] = GivenSeconds(saved["timeout"])  # or a program that hung would again
    has_conditions = any(str(result.task.condition) for _, result in run.results)
    if has_conditions and {"isas", "thread_counts"} & {*given}:
        raise BadInput(f"each failure in {run.path} runs again with its own --isa and --threads")
    left_out = {*given, *_NOT_INHERITED}
    if "engine" in given and flags["engine"].lower() not in (saved["engine"], header.engine):
        left_out |= _OF_THE_ENGINE
    else:
        os.environ.update(header.environment | dict(os.environ))
    flags.update({name: value for name, value in saved.items() if name not in left_out})


def failed_groups(run: SavedRun, matches: Collection[str]) -> list[Group]:
    groups: dict[str, Group] = {}
    tests = op_tests()
    for name, result in run.results:
        task = result.task
        is_wanted = not matches or matches_any(matches, task.text, task.name)
        if result.status is Status.FAILED and is_wanted:
            test = name.removesuffix(task.condition.label(""))
            needs_device = (test in tests or bool(task.program)) and OpTest(test).needs_device
            groups.setdefault(name, Group(name, [], needs_device)).tasks.append(result.rerun)
    return list(groups.values())
