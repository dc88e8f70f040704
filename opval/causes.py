"""Grouping failures by likely cause, from their results alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from opval.results import Failure, Fault, Fill, Result, Severity

# While there are more causes than this, weaker likenesses join them too.
_FEW = 12
# A kernel that fails with more algorithms than this has one fault, and not one in each.
_ALGORITHMS = 3
# A fault on ordinary data shows only on edge data in a few of its cases.
_STRAY_SHARE = 0.1
_NAMED = 3

_WORDS = {
    Fault.MISMATCH: "wrong values",
    Fault.UNWRITTEN: "output never written",
    Fault.OUT_OF_BOUNDS: "access out of bounds",
    Fault.INPUT_MODIFIED: "input modified",
    Fault.TIMEOUT: "timeout",
}


class Symptom(NamedTuple):
    fault: Fault | None = None
    wording: str = ""
    needs_edge_data: bool = False


class Signature(NamedTuple):
    """Failures that have the same one are likely to have one cause."""

    symptom: Symptom
    driver: str = ""
    family: str = ""


def signature(result: Result) -> Signature:
    failure, task = _failure(result), result.task
    if failure.known:
        return Signature(Symptom(wording=failure.known))
    symptom = Symptom(failure.fault, _wording(failure), failure.severity is Severity.SPECIAL)
    if failure.fault is Fault.ERROR and (failure.details or not result.implementation):
        return Signature(symptom)  # a line of code, or a status that no kernel can be blamed for
    return Signature(symptom, task.driver or task.text, _family(result.implementation))


def _family(implementation: str) -> str:
    """One kernel is often built for several instruction sets or layouts, which end its name."""
    return re.sub(r"[:,][^:,]*$", "", implementation)


@dataclass(frozen=True)
class Cause:
    results: list[Result]

    @cached_property
    def smallest(self) -> Result:
        """Among those of the worst severity."""
        return min(
            self.results,
            key=lambda r: (_failure(r).severity.rank, r.task.memory, len(r.task.text), r.task.text),
        )

    @property
    def severity(self) -> Severity:
        return _failure(self.smallest).severity

    @cached_property
    def shared(self) -> list[str]:
        """The parameters that all its cases have."""
        common = set.intersection(*(set(_traits(result)) for result in self.results))
        found = [trait for trait in _traits(self.smallest) if trait in common]
        keys = {trait.partition("=")[0] for trait in found if "*" not in trait}
        return [trait for trait in found if "*" not in trait or trait.partition("=")[0] not in keys]

    @property
    def title(self) -> str:
        """Where it lies, what happens, and what its cases share."""
        failure, failures = _failure(self.smallest), [*map(_failure, self.results)]
        where = _names(result.task.driver or result.task.text for result in self.results)
        names = [result.implementation for result in self.results]
        if implementations := _names(map(_family, names) if len(set(names)) > 1 else names):
            where += f" ({implementations})"
        is_plain = self.smallest.task.driver and failure.fault in _WORDS and not _wording(failure)
        what = _WORDS[failure.fault] if is_plain else failure.reason
        if failure.fault is Fault.MISMATCH:
            if fills := [fill for fill in Fill if any(f.fill is fill for f in failures)]:
                what += f" on {' or '.join(fills)} data"
            if sizes := [f.error for f in failures if f.error]:
                what += f", largest error: {max(sizes, key=lambda size: size.over_bound)}"
        shared = f"; all with {' '.join(self.shared)}" if self.shared else ""
        return f"{where}: {what}{shared}"


def causes(results: Iterable[Result]) -> list[Cause]:
    """Worst first, and then the most common. A result that has no failure is left out."""
    alike: defaultdict[Signature, list[Result]] = defaultdict(list)
    for result in results:
        if result.failures:
            alike[signature(result)].append(result)
    for key in [key for key in alike if key.symptom.needs_edge_data]:
        ordinary = key._replace(symptom=key.symptom._replace(needs_edge_data=False))
        if len(alike[key]) <= _STRAY_SHARE * len(alike.get(ordinary, ())):
            alike[ordinary] += alike.pop(key)
    found = [cause for key, members in alike.items() for cause in _by_algorithm(key, members)]
    found = _joined(found, _same_post_op, most=0)
    for likeness in (_same_kind_of_case, _same_algorithm, _same_kernel, _same_driver):
        found = _joined(found, likeness, most=_FEW)
    return sorted(found, key=lambda c: (c.severity.rank, -len(c.results), c.smallest.task.text))


def _by_algorithm(key: Signature, results: list[Result]) -> list[Cause]:
    parts: defaultdict[str, list[Result]] = defaultdict(list)
    for result in results:
        parts[_parameters(result).get("alg", "").partition(":")[0]].append(result)
    is_split = key.symptom.fault is Fault.MISMATCH and len(parts) <= _ALGORITHMS
    return [*map(Cause, parts.values())] if is_split else [Cause(results)]


def _joined(found: list[Cause], likeness: Callable[[Cause], Hashable], most: int) -> list[Cause]:
    """Join those of one symptom and one true `likeness`, largest sets first, down to `most`."""
    sets: defaultdict[Hashable, list[Cause]] = defaultdict(list)
    for place, cause in enumerate(found):
        key = likeness(cause)
        sets[(signature(cause.smallest).symptom, key) if key else place].append(cause)
    count, kept = len(found), []
    for members in sorted(sets.values(), key=len, reverse=True):
        if count > most and len(members) > 1:
            kept.append(Cause([result for cause in members for result in cause.results]))
            count -= len(members) - 1
        else:
            kept += members
    return kept


def _same_post_op(cause: Cause) -> Hashable:
    """All drivers share the code of a post-op."""
    post_ops = {_parameters(result).get("post_ops", "") for result in cause.results}
    return _shared(cause, "post_ops") if "" not in post_ops else ()


def _same_kind_of_case(cause: Cause) -> Hashable:
    traits = _shared(cause, "alg", "dir", "dtype", "zero_points", "scales")
    return traits and (cause.smallest.task.driver, traits)


def _same_algorithm(cause: Cause) -> Hashable:
    return _shared(cause, "alg") and (cause.smallest.task.driver, _shared(cause, "alg"))


def _same_kernel(cause: Cause) -> Hashable:
    """Products of one type often share one, whatever their driver."""
    is_product = cause.smallest.task.text.partition(" shape=")[2].partition(" ")[0].count(":") == 1
    dtype = _parameters(cause.smallest).get("dtype", "").partition(":")[0]
    return is_product and _shared(cause, "dtype") and not _shared(cause, "alg") and dtype


def _same_driver(cause: Cause) -> Hashable:
    return not _shared(cause, "alg") and cause.smallest.task.driver


def _shared(cause: Cause, *keys: str) -> tuple[str, ...]:
    return tuple(trait for trait in cause.shared if trait.partition("=")[0] in keys)


def _failure(result: Result) -> Failure:
    assert result.failure
    return result.failure


def _wording(failure: Failure) -> str:
    """What its reason says beyond its fault, without where, how far and how many."""
    if failure.fault is Fault.ERROR:
        frames = [line for line in failure.details if line.lstrip().startswith('File "')]
        if frames:  # of an exception, whose message may well describe the case
            return failure.reason.partition(":")[0] + frames[-1]
    elif failure.fault is not Fault.CRASH:
        kinds = re.search(r"biased|padding not zero|probe|^failed: .*", failure.reason)
        return kinds[0] if kinds else ""
    return re.sub(r"\b(0x[0-9a-f]+|[0-9][0-9x]*)\b", "", failure.reason)


def _parameters(result: Result) -> dict[str, str]:
    pairs = (word.partition("=") for word in result.task.text.split())
    return {key: value for key, _, value in pairs if value}


def _traits(result: Result) -> list[str]:
    """Its parameters, and the parts of those that are lists, written as globs."""
    parameters = _parameters(result)
    traits = [f"{key}={value}" for key, value in parameters.items() if key != "shape"]
    if dtype := parameters.get("dtype"):
        traits.append(f"dtype={dtype.partition(':')[0]}*")
    names = (op.partition(":")[0] for op in parameters.get("post_ops", "").split("+") if op)
    traits += dict.fromkeys(f"post_ops=*{name}*" for name in names)
    condition = result.task.condition
    flags = {"--isa": condition.isa, "--threads": condition.threads}
    return traits + [f"{flag}={value}" for flag, value in flags.items() if value]


def _names(names: Iterable[str]) -> str:
    """The most common ones."""
    counts = Counter(filter(None, names))
    shown = [name for name, _ in counts.most_common(_NAMED if len(counts) <= _NAMED else 2)]
    return ", ".join(shown) + f" and {len(counts) - len(shown)} more" * (len(shown) < len(counts))
