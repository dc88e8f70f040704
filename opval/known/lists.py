"""Reading lists of known failures."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import inf
from pathlib import Path

from yaml.nodes import MappingNode, Node

from opval.batch.document import Document
from opval.errors import BadInput
from opval.known.entries import Entry, Form, KnownList
from opval.known.versions import Releases, Version, parse_range, parse_version
from opval.known.when import When, parse_when
from opval.ops.common.case import parse_case
from opval.ops.common.files import REAL
from opval.ops.common.text import FLAG, one_of
from opval.registry import drivers
from opval.results import Fault, Fill

FORMAT_VERSION = 2
BUILTIN = "builtin"

_SUBJECTS = ("driver", "case", "test")
_PATTERNS = ("fault", "fill", "reason", "implementation", "isa")
_RELEASES = ("versions", "since", "fixed")
_FORM_KEYS = (*_SUBJECTS, *_PATTERNS, *_RELEASES, "of", "where", "when", "error", "share")
_ENTRY_KEYS = ("name", "why", "example", "evidence", "undocumented", "partial", "forms")
_CHOICES = {"fault": one_of("fault", list(Fault)), "fill": one_of("fill", list(Fill))}

type _Keys = dict[str, Node]


@cache
def shipped_list(engine: str, is_trusted: bool = False) -> KnownList:
    """A run trusts it, as checking every expression and example would double its start-up."""
    path = Path(__file__).parent.parent / "engines" / engine / "known_failures.yaml"
    return read_list(path, BUILTIN, is_trusted) if path.is_file() else KnownList(BUILTIN, [])


def chosen_lists(names: Sequence[str], engine: str) -> list[KnownList]:
    """Those of `--known-failures`, where "" stands for no list."""
    return [
        shipped_list(engine, is_trusted=True) if name == BUILTIN else read_list(Path(name))
        for name in dict.fromkeys(names or [BUILTIN])
        if name
    ]


def read_list(path: Path, source: str = "", is_trusted: bool = False) -> KnownList:
    reader = _Reader(path, is_trusted)
    top = reader.top("known_failures", ["met"], newest=FORMAT_VERSION)
    entries = [reader.entry(node) for node in reader.items(top["known_failures"][1])]
    return KnownList(
        source or str(path), entries, reader.met(top["met"][1]) if "met" in top else {}
    )


class _Reader(Document):
    def __init__(self, path: Path, is_trusted: bool) -> None:
        super().__init__(path)
        self._is_trusted = is_trusted

    def met(self, node: Node) -> dict[str, Version]:
        if not isinstance(node, MappingNode):
            return {"": self._parsed(node, parse_version)}
        pairs = self.fields(node).values()
        return {self.text(key): self._parsed(value, parse_version) for key, value in pairs}

    def entry(self, node: Node) -> Entry:
        keys = self._keys(node, (*_ENTRY_KEYS, *_FORM_KEYS))
        with self.at(node):
            forms = [self._form(keys)]
        for other in self.items(keys["forms"]) if "forms" in keys else []:
            with self.at(other):
                forms.append(self._form(_overridden(keys, self._keys(other, _FORM_KEYS))))
        return Entry(
            self._value(keys, "name", str, forms[0].subjects[0]),
            forms,
            self._value(keys, "why", str, ""),
            self._value(keys, "example", str if self._is_trusted else _canonical, ""),
            self._value(keys, "evidence", str, ""),
            self._value(keys, "undocumented", FLAG.parse, False),
        )

    def _form(self, keys: _Keys) -> Form:
        releases = self._releases(keys)
        if "fault" not in keys:
            raise BadInput("'fault' is missing")
        kinds = [key for key in _SUBJECTS if key in keys]
        if len(kinds) != 1 or bool(keys.keys() & {"where", "when"}) != (kinds == ["driver"]):
            raise BadInput(
                "an entry needs a 'case', a 'test', or a 'driver' with 'where' or 'when'"
            )
        subjects, where, when = self.texts(keys[kinds[0]]), {}, None
        if "case" in keys:
            subjects = list(map(_canonical, subjects))
        elif "driver" in keys:
            subjects = [driver.lower() for driver in subjects]
            for driver in subjects:
                if "where" in keys:
                    allowed = None if self._is_trusted else [*drivers[driver].parameters()]
                    given = self._keys(keys["where"], allowed)
                    where = {key: self.texts(value) for key, value in given.items()}
                if "when" in keys:
                    when = self._parsed(keys["when"], partial(self._when, driver))
        patterns = {key: self._patterns(key, keys[key]) for key in _PATTERNS if key in keys}
        # Version 1 could not say how large an error is.
        error = self._value(keys, "error", _parse_error, inf if self.version == 1 else None)
        if error is None and Fault.MISMATCH in patterns["fault"] and "test" not in keys:
            raise BadInput("a mismatch needs 'error': the largest relative one to excuse, or 'any'")
        return Form(
            subjects,
            releases,
            where,
            patterns,
            when,
            self._value(keys, "of", str, ""),
            error,
            self._value(keys, "share", _parse_share, 1.0),
            self._value(keys, "partial", FLAG.parse, False),
        )

    def _when(self, driver: str, text: str) -> When:
        parsed = cache(lambda: parse_when(text, drivers[driver].parameters()))
        return (lambda case: parsed()(case)) if self._is_trusted else parsed()

    def _releases(self, keys: _Keys) -> Releases:
        if "versions" in keys and keys.keys() & {"since", "fixed"}:
            raise BadInput("give either 'versions', or 'since' and perhaps 'fixed'")
        if "versions" in keys:
            return self._parsed(keys["versions"], parse_range)
        if "since" not in keys:
            raise BadInput("'since' or 'versions' is missing")
        since = self._parsed(keys["since"], parse_version)
        return Releases(since, fixed=self._value(keys, "fixed", parse_version, None))

    def _patterns(self, key: str, node: Node) -> list[str]:
        with self.at(node):
            texts = self.texts(node)
            return list(map(_CHOICES[key].parse, texts)) if key in _CHOICES else texts

    def _keys(self, node: Node, allowed: Sequence[str] | None) -> _Keys:
        return {key: value for key, (_, value) in self.fields(node, allowed).items()}

    def _value[T, D](self, keys: _Keys, key: str, parse: Callable[[str], T], default: D) -> T | D:
        return self._parsed(keys[key], parse) if key in keys else default

    def _parsed[T](self, node: Node, parse: Callable[[str], T]) -> T:
        with self.at(node):
            return parse(self.text(node))


def _overridden(keys: _Keys, changes: _Keys) -> _Keys:
    """A form that names its own cases or releases inherits nothing of the entry's."""
    replaced: set[str] = set()
    if changes.keys() & {*_SUBJECTS}:
        replaced |= {*_SUBJECTS, "where", "when"}
    if "versions" in changes:
        replaced |= {*_RELEASES}
    elif changes.keys() & {*_RELEASES}:
        replaced.add("versions")
    return {key: node for key, node in keys.items() if key not in replaced} | changes


def _canonical(text: str) -> str:
    return str(parse_case(text))


def _parse_error(text: str) -> float:
    if not (error := inf if text.lower() == "any" else REAL.parse(text)) >= 0:
        raise BadInput(f"an error is a number from 0 up, or 'any', not {text}")
    return error


def _parse_share(text: str) -> float:
    if not 0 < (share := REAL.parse(text)) <= 1:
        raise BadInput(f"a share is above 0 and at most 1, not {text}")
    return share
