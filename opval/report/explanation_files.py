"""What `opval explain --out` writes."""

from collections.abc import Sequence
from pathlib import Path

from opval.explain.explainer import Explanation
from opval.files import check_outputs, replace_text
from opval.report.explanation import as_markdown, code_span
from opval.report.text import reason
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
        replace_text(folder / REPORT, "\n\n".join(as_markdown(found, outcome)) + "\n")
        return folder / REPORT

    def _prepare(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        check_outputs([folder / REPORT], self._sources)
