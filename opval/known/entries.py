"""Known failures: real defects of a library, listed so that they are reported apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TextIO

import yaml
from yaml.nodes import Node

from opval.batch.document import FORMAT_VERSION, Document
from opval.errors import BadInput
from opval.known.when import When, parse_when
from opval.ops.common.case import Case, parse_case
from opval.ops.common.text import FLAG, one_of
from opval.planning.selection import matches_any
from opval.registry import drivers
from opval.results import EngineInfo, Failure, Fault, Fill, Result, Status

_SUBJECTS = ("driver", "case", "test")
_PATTERNS = ("fill", "reason", "implementation", "isa")
_DETAILS = ("name", "why", "versions", "of", "fault", "where", "when", "partial")
_KEYS = (*_DETAILS, *_SUBJECTS, *_PATTERNS)
_CHOICES = {"fault": one_of("fault", list(Fault)), "fill": one_of("fill", list(Fill))}

type Version = tuple[int, ...]


def _version(text: str) -> Version:
    numbers = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})*", text)
    return (*map(int, numbers[0].split(".") if numbers else []), 0, 0, 0)[:3]


@lru_cache(1)
def _case(text: str) -> Case:
    return parse_case(text)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    subjects: list[str]  # drivers, a case's text or an op test's name
    versions: tuple[Version, Version]
    where: Mapping[str, list[str]]  # globs, by the case's parameter
    patterns: Mapping[str, list[str]]  # globs, by "fault" or one of _PATTERNS
    is_partial: bool = False  # whether cases that it covers may pass while the defect is there
    when: When | None = None
    component: str = ""  # the part of the engine that `versions` are of

    def applies_to(self, info: EngineInfo) -> bool:
        versions = {"": info.version, **dict(info.components)}
        if self.component not in versions:
            parts = ", ".join(dict(info.components)) or "none"
            raise BadInput(
                f"the known failure {self.name!r} is of {self.component!r}, "
                f"but the {info.name} engine's components are: {parts}"
            )
        return self.versions[0] <= _version(versions[self.component]) <= self.versions[1]

    def covers(self, result: Result, info: EngineInfo) -> bool:
        isa = result.task.condition.isa or info.isa
        if not self._allows(implementation=result.implementation, isa=isa):
            return False
        text = result.task.text
        if not all(matches_any(globs, _case(text).texts[key]) for key, globs in self.where.items()):
            return False
        return not self.when or self.when(_case(text))

    def excuses(self, failure: Failure) -> bool:
        return self._allows(fault=failure.fault, fill=failure.fill or "", reason=failure.reason)

    def _allows(self, **facts: str) -> bool:
        return all(matches_any(self.patterns.get(key, "*"), fact) for key, fact in facts.items())


class KnownFailures:
    def __init__(self, entries: Iterable[Entry], info: EngineInfo) -> None:
        self._info = info
        self._by_subject: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.applies_to(info):
                for subject in entry.subjects:
                    self._by_subject[subject].append(entry)
        self._passing: Counter[str] = Counter()
        self._failing: set[str] = set()

    def mark(self, result: Result) -> None:
        """Name the entry in each failure that one matches."""
        if result.status is Status.SKIPPED:
            return
        subjects = result.task.driver, result.task.text
        for entry in (entry for key in subjects for entry in self._by_subject.get(key, ())):
            if (result.failures or not entry.is_partial) and entry.covers(result, self._info):
                self._passing[entry.name] += result.status is Status.PASSED
                for failure in filter(entry.excuses, result.failures):
                    failure.known = failure.known or entry.name
                    self._failing.add(entry.name)

    def no_longer_failing(self) -> dict[str, int]:
        """The entries that matched no failure, with how many cases that they cover passed."""
        return {name: n for name, n in self._passing.items() if n and name not in self._failing}


def shipped_entries(engine: str) -> list[Entry]:
    path = Path(__file__).parent.parent / "engines" / engine / "known_failures.yaml"
    return read_entries(path) if path.is_file() else []


def chosen_entries(file: str | None, info: EngineInfo) -> list[Entry]:
    """Those of `--known-failures`: None for the engine's own list, and "" for none."""
    if file is None:
        return shipped_entries(info.name)
    return read_entries(Path(file)) if file else []


