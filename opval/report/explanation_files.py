"""What `opval explain --out` writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from opval.batch.benchdnn.write import benchdnn_line
from opval.explain.explainer import Explanation
from opval.files import check_outputs, replace_text
from opval.ops.common.case import parse_case
from opval.report.explanation import (
    Section,
    as_markdown,
    benchdnn_section,
    code_span,
    reproducer_section,
)
from opval.report.text import reason
from opval.repro.reproducer import FILE_NAMES, write_reproducer
from opval.results import Result
from opval.runner.outcome import Outcome

REPORT = "report.md"


class ExplanationFiles:
    """One case's go into the folder itself. Several get a folder each, and an index."""

    def __init__(self, folder: Path, sources: Sequence[Path]) -> None:
        self._folder, self._sources = folder, sources
        self._index: list[str] = []
        self._prepare(folder)

    def write(self, found: Explanation, outcome: Outcome, is_one_of_several: bool) -> Path:
        folder, result = self._folder, found.smallest
        if is_one_of_several:
            name = f"{len(self._index) + 1:02}-{result.task.driver or 'test'}"
            self._prepare(folder := folder / name)
            what = code_span(f"{result.task.label}: {reason(result)}")
            self._index.append(f"- [{name}]({name}/{REPORT}) {what}\n")
            replace_text(self._folder / REPORT, "".join(["# Failures by cause\n\n", *self._index]))
        blocks = as_markdown(found, outcome, _reproducers(result, outcome, folder))
        replace_text(folder / REPORT, "\n\n".join(blocks) + "\n")
        return folder / REPORT

    def _prepare(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        check_outputs([folder / name for name in (REPORT, *FILE_NAMES.values())], self._sources)


def _reproducers(result: Result, outcome: Outcome, folder: Path) -> Iterator[Section]:
    info = outcome.info
    if result.task.driver and info.name in FILE_NAMES:
        yield reproducer_section(write_reproducer(outcome.settings, info, result, folder))
        if info.name == "onednn" and (line := benchdnn_line(parse_case(result.task.text))):
            yield benchdnn_section(line, result, outcome)
