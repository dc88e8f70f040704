"""Running a program under ONEDNN_VERBOSE, and taking the log out of what it prints."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from opval.batch.verbose.calls import logged_cases
from opval.batch.verbose.log import MARK, Log
from opval.capture.workload import Workload

_MARK = MARK.encode()
_CHUNK = 2**16
_LONGEST_LINE = 2**20


def start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    """oneDNN logs to standard output, so that is a pipe."""
    variables = os.environ | {"ONEDNN_VERBOSE": "1"}
    variables.setdefault("PYTHONUNBUFFERED", "1")  # as it would be on a terminal
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=variables)


def record(program: subprocess.Popen[bytes]) -> Workload:
    """Until it ends. Its own output is passed on as it comes."""
    assert program.stdout
    chunks = iter(partial(os.read, program.stdout.fileno(), _CHUNK), b"")
    log = Log(log_lines(chunks, _pass_on))
    workload = Workload()
    for text, calls, implementation, case, reason in logged_cases(log):
        if case:
            workload.add(case, implementation, calls)
        else:
            workload.uncovered[f"{''.join(text.split(',')[1:2])}: {reason}"] += calls
    return workload


def log_lines(chunks: Iterable[bytes], other: Callable[[bytes], None]) -> Iterator[str]:
    """One may start in the middle of the program's own line, and end in a later chunk."""
    held = b""
    for chunk in chunks:
        text, position = held + chunk, 0
        while (begin := text.find(_MARK, position)) >= 0 and (end := text.find(b"\n", begin)) >= 0:
            other(text[position:begin])
            yield text[begin:end].decode(errors="replace")
            position = end + 1
        if begin < 0 or len(text) - begin > _LONGEST_LINE:
            starts = range(max(position, len(text) - len(_MARK)), len(text) + 1)
            begin = next(at for at in starts if _MARK.startswith(text[at:]))
        other(text[position:begin])
        held = text[begin:]
    if not held.startswith(_MARK):  # or it is a line that a crash cut short
        other(held)


def _pass_on(data: bytes) -> None:
    with suppress(BrokenPipeError):  # the batch is still wanted
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]
