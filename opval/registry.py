"""Drivers, engines and op tests by name, loaded on demand. Plug-ins register here too."""

import importlib
import pkgutil
import re
import runpy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from pathlib import Path
from typing import TYPE_CHECKING, Any
lazy import traceback
lazy from importlib.metadata import EntryPoint, entry_points

from opval.errors import BadInput, unknown
lazy from opval.float_mode import library_mode

if TYPE_CHECKING:
    from opval.engines.common.protocol import Engine, EngineOptions
    from opval.ops.common.case import Case
    from opval.reference.common.trial import Reference

additions: list[str] = []  # the name of everything that has been registered


class Table[T]:
    """The modules of a package (or one attribute of each) by name, so a new one is a new file."""

    def __init__(self, kind: str, package: str, attribute: str = "") -> None:
        self._kind, self._package, self._attribute = kind, package, attribute
        self._loaded: dict[str, T] = {}

    @cached_property
    def _built_in(self) -> set[str]:
        path = importlib.import_module(self._package).__path__
        return {module.name for module in pkgutil.iter_modules(path)} - {"common"}

    def names(self) -> list[str]:
        return sorted(self._built_in | self._loaded.keys())

    def __contains__(self, name: str) -> bool:
        return name in self._loaded or name in self._built_in

    def require(self, name: str) -> None:
        if name not in self:
            raise unknown(self._kind, name, self.names())

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self.require(name)
            module: Any = importlib.import_module(f"{self._package}.{name}")
            self._loaded[name] = getattr(module, self._attribute) if self._attribute else module
        return self._loaded[name]

    def register(self, name: str, value: T) -> None:
        if name in self:
            raise BadInput(f"the {self._kind} name {name!r} is taken")
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):  # users' names are read in lower case
            raise BadInput(f"the {self._kind} name {name!r} must be as in my_{self._kind}2")
        self._loaded[name] = value
        additions.append(name)


drivers: Table[type[Case]] = Table("driver", "opval.ops", "CASE")
references: Table[Reference] = Table("reference", "opval.reference")
engines: Table[Callable[[EngineOptions], Engine]] = Table("engine", "opval.engines", "open_engine")


@dataclass(frozen=True)
class OpTest:
    """Either `cases`, which yields their texts, or `behaviour`, which asserts on an engine."""

    name: str
    cases: Callable[[], Iterable[str]] | None = None
    behaviour: Callable[[Engine], None] | None = None

    @property
    def needs_device(self) -> bool:
        return self.name.endswith("_buffer")


_op_tests: dict[str, OpTest] = {}


def case_test[Texts: Callable[[], Iterable[object]]](function: Texts) -> Texts:
    """Register a function that yields cases or their texts, under its own name."""

    def cases() -> list[str]:
        with _blaming(""):
            return list(map(str, function()))

    _add(OpTest(function.__name__, cases=cases))
    return function


def behaviour_test(function: Callable[[Engine], None]) -> Callable[[Engine], None]:
    """Register a function that a worker calls with its engine. AssertionError is a mismatch."""
    if any(
        test(function) for test in (isgeneratorfunction, iscoroutinefunction, isasyncgenfunction)
    ):
        raise BadInput(f"{function.__name__} yields or is async, so calling it would check nothing")
    _add(OpTest(function.__name__, behaviour=function))
    return function


def _add(test: OpTest) -> None:
    if _op_tests.setdefault(test.name, test) is not test:
        raise BadInput(f"the op test name {test.name!r} is taken")
    additions.append(test.name)


def op_tests() -> dict[str, OpTest]:
    for suite in Table[object]("suite", "opval.suites").names():
        importlib.import_module(f"opval.suites.{suite}")
    return dict(sorted(_op_tests.items()))


ENTRY_POINTS = "opval.plugins"
_plugins: set[str] = set()


def load_plugins(paths: Iterable[str]) -> None:
    """Import each installed plug-in and run each file, once, so that they register their parts."""
    for entry in _installed():
        _load(f"{entry.name} ({entry.value})", partial(_enter, entry))
    for path in paths:
        _load(path, partial(_run_file, path))


def has_plugins() -> bool:
    return bool(_plugins)


@cache
def _installed() -> list[EntryPoint]:
    return sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name)


def _load(name: str, run: Callable[[], object]) -> None:
    if name in _plugins:
        return
    _plugins.add(name)
    op_tests()  # so that a clash of names is laid at the plug-in's door
    with _blaming(f"plug-in {name}: "), library_mode.loading():
        run()


def _enter(entry: EntryPoint) -> None:
    if callable(target := entry.load()):
        target()


def _run_file(path: str) -> None:
    before = len(additions)
    runpy.run_path(path)
    if len(additions) == before:
        raise BadInput("it registers no engine, kernel, driver or op test")


@contextmanager
def _blaming(culprit: str) -> Iterator[None]:
    """Others' code must end in a message, not in a traceback or an exit status of its own."""
    try:
        yield
    except (Exception, SystemExit) as error:
        ours = str(Path(__file__).parent), "<frozen", "<string>"
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
        theirs = [frame for frame in theirs if "importlib" not in Path(frame.filename).parts]
        place = f" ({Path(theirs[-1].filename).name}:{theirs[-1].lineno})" if theirs else ""
        kind = "" if isinstance(error, BadInput) else f"{type(error).__name__}: "
        raise BadInput(f"{culprit}{kind}{error}{place}") from error
