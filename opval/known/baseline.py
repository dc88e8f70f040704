"""Baselines: lists that excuse what a run found, and nothing else."""

import glob
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

lazy from ruamel.yaml import YAML
lazy from ruamel.yaml.comments import CommentedMap

from opval.errors import BadInput
from opval.known.entries import Entry, isa_of
from opval.known.lists import FORMAT_VERSION, read_list
from opval.known.versions import Releases, version_of
from opval.results import EngineInfo, Failure, Fault, Fill, Result, Task

# Room for another seed or thread count, on which the same defect gives other numbers.
_ERROR_ROOM = 4
_SHARE_ROOM = 2

type _Key = tuple[str, str]  # a task's text, and the ISA on which it ran


class Baseline:
    """If the file exists, only what this run has looked at again is replaced."""

    def __init__(self, path: Path, info: EngineInfo, fills: Collection[Fill] = tuple(Fill)) -> None:
        self._path, self._info, self._fills = path, info, fills
        self._releases = Releases(version_of(info.version), version_of(info.version))
        self._exists = path.is_file() and path.stat().st_size > 0
        try:
            self._earlier = read_list(path).entries if self._exists else []
        except BadInput as error:
            problem = "is not a list of known failures, so a baseline would destroy it"
            raise BadInput(f"{path} {problem}: {error}") from None
        self._failures: dict[_Key, list[Failure]] = {}
        self._tests: dict[str, Task] = {}

    def add(self, result: Result) -> None:
        # A skip says nothing of the case, even if --fail-on-skip has made it a failure.
        if result.skip_reason:
            return
        key = result.task.text, isa_of(result, self._info)
        self._failures.setdefault(key, []).extend(map(Failure.without_grid, result.failures))
        if not result.task.driver:
            self._tests[result.task.text] = result.task

    def save(self) -> None:
        yaml = YAML()
        yaml.width = 2**16
        yaml.preserve_quotes = True
        listing = yaml.load(self._path) if self._exists else CommentedMap(known_failures=[])
        entries = listing[_spelled(listing, "known_failures")]
        for place in reversed(range(len(entries))):
            if self._is_outdated(self._earlier[place]):
                del entries[place]
        _upgrade(listing, entries)
        entries.extend(self._entries())
        if self._exists:
            entries.fa.set_block_style()
            self._replace(yaml, listing)
        else:
            yaml.dump(listing, self._path)

    def _replace(self, yaml: YAML, listing: CommentedMap) -> None:
        """All at once, so that a full disk leaves the earlier entries."""
        target = self._path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            yaml.dump(listing, draft)
            shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _is_outdated(self, entry: Entry) -> bool:
        """Whether a baseline wrote it, for this version and for something that has now run."""
        (form, *others), (isa, *isas) = entry.forms, entry.forms[0].patterns.get("isa", [""])
        return (
            not (others or isas or form.component or entry.example)
            and form.subjects == [entry.name]
            and form.releases == self._releases
            and (entry.name, isa) in self._failures
            and {*form.patterns.get("fill", self._fills)} <= {*self._fills}
        )

    def _entries(self) -> Iterator[dict[str, object]]:
        for (text, isa), failures in self._failures.items():
            test = self._tests.get(text)
            # By fill, as edge data gives larger errors; and a program's failures by their test.
            symptoms: dict[tuple[Fault, Fill | None, str], list[Failure]] = {}
            for failure in failures:
                reason = glob.escape(failure.reason) if test and test.program else ""
                symptoms.setdefault((failure.fault, failure.fill, reason), []).append(failure)
            for (fault, fill, reason), alike in symptoms.items():
                entry = {
                    "test" if test else "case": text,
                    "why": alike[0].reason,
                    "fault": str(fault),
                    "fill": fill and str(fill),
                    "reason": reason,
                    **({} if test else _sizes(alike)),
                    "isa": isa,
                    "versions": str(self._releases),
                }
                yield {key: value for key, value in entry.items() if value not in (None, "")}


def _sizes(failures: list[Failure]) -> dict[str, object]:
    sizes = [failure.error for failure in failures if failure.error]
    is_mismatch = failures[0].fault is Fault.MISMATCH
    error = max((size.relative for size in sizes), default=0)
    share = _SHARE_ROOM * max((size.share for size in sizes), default=1)
    # Zeros are off by 1, so the room for a smaller error stays well below that.
    room = min(_ERROR_ROOM * error, (1 + error) / 2) if error < 1 else _ERROR_ROOM * error
    return {
        "error": None if not is_mismatch else float(f"{room:.3g}") if room < 1e6 else "any",
        "share": float(f"{share:.2g}") if share < 1 else None,
    }


def _upgrade(listing: CommentedMap, entries: list[CommentedMap]) -> None:
    """An entry of version 1 excuses an error of any size, which version 2 has to spell out."""
    key = _spelled(listing, "version")
    if int(listing.get(key, 1)) == 1:
        for entry in entries:
            entry.setdefault(_spelled(entry, "error"), "any")
    listing.insert(0, key, FORMAT_VERSION)


def _spelled(mapping: Any, key: str) -> str:
    """Keys may be typed in any case."""
    return next((each for each in mapping if str(each).lower() == key), key)
