"""Writing a failure's reproducer, and trying it."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from opval.files import replace_text
from opval.ops.common.case import parse_case
from opval.planning.settings import PreferringYmm, Settings
from opval.repro.request import Request
from opval.results import EngineInfo, Fill, Result

FILE_NAMES = frozendict(onednn="repro.c", torch="repro.py")
MOST_ELEMENTS = 2**20
_SPARE_SECONDS = 120  # beyond the call's own limit, to load the library or to compile
_LINES_KEPT = 20


@dataclass(frozen=True)
class Reproducer:
    name: str = ""  # of its file; empty if there is none
    fails: bool = False  # whether it was seen to fail
    note: str = ""  # how its trial ended, or why there was no trial or no file
    output: tuple[str, ...] = ()


def write_reproducer(
    settings: Settings, info: EngineInfo, result: Result, folder: Path
) -> Reproducer:
    """For an engine in FILE_NAMES."""
    task, failure, case = result.task, result.failure, parse_case(result.task.text)
    assert failure
    if case.working_elements > MOST_ELEMENTS:
        return Reproducer(note=f"the case has more than {MOST_ELEMENTS:,} elements")
    settings = settings.under(replace(task.condition, isa=task.isa))
    settings = PreferringYmm(**vars(settings)) if case.prefer_ymm else settings
    fill = Fill.EDGE if case.has_own_data else failure.fill or Fill(case.fill or settings.fills[0])
    is_chosen = bool(task.impl or settings.wanted or case.impl or case.skip_impl)
    trials = []
    with TemporaryDirectory() as scratch:
        path = Path(scratch, FILE_NAMES[info.name])
        # A defect may need the very layout that this release chooses, with no reorder around it.
        for is_portable in (True, False) if info.name == "onednn" else (True,):
            name = result.implementation * is_chosen
            if problem := _record(Request(settings, task.text, fill, name, path, is_portable)):
                return Reproducer(note=problem)
            trials.append((_try(path, info, settings.timeout), path.read_text("utf-8")))
            if trials[-1][0].fails:
                break
    trial, source = max(trials, key=lambda each: each[0].fails)
    replace_text(folder / trial.name, source)
    return trial


def run_c(source: Path, library: Path, timeout: float) -> subprocess.CompletedProcess[str]:
    """Build it beside its source, and run it. Raises CalledProcessError if it does not build."""
    program = source.with_suffix("")
    # What the library itself needs is found when it runs, in Intel's wheels beside it.
    flags = [str(library), "-lm", "-Wl,--allow-shlib-undefined", "-o", str(program)]
    subprocess.run(["cc", source, *flags], check=True, capture_output=True, text=True)
    # By this name the program finds it, whatever its file is called.
    (link := source.with_name("libdnnl.so.3")).unlink(missing_ok=True)
    link.symlink_to(library.absolute())
    folders = [str(source.parent), str(library.parent), os.environ.get("LD_LIBRARY_PATH")]
    return _run([program], timeout, {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))})


def _record(request: Request) -> str:
    """Why there is no program, if there is none. A crash leaves one that ends with its call."""
    command = [sys.executable, "-P", "-m", "opval.repro.record"]
    try:
        done = subprocess.run(
            command,
            input=pickle.dumps(request),
            capture_output=True,
            timeout=request.timeout + _SPARE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "" if request.path.exists() else "recording its calls took too long"
    if done.returncode > 0 or not request.path.exists():
        lines = done.stderr.decode(errors="replace").splitlines()
        return lines[-1] if lines else f"recording its calls {_ending(done.returncode)}"
    return ""


def _try(path: Path, info: EngineInfo, timeout: float) -> Reproducer:
    try:
        if path.suffix == ".py":
            done = _run([sys.executable, path], timeout, {})
        elif shutil.which("cc"):
            done = run_c(path, Path(info.library), timeout)
        else:
            return Reproducer(path.name, note="was not tried, for want of a C compiler")
    except subprocess.CalledProcessError as error:
        return Reproducer(path.name, note="did not build", output=_tail(error.stderr))
    except subprocess.TimeoutExpired:
        return Reproducer(path.name, fails=True, note="did not end")
    fails = done.returncode < 0 or done.returncode == 1  # any other is the loader's, say
    return Reproducer(path.name, fails, _ending(done.returncode), _tail(done.stdout))


def _run(
    command: list[str | Path], timeout: float, variables: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        env=os.environ | variables,
        cwd=Path(command[-1]).parent,
        timeout=timeout + _SPARE_SECONDS,
    )


def _ending(code: int) -> str:
    return f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"


def _tail(text: str) -> tuple[str, ...]:
    return tuple(text.splitlines()[-_LINES_KEPT:])
