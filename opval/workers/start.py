"""Starting a worker that has opened no engine yet."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn, Protocol
lazy import subprocess
lazy import traceback

from opval.registry import has_plugins
lazy from opval.workers.serve import serve


class Process(Protocol):
    @property
    def pid(self) -> int: ...

    def poll(self) -> int | None: ...


def start_worker(descriptors: Sequence[int]) -> Process:
    """With its channel, its heartbeat, its output and its process group's pipe."""
    if _can_copy_this_process():
        return _Copy(descriptors)
    channel, heartbeat, output, _ = descriptors
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "opval.workers.serve", str(channel), str(heartbeat)],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        pass_fds=descriptors,
        start_new_session=True,  # Ctrl-C is for the runner alone
    )


def _can_copy_this_process() -> bool:
    """A copy saves Python's start and our imports, but must hold no one else's code."""
    is_foreign = "numpy" in sys.modules or "pytest" in sys.modules or has_plugins()
    return sys.platform == "linux" and not is_foreign and threading.active_count() == 1


class _Copy:
    def __init__(self, descriptors: Sequence[int]) -> None:
        self._code: int | None = None
        # A signal must not run the runner's handler in the copy, which would unwind the run.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            self.pid = os.fork() or _become_worker(descriptors, blocked)
            os.setpgid(self.pid, self.pid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def poll(self) -> int | None:
        if self._code is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self._code = os.waitstatus_to_exitcode(status) if ended else None
        return self._code


def _become_worker(descriptors: Sequence[int], blocked: set[int]) -> NoReturn:
    channel, heartbeat, output, _ = descriptors
    try:
        gc.freeze()  # or one of the runner's files could close a number that is now another's
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        for source, target in [(os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (output, 2)]:
            os.dup2(source, target)
        for kept, following in pairwise([2, *sorted(descriptors), os.sysconf("SC_OPEN_MAX")]):
            os.closerange(kept + 1, following)
        sys.stdout.reconfigure(write_through=True, line_buffering=True)  # type: ignore[union-attr]
        serve(channel, heartbeat)
        os._exit(0)
    except SystemExit as error:
        os._exit(error.code if isinstance(error.code, int) else 1)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
