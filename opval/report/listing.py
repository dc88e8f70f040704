"""`--list` and `opval engines`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from opval.batch.shipped import FOLDER, shipped_batches
from opval.errors import EngineUnavailable
from opval.planning.selection import Selection
from opval.planning.settings import Settings
from opval.registry import engines
from opval.results import Group
from opval.workers.pool import Pool


def list_selection(selection: Selection, verbose: bool) -> Iterator[str]:
    is_open = not (selection.batches or selection.cases) and selection.tests is None
    if is_open:
        selection = replace(selection, batches=["all"])  # show what there is to choose from
    tests = selection.named_tests()
    batches = selection.named_batches
    is_shipped = not selection.cases and all(name.endswith(" smoke") for name in batches)
    if verbose or selection.matches or not is_shipped:
        groups = selection.groups()
    else:  # nothing to narrow or to find fault with, so nothing to expand
        groups = [Group(name, []) for name in (*tests, *batches)]
    heading = ""
    for group in groups:
        kind = "batches" if group.name in batches else "cases"
        if group.name in tests:
            kind = "native programs" if isinstance(tests[group.name], Path) else "op tests"
        if kind != heading:
            yield from [""] * bool(heading)
            yield f"{(heading := kind)}:"
        yield group.name
        if verbose and [task.text for task in group.tasks] != [group.name]:
            yield from (f"  {task.text}" for task in group.tasks if task.driver)
    if is_open and not selection.matches:
        yield from _other_batches(selection)


def _other_batches(selection: Selection) -> list[str]:
    """Those that `all` leaves out, by the name that --batch takes."""
    names = [
        name
        for name in shipped_batches(selection.batch_dir or FOLDER)
        if not name.endswith("/smoke") and selection.keeps(name, name.partition("/")[0])
    ]
    return ["", "more batches, for --batch=NAME:", *names] if names else []


def list_engines(settings: Settings) -> Iterator[str]:
    for name in engines.names():
        library = "" if name == "cpu" else settings.library
        with closing(Pool(replace(settings, engine=name, library=library))) as pool:
            try:
                info = pool.start()
            except EngineUnavailable as error:
                yield f"{name:8} unavailable: {error}"
            else:
                yield f"{name:8} {info}"
                yield f"{'':8} devices: {', '.join(info.devices or [info.device])}"
