"""One JSON object a line, written as the run goes. `saved` reads them back."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TextIO

from opval.known.lists import BUILTIN
from opval.results import Failure, Group, Result, Status
from opval.runner.run import Outcome, Report

FORMAT_VERSION = 1


def _shallow(failure: Failure) -> dict[str, Any]:
    """`asdict` would copy each cell of the grid."""
    record = {field.name: getattr(failure, field.name) for field in fields(failure)}
    return record | {"error": failure.error and asdict(failure.error)}


class JsonLinesReport(Report):
    def __init__(self, file: TextIO) -> None:
        self._file = file

    def start(self, outcome: Outcome) -> None:
        info, settings, policy, share = (
            outcome.info,
            outcome.settings,
            outcome.policy,
            outcome.share,
        )
        self._is_shard = share is not None
        lists = [
            n if n in ("", BUILTIN) else str(Path(n).absolute()) for n in policy.known_failures
        ]
        policy = replace(policy, known_failures=tuple(lists))
        self._write(
            type="run",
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
            shard=share and {**asdict(share.shard), "selection": share.digest},
            host_memory=info.host_memory,
            takes_library=info.takes_library,
            environment=dict(info.environment),
            settings=asdict(settings),
            policy=asdict(policy),
        )

    def add(self, group: Group, result: Result) -> None:
        task, failure = result.task, result.failure
        record: dict[str, Any] = (
            {"type": "case", "case": task.text, "driver": task.driver}
            if task.driver or task.skip_reason
            else {"type": "program" if task.program else "behaviour", "test": task.text}
        )
        record |= {"status": result.status, "group": group.name, "name": task.name}
        record |= {"program": task.program, "never_runs": task.skip_reason}
        record |= {"implementation": result.implementation, "seconds": round(result.seconds, 6)}
        record |= {"isa": task.condition.isa, "threads": task.condition.threads or ""}
        record["same_as"] = result.same_as
        if self._is_shard:
            record["position"] = task.position
        if result.bound_used is not None:
            record["bound_used"] = float(f"{result.bound_used:.4g}")
        if failure:
            record |= {"reason": failure.reason, "fault": failure.fault, "known": failure.known}
            record["failures"] = [_shallow(each) for each in result.failures]
            record |= {"output": result.library_output, "replay": result.replay}
            record |= {"memory": task.memory, "severity": result.severity}
        else:
            record["reason"] = result.skip_reason
        self._write(**{key: value for key, value in record.items() if value != ""})

    def end(self, outcome: Outcome) -> None:
        counts, share = outcome.counts, outcome.share
        self._write(
            type="summary",
            **{str(status): counts[status] for status in Status},
            stopped=outcome.stopped or None,
            groups=share.sizes if share else [(g.name, len(g.tasks)) for g in outcome.groups],
            no_longer_failing=outcome.no_longer_failing,
        )

    def _write(self, **record: Any) -> None:
        print(json.dumps(record), file=self._file, flush=True)
