"""Flags that several commands share, and how their values are read."""

from collections.abc import Callable
from enum import StrEnum
from math import isnan
from pathlib import Path
from typing import Any

import click

from opval.errors import BadInput, unknown
from opval.ops.common.implementations import PATTERNS
from opval.planning.settings import GivenSeconds, Settings
from opval.results import Fill

FILE = click.Path(path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class _Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isnan(seconds := super().convert(value, param, ctx)):  # which no range rules out
            self.fail(f"{value} is not a number of seconds.", param, ctx)
        return seconds


SECONDS = _Seconds(0, 10**9, min_open=True)


def split_commas(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
    """Every item of every use of a flag, or None if it was not used."""
    if not values:
        return None
    # A file's name may hold a comma.
    items = (item for v in values for item in ([v] if Path(v).is_file() else v.split(",")))
    return [item.strip() for item in items if item.strip()]


def _items(values: tuple[str, ...]) -> list[str]:
    return [item.strip().lower() for value in values for item in value.split(",")]


def members_of[E: StrEnum](kind: type[E], default: tuple[E, ...]) -> Callable[..., tuple[E, ...]]:
    """A callback that reads a list of them, in any order."""

    def read(
        context: click.Context, option: click.Parameter, given: tuple[str, ...]
    ) -> tuple[E, ...]:
        names = _items(given)
        if strange := [name for name in names if name not in ("all", *kind)]:
            raise unknown(kind.__name__.lower(), strange[0], ["all", *kind])
        return tuple(member for member in kind if {member, "all"} & {*names}) or default

    return read


def _thread_counts(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    kind: click.ParamType[Any] = click.IntRange(1, 1024)
    counts = (kind(item, option, context) for item in _items(given))
    return tuple(dict.fromkeys(counts)) or Settings.thread_counts


def _patterns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    # A name is copied from a report, spaces and all, or a list is typed with them.
    items = [item.strip().replace(" ", "?") for value in given for item in value.split(",")]
    try:
        return PATTERNS.parse(",".join(filter(None, items)) or "none")
    except BadInput as error:
        raise click.BadParameter(str(error)) from None


def _absolute(context: click.Context, option: click.Parameter, paths: tuple[Path, ...]) -> Any:
    return tuple(str(path.absolute()) for path in paths)


def stacked[F: Callable[..., Any]](*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


library_option = click.option(
    "--library", default="", metavar="PATH", help="The exact shared library to test."
)
plugin_option = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_absolute,
    help="A Python file that brings kernels, engines, drivers or op tests.",
)

# Named as the fields of Settings.
checking_options = stacked(
    click.option(
        "--engine",
        envvar="OPVAL_ENGINE",
        metavar="NAME",
        help="What to test: cpu (NumPy, the default) or one of `opval engines`. $OPVAL_ENGINE too.",
    ),
    click.option("--device", default="", metavar="N", help="The engine's device."),
    click.option(
        "--threads",
        "thread_counts",
        multiple=True,
        callback=_thread_counts,
        metavar="N,...",
        help="The library's threads in each worker (1). A list repeats the work with each.",
    ),
    click.option(
        "--isa",
        "isas",
        multiple=True,
        callback=lambda context, option, given: tuple(dict.fromkeys(_items(given))),
        metavar="all|NAME,...",
        help="Hold oneDNN to an instruction set, such as avx2. A list repeats the work with each.",
    ),
    click.option(
        "--impl",
        multiple=True,
        callback=_patterns,
        metavar="all|GLOB,...",
        help="Run the library's first implementation with such a name, or each that takes a case.",
    ),
    click.option(
        "--skip-impl",
        multiple=True,
        callback=_patterns,
        metavar="GLOB,...",
        help="Pass over implementations with such a name.",
    ),
    click.option(
        "--timeout",
        type=SECONDS,
        callback=lambda context, option, given: GivenSeconds(given) if given else Settings.timeout,
        metavar="SECONDS",
        help="The limit on one engine call (300), and on a native program (none).",
    ),
    click.option(
        "--memory",
        type=click.IntRange(1),
        metavar="MIB",
        callback=lambda context, option, size: size and size * 2**20,
        help="The limit for all workers; by default 3/4 of the machine's or container's.",
    ),
    click.option("--seed", type=int, default=0, metavar="N", help="Picks the input data (0)."),
    click.option(
        "--fill",
        "fills",
        multiple=True,
        callback=members_of(Fill, Settings.fills),
        metavar="FILL,...",
        help="The kinds of data to run: exact, random, edge (all).",
    ),
    click.option("--strict", is_flag=True, help="Assume IEEE, not the engine's own arithmetic."),
    click.option(
        "--golden-dir",
        default="",
        envvar="TILE_FWK_STEST_GOLDEN_PATH",
        metavar="DIR",
        help="Where a batch's input and golden files are, if not beside it.",
    ),
    plugin_option,
)
settings_options = stacked(
    checking_options,
    library_option,
    click.option(
        "--jobs",
        "-j",
        type=click.IntRange(0, 1024),
        metavar="N",
        help="Worker processes; by default one a core. 0 runs in this process.",
    ),
    click.option(
        "--dump",
        default="",
        metavar="DIR",
        help="Save the first failing cases' tensors, with a batch that replays them.",
    ),
)

# Named as the fields of Selection.
selection_options = stacked(
    click.option(
        "--test",
        "tests",
        multiple=True,
        callback=split_commas,
        metavar="all|''|GLOB,...",
        help="The op tests to run: all, unless --case is given.",
    ),
    click.option(
        "--gtests",
        type=FOLDER,
        metavar="DIR",
        help="Add this folder's googletest programs to the op tests.",
    ),
    click.option(
        "--batch",
        "batches",
        multiple=True,
        callback=split_commas,
        metavar="NAME|PATH,...",
        help="Batches to run too: a driver's smoke batch, all, or a YAML or benchdnn file.",
    ),
    click.option(
        "--benchdnn",
        multiple=True,
        callback=split_commas,
        metavar="NAME|PATH,...",
        help="The same as --batch.",
    ),
    click.option(
        "--batch-dir",
        type=FOLDER,
        metavar="DIR",
        help="Find batches by name here, as conv/test_conv_smoke or conv/smoke.yaml.",
    ),
    click.option(
        "--case",
        "cases",
        multiple=True,
        metavar="TEXT",
        help="One case to run, or a benchdnn command line.",
    ),
    click.option(
        "--filter",
        "filters",
        multiple=True,
        metavar="GLOB",
        help="Only op tests, and batches of --batch=all, with such a name.",
    ),
    click.option("--exclude", "excludes", multiple=True, metavar="GLOB", help="The opposite."),
    click.option(
        "--match",
        "matches",
        multiple=True,
        metavar="GLOB",
        help="Only cases with such a text or entry name.",
    ),
)
