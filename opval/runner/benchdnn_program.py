"""Handing the benchdnn lines that opval does not model to a real benchdnn."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from opval.errors import BadInput
from opval.planning.programs import PROGRAM_MEMORY
from opval.results import EngineInfo, Group, Task
lazy from opval.workers.native import call_program

_AS_ONEDNN_TEST = Path("/usr/libexec/onednn/benchdnn")
_NOT_MODELLED = ("opval does not model", "opval has no counterpart")
# These would check another device, or nothing.
_OTHER_PURPOSE = re.compile(r"(^| )--(engine=(?!cpu)|mode=(?![Cc]( |$)))")
_BINDING = re.compile(r"file (.*) \[\d+\] to (.*) \[\d+\]: normal symbol `dnnl_engine_create'")
_PROBE_SECONDS = 60


def hand_over(
    groups: Sequence[Group], named: Path | None, engine: Callable[[], EngineInfo]
) -> list[str]:
    """Changes the groups' tasks, and returns what the summary should say of it."""
    places = [(g.tasks, at) for g in groups for at, task in enumerate(g.tasks) if _suits(task)]
    if not (named or (places and _AS_ONEDNN_TEST.exists() and engine().name == "onednn")):
        return []
    program = (named or _AS_ONEDNN_TEST).absolute()
    if refusal := _refusal(program, engine()):
        if named:
            raise BadInput(f"--benchdnn-program={named} {refusal}")
        return [f"{program} was not used: it {refusal}"]
    for tasks, at in places:
        task, line = tasks[at], tasks[at].text
        text = f"benchdnn {line}" if line.startswith("-") else line
        tasks[at] = replace(
            task, text=text, driver="", skip_reason="", program=str(program), memory=PROGRAM_MEMORY
        )
    return [f"benchdnn, not opval, judged {len(places)} of these ({program})"] * bool(places)


def _suits(task: Task) -> bool:
    return task.skip_reason.startswith(_NOT_MODELLED) and not _OTHER_PURPOSE.search(task.text)


def _refusal(program: Path, info: EngineInfo) -> str:
    """The dynamic loader tells which library answers the program's calls."""
    if info.name != "onednn":
        return "checks oneDNN, and so needs --engine=onednn"
    libraries, others = set(), list[str]()

    def take(line: str) -> None:
        if bound := _BINDING.search(line):
            caller, library = (Path(name).resolve() for name in bound.groups())
            libraries.update({library} - {caller})
        elif not re.match(r"\s*\d+:", line):
            others[:] = [line.strip()]

    variables = {"LD_DEBUG": "bindings", "LD_BIND_NOW": "1"}
    try:
        code = call_program(
            str(program), info, _PROBE_SECONDS, bool, ["--eltwise"], variables, take
        )
    except OSError as error:
        return f"cannot be started: {error.strerror}"
    if code != 0:
        return f"does not start on {info.library}: {''.join(others) or f'exit status {code}'}"
    if libraries != {Path(info.library).resolve()}:
        return f"does not call {info.library}; it must be linked with a shared libdnnl"
    return ""
