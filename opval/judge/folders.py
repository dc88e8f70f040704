"""Pairing the files of two folders, so that no tensor in either goes unseen."""

import filecmp
from collections.abc import Collection, Iterator
from pathlib import Path

from opval.errors import BadInput
from opval.numerics.stored import SUFFIXES, naming

_NOTES = (".md", ".rst", ".log", ".py", ".pyc", ".sh", ".yaml", ".yml", ".toml")
# These may be notes too, but on both sides they may well be results.
_TEXTS = (".txt", ".json")


def paired_files(golden: Path, output: Path) -> list[str]:
    """The tensor files that both have. Raises BadInput if any other file may hide a difference."""
    sides = [{str(path.relative_to(root)) for path in _walk(root)} for root in (golden, output)]
    goldens, outputs = ({n for n in side if _suffix(n) in SUFFIXES} for side in sides)
    for name in sorted((sides[0] | sides[1]) - goldens - outputs):
        having = [root for root, side in zip((golden, output), sides, strict=True) if name in side]
        if _is_note(name) or (len(having) == 1 and _suffix(name) in _TEXTS):
            continue
        with naming(having[0] / name):
            if len(having) == 1 or not filecmp.cmp(golden / name, output / name, shallow=False):
                kinds = ", ".join(SUFFIXES)
                raise BadInput(f"the other folder has no copy of it, and only {kinds} are compared")
    if not goldens:
        raise BadInput(f"{golden} has no {', '.join(SUFFIXES)} file")
    require_same("file", goldens, outputs, "")
    return sorted(goldens)


def require_same(kind: str, goldens: Collection[str], outputs: Collection[str], file: str) -> None:
    for side, names in [("output", {*goldens} - {*outputs}), ("golden", {*outputs} - {*goldens})]:
        if names:
            more = f", nor {len(names) - 1} more of the other's" * (len(names) > 1)
            raise BadInput(f"{' '.join([side, file]).strip()} has no {kind} {min(names)!r}{more}")


def _suffix(name: str) -> str:
    return Path(name).suffix.lower()


def _is_note(name: str) -> bool:
    is_hidden = any(part.startswith(".") for part in Path(name).parts)
    is_about = Path(name).name.upper().startswith(("README", "LICENSE"))
    return is_hidden or is_about or _suffix(name) in _NOTES


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Through links too."""
    with naming(folder):
        if (real := folder.resolve()) in above:
            raise BadInput("is a link to a folder that holds it")
        paths = list(folder.iterdir())
    for path in paths:
        if path.is_dir():
            yield from _walk(path, (*above, real))
        elif not path.name.startswith("._"):  # macOS leaves one beside each file that it copies
            yield path