def read_entries(path: Path) -> list[Entry]:
    document = Document(path)
    entries = []
    for node in document.items(document.top("known_failures", optional=[])["known_failures"][1]):
        with document.at(node):
            entries.append(_read_entry(document, node))
    return entries


def _read_entry(document: Document, node: Node) -> Entry:
    fields = {key: value for key, (_, value) in document.fields(node, _KEYS).items()}
    for key in ("versions", "fault"):
        if key not in fields:
            raise BadInput(f"{key!r} is missing")
    kinds = [key for key in _SUBJECTS if key in fields]
    if len(kinds) != 1 or bool(fields.keys() & {"where", "when"}) != (kinds == ["driver"]):
        raise BadInput("an entry needs a 'case', a 'test', or a 'driver' with 'where' or 'when'")
    subjects, where, when = document.texts(fields[kinds[0]]), {}, None
    if "case" in fields:
        subjects = [str(parse_case(text)) for text in subjects]
    elif "driver" in fields:
        subjects = [driver.lower() for driver in subjects]
        for driver in subjects:
            parameters = drivers[driver].parameters()
            if "where" in fields:
                given = document.fields(fields["where"], parameters)
                where = {key: document.texts(value) for key, (_, value) in given.items()}
            if "when" in fields:
                with document.at(fields["when"]):
                    when = parse_when(document.text(fields["when"]), parameters)
    patterns = {}
    for key in fields.keys() & {"fault", *_PATTERNS}:
        with document.at(fields[key]):
            texts = document.texts(fields[key])
            patterns[key] = list(map(_CHOICES[key].parse, texts)) if key in _CHOICES else texts
    name = document.text(fields["name"]) if "name" in fields else subjects[0]
    is_partial = "partial" in fields and FLAG.parse(document.text(fields["partial"]))
    with document.at(fields["versions"]):
        versions = _read_range(document.text(fields["versions"]))
    component = document.text(fields["of"]) if "of" in fields else ""
    return Entry(name, subjects, versions, where, patterns, is_partial, when, component)


def _read_range(text: str) -> tuple[Version, Version]:
    ends = [end.strip() for end in text.split("..")]
    if len(ends) > 2 or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,2}", e) for e in ends):
        raise BadInput(f"versions {text!r} is not one version, or a closed range as 3.9.1..3.12.0")
    if _version(ends[0]) > _version(ends[-1]):
        raise BadInput(f"versions {text!r} ends before it starts")
    return _version(ends[0]), _version(ends[-1])


def write_baseline(file: TextIO, results: Iterable[Result], info: EngineInfo) -> None:
    """A list that matches these failures, known ones included, and nothing else."""
    entries = []
    for result in {
        (result.task.text, result.task.condition): result for result in results
    }.values():
        if result.task.skip_reason:  # failed by --fail-on-skip, with a text that is not a case
            continue
        for fault in dict.fromkeys(failure.fault for failure in result.failures):
            failures = [failure for failure in result.failures if failure.fault is fault]
            entry = {
                "case" if result.task.driver else "test": result.task.text,
                "why": failures[0].reason,
                "fault": str(fault),
                "fill": [str(f.fill) for f in failures] if all(f.fill for f in failures) else None,
                "isa": result.task.condition.isa or info.isa,
                "versions": ".".join(map(str, _version(info.version))),
            }
            entries.append({key: value for key, value in entry.items() if value})
    listing = {"version": int(FORMAT_VERSION), "known_failures": entries}
    yaml.safe_dump(listing, file, sort_keys=False, width=2**16, default_flow_style=None)
