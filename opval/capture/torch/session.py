"""One capture, from its start to the batch on disk."""

import os
import runpy
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap

from opval.capture.workload import VALUES_LIMIT_MB, Workload, check_out
from opval.errors import BadInput
from opval.report.text import printable
lazy from opval.capture.torch.modules import Modules
lazy from opval.capture.torch.recorder import Recorder
lazy from opval.capture.torch.values import Values, folder_of


@contextmanager
def capture_torch(
    out: str | os.PathLike[str], *, values: bool = False, values_limit: int = VALUES_LIMIT_MB
) -> Iterator[Workload]:
    """Write the operators that PyTorch runs in this block as a batch, and print a summary.

    With `values`, their inputs are kept too, up to `values_limit` MB.
    """
    check_out(out := Path(out).absolute())  # the program may change its folder
    if values and (folder := folder_of(out)).exists() and not folder.is_dir():
        raise BadInput(f"{folder} is where the values go, and is not a folder")
    workload, modules, has_failed, process = Workload(), Modules(), True, os.getpid()
    staging = TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent, delete=False)
    kept = Values(out, Path(staging.name), values_limit) if values else None
    recorder = Recorder(workload, modules, kept)
    try:
        with modules.tracking(), recorder:
            yield workload
        has_failed = False
    except SystemExit as exit:
        has_failed = exit.code not in (None, 0)
        raise
    finally:
        if os.getpid() == process:  # and not a child that the program forked
            try:
                lines = _save(workload, kept, out, has_failed)
            finally:
                staging.cleanup()
            if others := recorder.others:
                names = ", ".join(name for name, _ in others.most_common())
                text = f"{others.total()} more calls do no arithmetic on the data: {names}."
                lines[-1:-1] = wrap(text, 100, subsequent_indent="  ")
            print(*map(printable, lines), sep="\n", file=sys.stderr)


def _save(workload: Workload, values: Values | None, out: Path, has_failed: bool) -> list[str]:
    if not values or workload.reason_not_to_save(out, has_failed):
        return workload.save(out, has_failed)
    values.move_in()
    *summary, last = workload.save(out, has_failed)
    values.remove_stale()
    return [*summary, *values.summary(), last]


def run_script(words: Sequence[str]) -> None:
    """As `python SCRIPT ARGS...` does, in this process. A failure ends in SystemExit."""
    sys.argv = list(words)
    sys.path.insert(0, str(Path(words[0]).resolve().parent))
    script = str(Path(words[0]).absolute())
    try:
        runpy.run_path(script, run_name="__main__")
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        traceback.print_exception(error.with_traceback(frames))
        raise SystemExit(1) from None
