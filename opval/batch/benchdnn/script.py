"""The words of a command line and of the files that it includes, read from left to right."""

import re
import shlex
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import takewhile
from math import prod
from pathlib import Path
from typing import NamedTuple

from opval.batch.benchdnn.drivers import driver_names, is_absent, is_driver, modelled, read_option
from opval.batch.limits import MAX_CASES, MAX_FILE_BYTES
from opval.errors import BadInput, unknown
from opval.ops.common.benchdnn.options import GLOBAL, WITHOUT_BEARING, Option

# Each of these replaces the other.
_RIVALS = {"impl": "skip-impl", "global-impl": "global-skip-impl"}
_RIVALS |= {second: first for first, second in _RIVALS.items()}
_MAX_DEPTH = 100
_MAX_INCLUDES = 100_000
_MAX_WORDS = 4 * MAX_CASES

# The options that have been set, each with its values.
type Settings = tuple[tuple[str, tuple[str, ...]], ...]


class Block(NamedTuple):
    """A problem, which stands for one case with each combination of the options' values."""

    place: str  # what an error's message starts with
    driver: str
    problem: str = ""  # empty for a driver that opval lacks
    settings: Settings = ()
    pattern: re.Pattern[str] | None = None


class Script:
    def __init__(self, inputs: Path | None = None) -> None:
        """`inputs` has a folder for each driver, where included files are looked for last."""
        self.blocks: list[Block] = []
        self.files: dict[Path, list[tuple[str, str]]] = {}
        self._inputs = inputs
        self._driver = ""
        self._set: dict[str, tuple[str, ...]] = {}
        self._pattern: re.Pattern[str] | None = None
        self._open: list[Path] = []
        self._folders = {Path(): None}
        self._found: dict[str, Path] = {}
        self._resolve = cache(Path.resolve)
        self._cases = self._words = self._includes = 0

    def read_file(self, path: Path) -> None:
        self._driver = _driver_of(path)
        self._include(path)
        if not self.blocks:
            raise BadInput(f"{path}:1: the file has no problem to run")

    def read_line(self, line: str) -> None:
        try:
            words = shlex.split(line.replace("\\\n", ""))
        except ValueError as error:
            raise BadInput(str(error).lower()) from None
        self._follow(("", word) for word in words[not words[0].startswith("-") :])
        if not self.blocks and is_absent(self._driver):
            self.blocks.append(Block("", self._driver))
        if not self.blocks:
            raise BadInput("the line has no problem to run")

    def _include(self, path: Path) -> None:
        if (real := self._resolve(path)) not in self.files:
            self.files[real] = _words(path)
        self._folders[path.parent] = None
        self._open.append(real)
        self._follow(self.files[real])
        self._open.pop()

    def _follow(self, words: Iterable[tuple[str, str]]) -> None:
        for place, word in words:
            try:
                included = self._take(place, word)
            except BadInput as error:
                raise BadInput(f"{place}{error}") from None
            if included:
                self._include(included)

    def _take(self, place: str, word: str) -> Path | None:
        """Act on a word, or return the file that it includes."""
        self._words += 1
        if self._words > _MAX_WORDS:
            raise BadInput(f"with its included files, the batch has over {_MAX_WORDS:,} words")
        name, equals, text = word[2:].partition("=")
        if word.startswith("--") and not equals and is_driver(name):
            if word[2:] != self._driver:
                self._driver = word[2:]
                self._reset()
        elif is_absent(self._driver):
            if not self.blocks or self.blocks[-1].driver != self._driver:
                self.blocks.append(Block(place, self._driver))
        elif not word.startswith("--"):
            if not (word.startswith("-v") and word[2:].isdigit()):
                self._add(place, word)
        elif word == "--reset":
            self._reset()
        elif not equals:
            if name in self._options or name in ("batch", "match"):
                raise BadInput(f"{word} needs `=` and its value, with no space between")
            raise unknown("driver", word, [f"--{known}" for known in (*driver_names(), "reset")])
        elif name == "batch":
            return self._locate(text)
        elif name == "match":
            self._pattern = _basic_regex(text) if text else None
        elif name not in WITHOUT_BEARING:
            if name not in GLOBAL:
                self._need_driver()
            name, values = read_option(modelled(self._driver), name, text)
            self._set[name] = values
            self._set.pop(_RIVALS.get(name, ""), None)
        return None

    @property
    def _options(self) -> Mapping[str, Option]:
        return model.options if (model := modelled(self._driver)) else GLOBAL

    def _reset(self) -> None:
        self._set = {name: values for name, values in self._set.items() if name in GLOBAL}
        self._pattern = None

    def _need_driver(self) -> None:
        if not self._driver:
            where = ", or keep the file in a folder named after it" * bool(self._open)
            raise BadInput(f"no benchdnn driver is named; start with one such as --conv{where}")

    def _add(self, place: str, word: str) -> None:
        if self._open and (word.endswith(":") or word == "-"):
            raise BadInput(f"{word!r} is no benchdnn problem; a YAML batch's name ends in .yaml")
        self._need_driver()
        settings = tuple(item for item in self._set.items() if self._has_bearing(item[0]))
        self._cases += prod([len(values) for _, values in settings])
        if self._cases > MAX_CASES:
            raise BadInput(f"the batch expands to more than {MAX_CASES:,} cases")
        self.blocks.append(Block(place, self._driver, word, settings, self._pattern))

    def _has_bearing(self, name: str) -> bool:
        needed = self._options[name].needs
        return not needed or bool({*self._set.get(needed, ())} - {self._options[needed].default})

    def _locate(self, name: str) -> Path:
        path = self._found.get(name) or self._found.setdefault(name, self._search(name))
        if (real := self._resolve(path)) in self._open:
            cycle = [*self._open[self._open.index(real) :], path]
            raise BadInput(f"a file includes itself: {' -> '.join(file.name for file in cycle)}")
        self._includes += 1
        if len(self._open) >= _MAX_DEPTH or self._includes > _MAX_INCLUDES:
            limits = f"{_MAX_DEPTH} deep or {_MAX_INCLUDES:,} times"
            raise BadInput(f"files are included more than {limits}")
        self._driver = self._driver or _driver_of(path)
        return path

    def _search(self, name: str) -> Path:
        """As benchdnn does: in the working folder, then beside each file read so far."""
        folders = [*self._folders, *([self._inputs / self._driver] if self._inputs else [])]
        try:
            return next(folder / name for folder in folders if (folder / name).is_file())
        except OSError as error:
            raise BadInput(f"--batch={name}: {error.strerror}") from None
        except StopIteration:
            places = ", ".join(map(str, folders))
            raise BadInput(f"--batch={name}: no such file in {places}") from None


