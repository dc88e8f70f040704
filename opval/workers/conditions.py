"""`--isa` and `--threads` as lists: the same work under each combination."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from opval.errors import BadInput, EngineUnavailable, unknown
from opval.planning.settings import Settings
from opval.results import Condition, EngineInfo, Group
from opval.workers.pool import Pool


def isa_levels(settings: Settings, info: EngineInfo) -> list[str]:
    """Those of `--isa`; "" is the one in `info`, with which the engine has opened."""
    if not info.isas:
        raise BadInput(
            f"--isa is for --engine=onednn or torch on a CPU; the {info.name} engine has no "
            f"instruction sets to choose from on {info.device}"
        )
    if strange := [name for name in settings.isas if name not in ("all", *info.isas)]:
        raise unknown("instruction set", strange[0], ["all", *info.isas])
    if settings.isa and settings.isa != info.isa:
        raise _lacking(settings.isa, info.isa)
    return [""] if settings.isa else _probed(settings, info)


def _probed(settings: Settings, info: EngineInfo) -> list[str]:
    """Only the library can tell which levels it has here, so a worker asks for each."""
    asked = [level for level in settings.isas if level != "all"]
    if "all" in settings.isas:
        asked += info.isas_up_to_own
    with ExitStack() as stack:
        pools = {
            level: stack.enter_context(closing(Pool(settings.under(Condition(level)))))
            for level in dict.fromkeys(asked)
        }
        given = {level: pool.start().isa for level, pool in pools.items()}
    for level in given.keys() & settings.isas:
        if given[level] != level:
            raise _lacking(level, given[level])
    levels = [level for level in given if given[level] == level]
    # A level newer than any that opval can name is what the library picks by itself.
    return levels + [""] * ("all" in settings.isas and info.isa not in info.isas)


def _lacking(asked: str, given: str) -> EngineUnavailable:
    return EngineUnavailable(f"this CPU or build has no {asked}; asked for it, it uses {given}")


def repeated(groups: Sequence[Group], each: Sequence[Condition]) -> list[Group]:
    """One condition after the other, since a change of condition takes new workers."""
    if list(each) == [Condition()]:
        return list(groups)
    return [
        Group(
            condition.label(group.name),
            [replace(task, condition=condition) for task in group.tasks],
            group.needs_device,
        )
        for condition in each
        for group in groups
    ]
