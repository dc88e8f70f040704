"""The lines of a JSON Lines report. Within one format, fields are only added, with defaults."""

import json
from dataclasses import replace
from math import inf, isfinite
from pathlib import Path
from typing import Any

from msgspec import Struct, convert, to_builtins

from opval.known.lists import BUILTIN
from opval.planning.settings import Settings
from opval.results import Condition, EngineInfo, Failure, Fault, Result, Severity, Status, Task
from opval.runner.explain_command import explain_command
from opval.runner.outcome import Outcome
from opval.runner.policy import Policy

FORMAT_VERSION = 1


class ShardRecord(Struct):
    index: int
    count: int
    selection: str


class Header(Struct, tag="run"):
    format: int
    opval: str
    engine: str
    library: str
    product: str
    version: str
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

    @classmethod
    def of(cls, outcome: Outcome) -> Header:
        info, settings, policy = outcome.info, outcome.settings, outcome.policy
        share = outcome.share
        lists = [
            n if n in ("", BUILTIN) else str(Path(n).absolute()) for n in policy.known_failures
        ]
        return cls(
            format=FORMAT_VERSION,
            opval=outcome.opval_version,
            engine=info.name,
            library=info.library,
            product=info.product,
            version=info.version,
            device=info.device,
            isa=info.isa,
            seed=settings.seed,
            threads=settings.threads,
            strict=settings.strict,
            planned=outcome.planned,
            shard=ShardRecord(share.shard.index, share.shard.count, share.digest)
            if share
            else None,
            host_memory=info.host_memory,
            takes_library=info.takes_library,
            environment=dict(info.environment),
            settings=settings,
            policy=replace(policy, known_failures=tuple(lists)),
        )

    @property
    def info(self) -> EngineInfo:
        return EngineInfo(
            name=self.engine,
            product=self.product,
            version=self.version,
            library=self.library,
            device=self.device,
            isa=self.isa,
            host_memory=self.host_memory,
            takes_library=self.takes_library,
            environment=tuple(self.environment.items()),
        )


class ResultRecord(Struct, omit_defaults=True, kw_only=True):
    case: str = ""
    test: str = ""
    driver: str = ""
    status: Status
    group: str
    name: str = ""
    program: str = ""
    never_runs: str = ""
    implementation: str = ""
    seconds: float
    isa: str = ""
    threads: int = 0
    impl: str = ""
    logged: str = ""
    same_as: str = ""
    float_mode: str = ""
    tolerance: str = ""
    position: int | None = None
    bound_used: float | None = None
    # These repeat the failure that decides the status, for programs that want no more.
    reason: str = ""
    fault: Fault | None = None
    severity: Severity | None = None
    known: str = ""
    failures: list[Failure] = []
    output: str = ""
    replay: str = ""
    explain: str = ""
    memory: int | None = None

    @staticmethod
    def of(group: str, result: Result, is_shard: bool) -> ResultRecord:
        task, failure, used = result.task, result.failure, result.bound_used
        is_case = bool(task.driver or task.skip_reason)
        kind = CaseRecord if is_case else ProgramRecord if task.program else BehaviourRecord
        return kind(
            case=task.text if is_case else "",
            test="" if is_case else task.text,
            driver=task.driver,
            status=result.status,
            group=group,
            name=task.name,
            program=task.program,
            never_runs=task.skip_reason,
            implementation=result.implementation,
            seconds=round(result.seconds, 6),
            isa=task.condition.isa,
            threads=task.condition.threads,
            impl=task.impl,
            logged=task.logged,
            same_as=result.same_as,
            float_mode=result.float_mode,
            tolerance=result.tolerance,
            position=task.position if is_shard else None,
            bound_used=float(f"{used:.4g}") if used is not None and isfinite(used) else None,
            reason=failure.reason if failure else result.skip_reason,
            fault=failure.fault if failure else None,
            severity=result.severity,
            known=failure.known if failure else "",
            failures=result.failures,
            output=result.library_output if failure else "",
            replay=result.replay,
            explain=explain_command(result) if failure else "",
            memory=task.memory if failure else None,
        )

    def result(self) -> Result:
        task = Task(
            text=self.case or self.test,
            driver=self.driver,
            name=self.name,
            memory=self.memory or 0,
            skip_reason=self.never_runs,
            program=self.program,
            position=self.position or 0,
            condition=Condition(isa=self.isa, threads=self.threads),
            impl=self.impl,
            logged=self.logged,
        )
        return Result(
            task=task,
            failures=self.failures,
            skip_reason="" if self.failures else self.reason,
            implementation=self.implementation,
            library_output=self.output,
            seconds=self.seconds,
            bound_used=self.bound_used,
            replay=self.replay,
            same_as=self.same_as,
            float_mode=self.float_mode,
            tolerance=self.tolerance,
        )


class CaseRecord(ResultRecord, tag="case"): ...


class BehaviourRecord(ResultRecord, tag="behaviour"): ...


class ProgramRecord(ResultRecord, tag="program"): ...


class Summary(Struct, tag="summary"):
    passed: int
    failed: int
    skipped: int
    known: int
    stopped: str | None
    groups: list[tuple[str, int]]
    no_longer_failing: dict[str, int]
    notes: list[str] = []

    @classmethod
    def of(cls, outcome: Outcome) -> Summary:
        counts, share = outcome.counts, outcome.share
        return cls(
            passed=counts[Status.PASSED],
            failed=counts[Status.FAILED],
            skipped=counts[Status.SKIPPED],
            known=counts[Status.KNOWN],
            stopped=outcome.stopped or None,
            groups=share.sizes if share else [(g.name, len(g.tasks)) for g in outcome.groups],
            no_longer_failing=outcome.no_longer_failing,
            notes=outcome.notes,
        )


type Record = Header | CaseRecord | BehaviourRecord | ProgramRecord | Summary


def to_line(record: Struct) -> str:
    """Not by msgspec's encoder, which refuses the surrogates for a path's non-UTF-8 bytes."""
    fields = to_builtins(record, enc_hook=float)  # the hook is for subclasses of float
    for size in _sizes(fields):
        size |= {name: None for name, value in size.items() if not isfinite(value)}  # not in JSON
    return json.dumps(fields)


def from_fields(fields: Any) -> Record:
    """Raises msgspec's ValidationError."""
    match fields:  # opval 0.1 took one list at most
        case {"policy": {"known_failures": None | str() as name} as policy}:
            policy["known_failures"] = [] if name is None else [name]
    for size in _sizes(fields):
        size |= {name: inf for name, value in size.items() if value is None}
    return convert(fields, Record)


def _sizes(fields: Any) -> list[dict[str, Any]]:
    match fields:
        case {"failures": [*failures]}:
            sizes = (failure.get("error") for failure in failures if isinstance(failure, dict))
            return [size for size in sizes if isinstance(size, dict)]
    return []
