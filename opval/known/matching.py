"""Marking a run's failures that are known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from opval.known.entries import Entry, Form, KnownList, component_version
from opval.known.lists import BUILTIN
from opval.known.versions import show_version
from opval.results import EngineInfo, Result, Status


class KnownFailures:
    def __init__(self, lists: Sequence[KnownList], info: EngineInfo) -> None:
        self._info = info
        self._by_subject: defaultdict[str, list[tuple[Entry, Form]]] = defaultdict(list)
        for entry in (entry for each in lists for entry in each.entries):
            for form in entry.forms:
                if form.applies_to(info):
                    for subject in form.subjects:
                        self._by_subject[subject].append((entry, form))
        self._passing: Counter[str] = Counter()
        self._failing: set[str] = set()
        # What the user should know about how well the lists fit this library.
        self.notes = [note for each in lists for note in _notes(each, info)]

    def mark(self, result: Result) -> None:
        """Name the entry in each failure that one excuses."""
        if result.status is Status.SKIPPED:
            return
        text = result.task.text
        for entry, form in (pair for key in (result.task.driver, text) for pair in self._for(key)):
            must_fail = entry.example in ("", text) and not form.is_partial
            if (result.failures or must_fail) and form.covers(result, self._info):
                self._passing[entry.name] += result.status is Status.PASSED
                for failure in form.excused(result.failures):
                    if not failure.known:
                        failure.known, failure.why = entry.name, entry.why
                    self._failing.add(entry.name)

    def _for(self, subject: str) -> Sequence[tuple[Entry, Form]]:
        return self._by_subject.get(subject, ())

    def no_longer_failing(self) -> dict[str, int]:
        """The entries that excused nothing, with how many cases passed that should have failed."""
        return {name: n for name, n in self._passing.items() if n and name not in self._failing}


def _notes(known: KnownList, info: EngineInfo) -> Iterator[str]:
    who = "opval" if known.source == BUILTIN else known.source
    for component, newest in known.met.items():
        if (version := component_version(info, component)) > newest:
            yield (
                f"{component or info.product} {show_version(version)} is newer than any that {who} "
                f"has met ({show_version(newest)}); defects not seen fixed are taken as still there"
            )
    forms = [form for entry in known.entries for form in entry.forms]
    if known.source != BUILTIN and forms and not any(form.applies_to(info) for form in forms):
        listed = ", ".join(list(dict.fromkeys(str(form.releases) for form in forms))[:3])
        yield (
            f"{known.source} is for another version ({listed}), "
            f"so it excuses nothing on {info.product} {info.version}"
        )
