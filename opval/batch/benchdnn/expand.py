"""From a script's problems and options to cases."""

import shlex
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from opval.batch.benchdnn.drivers import modelled, read_problem
from opval.batch.benchdnn.pasted import case_parameters, show_command
from opval.batch.benchdnn.script import Block, Foreign, Script, Settings
from opval.errors import BadInput
from opval.ops.common.benchdnn import Frame
from opval.ops.common.benchdnn.problems import Overrides
from opval.ops.common.benchdnn.skips import Skip
from opval.ops.common.case import Case
from opval.registry import drivers
from opval.results import Task

_NO_DRIVER = (
    "opval has no counterpart of benchdnn's {} driver; build oneDNN with -DONEDNN_BUILD_TESTS=ON, "
    "and give --engine=onednn --benchdnn-program=build/tests/benchdnn/benchdnn"
)

# Parameters of a case, or the reason why there is none.
type Parameters = dict[str, Any] | str


class _Row(NamedTuple):
    """One value of each option."""

    line: str
    overrides: Overrides
    parameters: Parameters


def expand(script: Script) -> Iterator[tuple[str, Case] | Task]:
    """Each case with its problem's name, repeats too; or a task that says why it is skipped."""
    for block in script.blocks:
        if isinstance(block, Foreign):
            text = show_command(block.variables, shlex.join(block.words))
            yield Task(text, block.driver, skip_reason=_NO_DRIVER.format(block.driver))
            continue
        try:
            yield from _cases(block)
        except BadInput as error:
            raise BadInput(f"{block.place}{error}") from None


def _cases(block: Block) -> Iterator[tuple[str, Case] | Task]:
    driver, kind = block.driver, drivers[block.driver]
    asked = {key: kind.parse_value(key, v) for key, v in case_parameters(block.variables).items()}
    frame = read_problem(driver, block.problem).frame
    for line, overrides, parameters in _rows(driver, block.settings, frame):
        problem = read_problem(driver, block.problem, overrides)
        if block.pattern and not block.pattern.search(f"{line} {problem.text}"):
            continue
        sizes = _sizes(driver, block.problem, overrides)
        if isinstance(parameters, str) or isinstance(sizes, str):
            reason = str(parameters if isinstance(parameters, str) else sizes)
        else:
            try:
                yield problem.name, kind.from_values(asked | parameters | sizes)
                continue
            except BadInput as error:
                reason = _refusal(error)
        text = show_command(block.variables, f"{line} {problem.text}")
        yield Task(text, driver, problem.name, skip_reason=reason)


@lru_cache(64)
def _rows(driver: str, settings: Settings, frame: Frame) -> list[_Row]:
    """The same few combinations serve a whole file of shapes."""
    model = modelled(driver)
    assert model
    options, defaults, given = model.options, model.defaults, dict(settings)
    names = [name for name in options if name in given]
    rows = []
    for places in product(*(enumerate(given[name]) for name in names)):
        chosen = dict(zip(names, places, strict=True))
        row = {name: text for name, (_, text) in chosen.items() if text != defaults[name]}
        idle = [name for name in names if options[name].needs not in ("", *row)]
        if any(chosen[name][0] for name in idle):  # their values do not multiply the cases
            continue
        row = {name: text for name, text in row.items() if name not in idle}
        overrides = frozendict({name: row.pop(name) for name in [*row] if options[name].is_size})
        line = " ".join([f"--{driver}", *(f"--{name}={text}" for name, text in row.items())])
        try:
            parameters = _parsed(driver, model.parameters(row, frame))
        except Skip as skip:
            parameters = str(skip)
        rows.append(_Row(line, overrides, parameters))
    return rows


@lru_cache(4096)
def _sizes(driver: str, problem: str, overrides: Overrides) -> Parameters:
    return _parsed(driver, read_problem(driver, problem, overrides).values)


def _parsed(driver: str, texts: Mapping[str, str]) -> Parameters:
    try:
        return {key: drivers[driver].parse_value(key, text) for key, text in texts.items()}
    except BadInput as error:
        return _refusal(error)


def _refusal(error: BadInput) -> str:
    return f"opval has no such case: {error}"
