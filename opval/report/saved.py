"""A run, read back from its JSON Lines."""

import json
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct, ValidationError, convert

from opval.errors import BadInput
from opval.planning.settings import Settings
from opval.report.jsonl import FORMAT_VERSION
from opval.results import Condition, EngineInfo, Failure, Result, Status, Task
from opval.runner.run import Policy


class ShardRecord(Struct):
    index: int
    count: int
    selection: str


class Header(Struct):
    opval: str
    engine: str
    product: str
    version: str
    library: str
    device: str
    isa: str
    seed: int
    threads: int
    strict: bool
    planned: int
    shard: ShardRecord | None
    host_memory: bool
    takes_library: bool
    environment: dict[str, str]
    settings: Settings
    policy: Policy

    @property
    def info(self) -> EngineInfo:
        return replace(
            EngineInfo(self.engine, self.product, self.version, self.library, self.device),
            isa=self.isa,
            host_memory=self.host_memory,
            takes_library=self.takes_library,
            environment=tuple(self.environment.items()),
        )


class Summary(Struct):
    stopped: str | None
    groups: list[tuple[str, int]]
    no_longer_failing: dict[str, int]


@lru_cache(4096)
def _shared(row: tuple[int, ...]) -> tuple[int, ...]:
    """One copy of equal rows: a broken library's grids are large, many and much alike."""
    return row


class _Record(Struct):
    status: Status
    group: str
    case: str = ""
    test: str = ""
    driver: str = ""
    name: str = ""
    program: str = ""
    never_runs: str = ""
    position: int = 0
    memory: int = 0
    reason: str = ""
    failures: list[Failure] = []
    implementation: str = ""
    output: str = ""
    seconds: float = 0.0
    bound_used: float | None = None
    replay: str = ""
    isa: str = ""
    threads: int = 0
    same_as: str = ""

    def result(self) -> Result:
        task = Task(self.case or self.test, self.driver, self.name, self.memory)
        task = replace(task, condition=Condition(self.isa, self.threads))
        result = Result(
            replace(
                task, skip_reason=self.never_runs, program=self.program, position=self.position
            ),
            self.failures,
            "" if self.failures else self.reason,
            self.implementation,
            self.output,
            self.seconds,
            self.bound_used,
            self.replay,
            self.same_as,
        )
        for failure in self.failures:
            failure.grid = tuple(map(_shared, failure.grid))
        if not task.text:
            raise BadInput("it names no case or test")
        if result.status is not self.status:
            raise BadInput(f"its status is {self.status}, but its other fields say {result.status}")
        return result


@dataclass
class SavedRun:
    path: Path
    header: Header
    results: list[tuple[str, Result]] = field(default_factory=list)  # each with its group's name
    summary: Summary | None = None

    @property
    def unfinished(self) -> str:
        """Why it lacks results; empty if it has them all."""
        if not self.summary:
            return "it has no summary line, so the run was killed or is still going"
        if self.summary.stopped:
            return f"it was stopped by {self.summary.stopped}"
        if len(self.results) < self.header.planned:
            return f"it has {len(self.results)} of its {self.header.planned} results"
        return ""


def read_run(path: Path) -> SavedRun:
    """A last line that a killed run left half written is dropped."""
    run = None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    run = _add(run, json.loads(line), path)
            except (ValidationError, BadInput) as error:
                raise BadInput(f"{path}:{number}: {error}") from None
            except ValueError, RecursionError:
                if line.endswith("\n") or not run or run.summary:
                    raise BadInput(f"{path}:{number}: not JSON, as --jsonl writes it") from None
    if not run:
        raise BadInput(f"{path} is empty")
    return run


def _add(run: SavedRun | None, record: Any, path: Path) -> SavedRun:
    kind = record.get("type") if isinstance(record, dict) else None
    if not run:
        if kind != "run":
            raise BadInput('a report from --jsonl starts with a line of "type": "run"')
        if (version := record.get("format")) != FORMAT_VERSION:
            raise BadInput(f"its format is {version!r}, and this opval reads {FORMAT_VERSION}")
        match record:  # opval 0.1 took one list at most
            case {"policy": {"known_failures": None | str() as name} as policy}:
                policy["known_failures"] = [] if name is None else [name]
        return SavedRun(path, convert(record, Header))
    if kind == "run" or run.summary:
        raise BadInput("a second run starts here; give each run a file of its own")
    if kind == "summary":
        run.summary = convert(record, Summary)
    elif kind in ("case", "behaviour", "program"):
        line = convert(record, _Record)
        run.results.append((line.group, line.result()))
    else:
        raise BadInput(f"unknown type of line {kind!r}")
    return run
