"""What a known failure is, and which failures it excuses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf

from opval.errors import BadInput
from opval.known.versions import Releases, Version, version_of
from opval.known.when import When
from opval.ops.common.case import Case, parse_case
from opval.planning.selection import matches_any
from opval.results import EngineInfo, Failure, Fault, Result


@lru_cache(1)
def _case(text: str) -> Case:
    return parse_case(text)


def component_version(info: EngineInfo, component: str) -> Version:
    """The empty name is the engine's own."""
    versions = {"": info.version, **dict(info.components)}
    if component not in versions:
        raise BadInput(
            f"a known failure is of {component!r}, but the {info.name} engine's components are: "
            + (", ".join(dict(info.components)) or "none")
        )
    return version_of(versions[component])


def isa_of(result: Result, info: EngineInfo) -> str:
    return result.task.isa or info.isa


@dataclass(frozen=True, eq=False)
class Form:
    """One way in which a defect shows: the cases, and the symptom."""

    subjects: list[str]  # drivers, cases' texts or op tests' names
    releases: Releases
    where: Mapping[str, list[str]]  # globs, by the case's parameter
    patterns: Mapping[str, list[str]]  # globs, by what the report shows: fault, fill and so on
    when: When | None = None
    component: str = ""  # the part of the engine that `releases` are of
    error: float | None = None  # the largest relative error that it excuses, if it says
    share: float = 1.0  # the largest share of an output's elements
    is_partial: bool = False  # whether cases that it covers may pass while the defect is there

    def applies_to(self, info: EngineInfo) -> bool:
        return component_version(info, self.component) in self.releases

    def covers(self, result: Result, info: EngineInfo) -> bool:
        if not self._allows(implementation=result.implementation, isa=isa_of(result, info)):
            return False
        text = result.task.text
        if not all(matches_any(globs, _case(text).texts[key]) for key, globs in self.where.items()):
            return False
        return not self.when or self.when(_case(text))

    def excused(self, failures: list[Failure]) -> list[Failure]:
        """With `error`, the wrong values that come with a memory fault are excused too."""
        named = [
            failure
            for failure in failures
            if self._allows(fault=failure.fault, fill=failure.fill or "", reason=failure.reason)
        ]
        faulted = {failure.fill for failure in named if failure.fault.touches_memory}
        if self.error is not None:
            named += [f for f in failures if f.fill in faulted and f.fault in _OF_VALUES]
        return list(filter(self._is_small_enough, named))

    def _is_small_enough(self, failure: Failure) -> bool:
        if not (size := failure.error):
            return True
        limit = inf if self.error is None else self.error
        return size.relative <= limit and size.share <= self.share

    def _allows(self, **facts: str) -> bool:
        return all(matches_any(self.patterns.get(key, "*"), fact) for key, fact in facts.items())


_OF_VALUES = (Fault.MISMATCH, Fault.UNWRITTEN)


@dataclass(frozen=True, eq=False)
class Entry:
    """One defect."""

    name: str
    forms: list[Form]
    why: str = ""
    example_as_typed: str = ""
    evidence: str = ""
    is_undocumented: bool = False  # whether it takes a use that the library does not offer

    @cached_property
    def example(self) -> str:
        """A case that shows it, and so tells whether it has been fixed."""
        return self.example_as_typed and str(parse_case(self.example_as_typed))


@dataclass(frozen=True)
class KnownList:
    source: str  # what to call it in a message
    entries: list[Entry]
    met: Mapping[str, Version] = frozendict()  # the newest version tried, by component
