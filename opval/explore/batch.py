"""The findings, as a batch that replays them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opval.batch.document import FORMAT_VERSION
from opval.errors import BadInput
from opval.explore.findings import Finding
from opval.files import replace_text
from opval.ops.common.case import parse_case
from opval.planning.settings import Settings

# What `write_batch` writes, to which more entries can be added.
_OWN_FORM = re.compile(r"(?:version: 1\n)?cases:(?: \[\])?\n((?:(?: *#.*|  - .*| *)\n)*)")


def earlier_entries(path: Path) -> list[str]:
    """The lines that an earlier exploration left in `path`, if it exists."""
    text = path.read_text("utf-8-sig", "surrogateescape") if path.is_file() else ""
    if not text.strip():
        return []
    if not (found := _OWN_FORM.fullmatch(text.rstrip() + "\n")):
        raise BadInput(f"{path} is not a batch that explore wrote, so --out cannot add to it")
    return found[1].split("\n")[:-1]


def write_batch(
    path: Path, earlier: Sequence[str], findings: Sequence[Finding], settings: Settings
) -> None:
    """Written by hand, as YAML libraries write no comments. A JSON string is a YAML one."""
    lines = list(earlier)
    for finding in findings:
        result, case = finding.smallest, parse_case(finding.smallest.task.text)
        if (threads := settings.under(result.task.condition).threads) > 1:
            case = replace(case, threads=case.threads or threads)
        if (entry := f"  - {json.dumps(str(case))}") in earlier:
            continue
        assert result.failure
        what = f"{result.failure.fault} in {result.implementation or 'no kernel yet'}"
        notes = f"{what}, {finding.count} drawn: {result.failure.reason}", result.replay
        lines += [f"  # {ascii(note)[1:-1] if not note.isprintable() else note}" for note in notes]
        lines.append(entry)
    key = "cases:" if any(line.startswith("  - ") for line in lines) else "cases: []"
    replace_text(path, "\n".join([f"version: {FORMAT_VERSION}", key, *lines, ""]))