def _driver_of(path: Path) -> str:
    """By the folder, else by a name such as `test_conv_ci` or `my_conv_shapes`."""
    words = re.split(r"[^a-z]+", path.name.lower())
    if is_driver(folder := path.absolute().parent.name):
        return folder
    if words[0] in ("test", "harness") and words[1:] and is_driver(words[1]):
        return words[1]
    named = set(filter(modelled, words))
    return named.pop() if len(named) == 1 else ""


def _words(path: Path) -> list[tuple[str, str]]:
    """Each with its place. A word that starts with `#` ends the line, and `\\` joins two words."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    if len(text) > MAX_FILE_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    if "\0" in text:
        raise BadInput(f"{path}:1: not UTF-8 text")
    words: list[tuple[str, list[str]]] = []
    continues = False
    for number, line in enumerate(text.split("\n"), 1):
        place = f"{path}:{number}: "
        for word in takewhile(lambda word: word[0] != "#", line.split()):
            if not words or not (continues or word == "\\"):
                words.append((place, []))
            words[-1][1].append(word.removesuffix("\\"))
            continues = word.endswith("\\")
    return [(place, "".join(parts)) for place, parts in words]


def _basic_regex(pattern: str) -> re.Pattern[str]:
    """POSIX's basic syntax, in which `+?|(){}` are operators only after a backslash."""

    def convert(found: re.Match[str]) -> str:
        token = found[0]
        if token[0] == "[":
            if "[:" in token[1:]:
                raise BadInput(f"--match={pattern}: opval has no classes such as [[:digit:]]")
            return "[" + re.sub(r"[\\\[&~|]", r"\\\g<0>", token[1:])
        if token[-1] in "+?|(){}":
            return token[1:] or "\\" + token
        return token

    # A leading `.*` changes nothing in a search but its speed.
    converted = re.sub(r"\[\^?\]?[^]]*\]|\\.|[+?|(){}]", convert, pattern.removeprefix(".*"))
    try:
        return re.compile(converted)
    except (re.error, OverflowError) as error:
        raise BadInput(f"--match={pattern}: not a regular expression: {error}") from None
