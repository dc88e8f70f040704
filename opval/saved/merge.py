"""Joining shards into the run that one machine would have reported."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice

from opval.errors import BadInput
from opval.results import EngineInfo, Group, Result, Severity
from opval.runner.outcome import Outcome
from opval.runner.report import Report
from opval.saved.read import SavedRun
from opval.saved.schema import Header, ShardRecord

_LISTED = 10


def _shard(header: Header) -> ShardRecord:
    return header.shard or ShardRecord(1, 1, "")


# Paths, devices and instruction sets may differ, as they do within one CI fleet.
_MUST_AGREE: dict[str, Callable[[Header], object]] = {
    "number of shards": lambda header: _shard(header).count,
    "opval version": lambda header: header.opval,
    "engine": lambda header: header.engine,
    "library": lambda header: f"{header.product} {header.version}",
    "seed": lambda header: header.seed,
    "--threads": lambda header: ",".join(map(str, header.settings.thread_counts)),
    "--impl or --skip-impl": lambda header: str(header.settings.wanted) or "neither",
    "--strict": lambda header: header.strict,
    "--fill": lambda header: ",".join(header.settings.fills),
    "--fail-on": lambda header: ",".join(header.policy.fail_on or Severity),
    "--fail-on-skip": lambda header: sorted(header.policy.fail_on_skip),
    "selection of cases": lambda header: _shard(header).selection,
}


class Merger:
    def __init__(self, runs: Sequence[SavedRun], fail_on: tuple[Severity, ...] = ()) -> None:
        """Raises BadInput unless `runs` are all the shards of one run, each once and finished."""
        _check_shards(runs)
        self._fail_on = fail_on or runs[0].header.policy.fail_on
        self._runs = runs = sorted(runs, key=lambda run: _shard(run.header).index)
        results = [result for run in runs for _, result in run.results]
        results.sort(key=lambda result: result.task.position)
        is_sharded = bool(runs[0].header.shard)
        # Shards count cases, and a case has a result for each implementation with --impl=all.
        by_position = groupby(results, lambda result: result.task.position)
        self._cases = [[*same] for _, same in by_position] if is_sharded else [[r] for r in results]
        self._summaries = [run.summary for run in runs if run.summary]
        total = sum(size for _, size in self._summaries[0].groups)
        positions = [same[0].task.position for same in self._cases]
        is_whole = not is_sharded or positions == list(range(len(positions)))
        is_whole &= all(len({r.task.impl for r in same}) == len(same) for same in self._cases)
        if len(positions) != total or not is_whole or any(n < 0 for _, n in self._sizes):
            raise BadInput(f"the files do not hold each of the run's {total} results once")

    @property
    def _sizes(self) -> list[tuple[str, int]]:
        return self._summaries[0].groups

    def report(self, reports: Sequence[Report]) -> Outcome:
        header, remaining = self._runs[0].header, iter(self._cases)
        parts: list[tuple[Group, list[Result]]] = []
        for name, size in self._sizes:
            results = list(chain.from_iterable(islice(remaining, size)))
            parts.append((Group(name, [result.task for result in results]), results))
        policy = replace(header.policy, fail_on=self._fail_on)
        outcome = Outcome(header.settings, self._info(), [g for g, _ in parts], policy)
        outcome.notes = list(dict.fromkeys(n for each in self._summaries for n in each.notes))
        outcome.opval_version = header.opval
        for report in reports:
            report.start(outcome)
        for group, results in parts:
            for report in reports:
                report.start_group(group)
            for result in results:
                outcome.count(group, result)
                for report in reports:
                    report.add(group, result)
            for report in reports:
                report.end_group(group)
        passing = sum((Counter(each.no_longer_failing) for each in self._summaries), Counter[str]())
        failing = {failure.known for result in outcome.failing for failure in result.failures}
        outcome.no_longer_failing = {name: n for name, n in passing.items() if name not in failing}
        for report in reports:
            report.end(outcome)
        return outcome

    def _info(self) -> EngineInfo:
        """It names every library path, device and instruction set that took part."""
        infos = [run.header.info for run in self._runs]

        def every(field: str) -> str:
            return " | ".join(dict.fromkeys(getattr(info, field) for info in infos))

        shared = [
            pair for pair in infos[0].environment if all(pair in i.environment for i in infos)
        ]
        joined = replace(infos[0], library=every("library"), device=every("device"))
        return replace(joined, isa=every("isa"), environment=tuple(shared))


def _check_shards(runs: Sequence[SavedRun]) -> None:
    first, seen = runs[0], dict[int, SavedRun]()
    count = _shard(first.header).count
    for run in runs:
        if run.unfinished:
            raise BadInput(f"{run.path} is unfinished: {run.unfinished}")
        for what, read in _MUST_AGREE.items():
            if (one := read(first.header)) != (other := read(run.header)):
                raise BadInput(f"{first.path} and {run.path} differ in {what}: {one} and {other}")
        index = _shard(run.header).index
        if (earlier := seen.setdefault(index, run)) is not run:
            both = f"shard {index}/{count}" if run.header.shard else "whole runs, not shards"
            raise BadInput(f"{earlier.path} and {run.path} are both {both}")
    absent = (f"{index}/{count}" for index in range(1, count + 1) if index not in seen)
    if missing := list(islice(absent, _LISTED + 1)):
        names = ", ".join(missing[:_LISTED]) + ", ..." * (len(missing) > _LISTED)
        raise BadInput(f"missing shard {names}")
