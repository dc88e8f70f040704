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
from opval.ops.common.implementations import ImplFilter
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
        result, failure = finding.smallest, finding.smallest.failure
        assert failure
        own = settings.under(result.task.condition)
        *needed, entry = (_entry(text, own) for text in (*failure.after, result.task.text))
        if entry in earlier:
            continue
        what = f"{failure.fault} in {result.implementation or 'no kernel yet'}"
        notes = [f"{what}, {finding.count} drawn: {failure.reason}", result.replay]
        notes += ["it comes and goes"] * failure.is_intermittent
        notes += ["the last of these fails after the others, with --jobs=1"] * bool(needed)
        lines += [f"  # {ascii(note)[1:-1] if not note.isprintable() else note}" for note in notes]
        lines += [*needed, entry]
    key = "cases:" if any(line.startswith("  - ") for line in lines) else "cases: []"
    replace_text(path, "\n".join([f"version: {FORMAT_VERSION}", key, *lines, ""]))


def _entry(text: str, settings: Settings) -> str:
    """With what the run's flags chose, so that the batch replays without them."""
    case = parse_case(text)
    wanted = settings.wanted.over(ImplFilter(case.impl, case.skip_impl))
    case = replace(
        case,
        threads=case.threads or settings.threads * (settings.threads > 1),
        isa=case.isa or settings.isa or None,
        impl=wanted.impl,
        skip_impl=wanted.skip_impl,
    )
    return f"  - {json.dumps(str(case))}"
