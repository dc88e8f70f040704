"""The words of a command line and of the files that it includes, read from left to right."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from math import prod
from pathlib import Path
from typing import NamedTuple

from opval.batch.benchdnn import pasted
from opval.batch.benchdnn.drivers import driver_names, is_absent, is_driver, modelled, read_option
from opval.batch.limits import MAX_CASES, MAX_FILE_BYTES
from opval.errors import BadInput, unknown
from opval.ops.common.benchdnn.options import GLOBAL, WITHOUT_BEARING, Option

# Each of these replaces the other.
_RIVALS = {"impl": "skip-impl", "global-impl": "global-skip-impl"}
_RIVALS |= {second: first for first, second in _RIVALS.items()}
_NAME_FILES = ("--batch", "--case")
_MAX_DEPTH = 100
_MAX_INCLUDES = 100_000
_MAX_WORDS = 4 * MAX_CASES

# The options that have been set, each with its values.
type Settings = tuple[tuple[str, tuple[str, ...]], ...]
# Each word or pasted command of a file, with its place.
type _Words = list[tuple[str, str | pasted.Command]]


class Block(NamedTuple):
    """A problem, which stands for one case with each combination of the options' values."""

    place: str  # what an error's message starts with
    driver: str
    problem: str
    settings: Settings
    pattern: re.Pattern[str] | None
    variables: pasted.Variables


class Foreign(NamedTuple):
    """A command for one of the drivers that opval lacks."""

    driver: str
    words: list[str]
    variables: pasted.Variables


class Script:
    def __init__(self, inputs: Path | None = None) -> None:
        """`inputs` has a folder for each driver, where included files are looked for last."""
        self.blocks: list[Block | Foreign] = []
        self.files: dict[Path, _Words] = {}
        self._inputs = inputs
        self._driver = ""
        self._set: dict[str, tuple[str, ...]] = {}
        self._pattern: re.Pattern[str] | None = None
        self._variables: pasted.Variables = frozendict()
        self._foreign: Foreign | None = None
        self._open: list[Path] = []
        self._folders = {Path(): None}
        self._found: dict[str, Path] = {}
        self._resolve = cache(Path.resolve)
        self._cases = self._words = self._includes = 0

    def read_file(self, path: Path) -> None:
        self._use(_driver_of(path))
        if self._foreign:
            self._foreign.words.append(f"--batch={path}")
            self.files[self._resolve(path)] = []
            return
        self._include(path)
        if not self.blocks:
            raise BadInput(f"{path}:1: the file has no problem to run")

    def read_line(self, line: str) -> None:
        self._run("", pasted.read_command(line))
        if not self.blocks:
            raise BadInput("the line has no problem to run")

    def _run(self, place: str, command: pasted.Command) -> None:
        """A command takes no options from the file around it, and leaves none behind."""
        with _at(place):
            pasted.case_parameters(command.variables)
        around = self._driver, self._foreign, self._set, self._pattern, self._variables
        self._foreign, self._set, self._pattern, self._variables = None, {}, None, command.variables
        self._driver *= not is_absent(self._driver)
        self._follow((place, word) for word in command.words)
        self._driver, self._foreign, self._set, self._pattern, self._variables = around

    def _use(self, driver: str) -> None:
        self._driver, self._foreign = driver, None
        self._reset()
        if is_absent(driver):
            settings = [f"--{name}={','.join(values)}" for name, values in self._set.items()]
            self._foreign = Foreign(driver, [*settings, f"--{driver}"], self._variables)
            self.blocks.append(self._foreign)

    def _include(self, path: Path) -> None:
        if (real := self._resolve(path)) not in self.files:
            self.files[real] = _words(path)
        self._folders[path.parent] = None
        self._open.append(real)
        self._follow(self.files[real])
        self._open.pop()

    def _follow(self, words: Iterable[tuple[str, str | pasted.Command]]) -> None:
        for place, word in words:
            if isinstance(word, pasted.Command):
                self._run(place, word)
                continue
            with _at(place):
                included = self._take(place, word)
            if included:
                self._include(included)

    def _take(self, place: str, word: str) -> Path | None:
        """Act on a word, or return the file that it includes."""
        self._words += 1
        if self._words > _MAX_WORDS:
            raise BadInput(f"with its included files, the batch has over {_MAX_WORDS:,} words")
        name, equals, text = word[2:].partition("=")
        if word.startswith("--") and not equals and is_driver(name):
            if name != self._driver:
                self._use(name)
        elif self._foreign:
            self._foreign.words.append(self._for_benchdnn(word))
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
            path = self._locate(text)
            if not self._driver and is_absent(driver := _driver_of(path)):
                self._use(driver)
                return self._take(place, word)
            self._driver = self._driver or _driver_of(path)
            return path
        elif name == "match":
            self._pattern = _basic_regex(text) if text else None
        elif name not in WITHOUT_BEARING:
            if name not in GLOBAL:
                self._need_driver()
            name, values = read_option(modelled(self._driver), name, text)
            self._set[name] = values
            self._set.pop(_RIVALS.get(name, ""), None)
        return None

    def _for_benchdnn(self, word: str) -> str:
        """benchdnn does not know where opval looks for files, and goes on if one is missing."""
        option, _, name = word.partition("=")
        return f"{option}={self._search(name, option)}" if option in _NAME_FILES else word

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
        self.blocks.append(
            Block(place, self._driver, word, settings, self._pattern, self._variables)
        )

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
        return path

    def _search(self, name: str, option: str = "--batch") -> Path:
        """As benchdnn does: in the working folder, then beside each file read so far."""
        folders = [*self._folders, *([self._inputs / self._driver] if self._inputs else [])]
        try:
            return next(folder / name for folder in folders if (folder / name).is_file())
        except OSError as error:
            raise BadInput(f"{option}={name}: {error.strerror}") from None
        except StopIteration:
            places = ", ".join(map(str, folders))
            raise BadInput(f"{option}={name}: no such file in {places}") from None


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}{error}") from None


def _driver_of(path: Path) -> str:
    """By the folder, else by a name such as `test_conv_ci` or `my_conv_shapes`."""
    words = re.split(r"[^a-z]+", path.name.lower())
    if is_driver(folder := path.absolute().parent.name):
        return folder
    if words[0] in ("test", "harness") and words[1:] and is_driver(words[1]):
        return words[1]
    named = set(filter(modelled, words))
    return named.pop() if len(named) == 1 else ""


def _words(path: Path) -> _Words:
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
    words: _Words = []
    parts: list[str] = []  # of the last word, while the next may be joined to it
    continues, is_report = False, pasted.is_report(text)

    def end_word() -> None:
        if parts:
            words[-1] = words[-1][0], "".join(parts)
            parts.clear()

    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        place = f"{path}:{number}: "
        if not continues and pasted.is_pasted(line):
            end_word()
            command = [line]
            while command[-1].endswith("\\"):
                command.append(next(lines, (0, ""))[1])
            with _at(place):
                words.append((place, pasted.read_command("\n".join(command))))
        elif not (is_report and pasted.is_other_output(line)):
            for word in takewhile(lambda word: word[0] != "#", line.split()):
                if not parts or not (continues or word == "\\"):
                    end_word()
                    words.append((place, ""))
                parts.append(word.removesuffix("\\"))
                continues = word.endswith("\\")
    end_word()
    return words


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
