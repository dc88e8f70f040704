"""The findings, as a batch that replays them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opval.batch.document import FORMAT_VERSION
from opval.explore.findings import Finding
from opval.ops.common.case import parse_case
from opval.planning.settings import Settings


def write_batch(path: Path, findings: Sequence[Finding], settings: Settings) -> None:
    """Written by hand, as YAML libraries write no comments. A JSON string is a YAML one."""
    lines = [f"version: {FORMAT_VERSION}", "cases:" if findings else "cases: []"]
    for finding in findings:
        result, case = finding.smallest, parse_case(finding.smallest.task.text)
        if (threads := settings.under(result.task.condition).threads) > 1:
            case = replace(case, threads=case.threads or threads)
        assert result.failure
        what = f"{result.failure.fault} in {result.implementation or 'no kernel yet'}"
        notes = f"{what}, {finding.count} drawn: {result.failure.reason}", result.replay
        lines += [f"  # {ascii(note)[1:-1] if not note.isprintable() else note}" for note in notes]
        lines.append(f"  - {json.dumps(str(case))}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
