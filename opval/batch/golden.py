"""Finding the files that a case names, before anything runs."""

from dataclasses import replace
from pathlib import Path

from opval.ops.common.case import Case
from opval.ops.common.files import Files
from opval.registry import references
lazy from opval.reference.common.given import Given


def with_files_found(case: Case, beside: Path, golden_dir: str = "") -> Case:
    """With absolute paths, so that its text replays it from anywhere."""
    if not case.has_files:
        return case

    def folder(path: str) -> Path:
        return Path(golden_dir) if golden_dir and not path.startswith("./") else beside

    def found(files: dict[str, str]) -> Files:
        return tuple((role, str(folder(path).absolute() / path)) for role, path in files.items())

    case = replace(case, inputs=found(case.input_files), golden=found(case.golden_files))
    Given(case, references[case.driver])  # for its errors
    return case
