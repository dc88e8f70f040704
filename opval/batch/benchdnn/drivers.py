"""benchdnn's drivers by name, and reading their options and problems."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from opval.errors import BadInput, unknown
from opval.ops.common.benchdnn import Driver, Frame, Values
from opval.ops.common.benchdnn.options import GLOBAL, WITHOUT_BEARING
from opval.ops.common.benchdnn.problems import Overrides
from opval.registry import Table

# Those that opval knows by name even if no module of `ops` stands for them.
_OTHERS = ("brgemm", "graph", "sdpa", "self")
_MODULES = Table[object]("driver", "opval.ops")


@cache
def modelled(name: str) -> Driver | None:
    return getattr(_MODULES[name], "BENCHDNN", None) if name in _MODULES else None


def is_absent(name: str) -> bool:
    """Whether benchdnn has this driver and opval has not."""
    return name in _OTHERS and not modelled(name)


def is_driver(name: str) -> bool:
    return name in _OTHERS or bool(modelled(name))


def driver_names() -> list[str]:
    return sorted(filter(is_driver, {*_MODULES.names(), *_OTHERS}))


@lru_cache(4096)
def read_option(driver: Driver | None, name: str, text: str) -> tuple[str, tuple[str, ...]]:
    """Its usual name and its values. With no driver yet, only a global option is known."""
    options = driver.options if driver else GLOBAL
    name = driver.old_names.get(name, name) if driver else name
    if name == "cfg" and name not in options and "dt" in options:
        name, text = "dt", ",".join(map(_types_of_configuration, text.split(",")))
    if name not in options:
        names = [*options, *WITHOUT_BEARING, "batch", "match", "reset"]
        raise unknown("option", f"--{name}", (f"--{known}" for known in names))
    option = options[name]
    if not text:
        return name, (option.default,)
    try:
        return name, tuple(map(option.read, text.split(",") if option.is_list else [text]))
    except BadInput as error:
        raise BadInput(f"--{name}: {error}") from None


def _types_of_configuration(text: str) -> str:
    """Before oneDNN 3.2, u8:s8:f32 was --cfg=u8s8f32. A suffix chose only how benchdnn fills."""
    types = re.sub("_(wino|no_limits|full)$", "", text.lower())
    return re.sub("(?<=[0-9])(?=[a-z])", ":", types)


class Problem(NamedTuple):
    text: str  # as benchdnn prints it, which is what --match sees
    name: str
    frame: Frame
    values: Values


@lru_cache(4096)
def read_problem(driver: str, word: str, overrides: Overrides = frozendict()) -> Problem:
    body, _, name = word.partition("n")
    found = modelled(driver)
    assert found
    try:
        text, sizes = found.problem.read(body.removesuffix("_"), overrides)
    except BadInput as error:
        raise BadInput(f"{word!r} is no {driver} problem: {error}") from None
    return Problem(text + (name and found.problem.name_mark + name), name.strip('"'), *sizes)
