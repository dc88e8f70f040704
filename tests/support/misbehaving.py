"""A plug-in whose engine `misbehaving` does, for `eltwise shape=N`, what N stands for."""

import ctypes
import inspect
import os
import signal
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from opval.engines.cpu import CpuEngine
from opval.errors import DeviceLost, LibraryError, Unsupported
from opval.registry import engines

SEGFAULT, ABORT, EXIT, HANG, WRONG, DECLINE, ERROR = range(101, 108)
CRASH_THEN_WRONG, CRASH_ON_PREPARE, LOG_OVERLAP = 108, 109, 3_000_000
LOSE_DEVICE = 110
# AFTER_ONE is wrong once DAMAGE has run in its process, and AFTER_TWO once MORE_DAMAGE has too.
DAMAGE, MORE_DAMAGE, AFTER_ONE, AFTER_TWO, WRONG_ONCE, FORK, SCRIBBLE, CHATTER = range(111, 119)
libc = ctypes.CDLL(None)


class Misbehaving(CpuEngine):
    def __init__(self, options):
        super().__init__(replace(options, device=""))
        self.device, self.is_lost, self.seen = options.device, False, set()
        self.info = replace(self.info, name="misbehaving", version="1.2.3", isa="toy")
        self.info = replace(self.info, host_memory=not options.device)
        if folder := os.environ.get("WORKER_PIDS"):
            Path(folder, str(os.getpid())).touch()
        if os.environ.get("CRASH_AT_START"):
            libc.dprintf(2, b"cannot open the device\n")
            libc.abort()

    def close(self):
        if folder := os.environ.get("CLOSED_DEVICES"):
            Path(folder, self.device).touch()

    @contextmanager
    def prepare(self, case):
        size = case.tensors["dst"].size
        if size == DECLINE:
            raise Unsupported("not on this chip")
        if size == CRASH_ON_PREPARE:
            libc.abort()
        with super().prepare(case) as kernel:
            yield replace(kernel, run=lambda buffers: self.run(size, kernel.run, buffers))

    def run(self, size, real, buffers):
        self.is_lost |= size == LOSE_DEVICE
        if self.is_lost:
            raise DeviceLost("illegal address")
        real(buffers)
        src, dst = buffers["src"].array, buffers["dst"].array
        is_exact_fill = abs(src).max() == 7
        self.seen.add(size)
        if size == SEGFAULT or (size == CRASH_THEN_WRONG and is_exact_fill):
            libc.dprintf(2, b"kernel \x1b[31mgives up\n")
            ctypes.memset(8, 0, 1)
        elif size == ABORT:
            os.kill(os.getpid(), signal.SIGABRT)
        elif size == EXIT:
            libc.exit(0)
        elif size == HANG:
            if marker := os.environ.get("HANG_MARKER"):
                Path(marker).touch()
            libc.sleep(600)
        elif size in (WRONG, CRASH_THEN_WRONG):
            libc.printf(b"buffered words\n")
            dst[5] = -7
        elif size in (AFTER_ONE, AFTER_TWO):
            dst[5] -= 99 * (DAMAGE in self.seen and (size == AFTER_ONE or MORE_DAMAGE in self.seen))
        elif size == WRONG_ONCE and not (marker := Path(os.environ["ONCE_MARKER"])).exists():
            marker.touch()
            dst[5] = -7
        elif size == FORK:
            libc.fork()
        elif size == SCRIBBLE:
            libc.dprintf(socket_to_runner(), b"a line for a log that it takes to be open\n")
        elif size == CHATTER:
            chatter()
        elif size == ERROR:
            raise LibraryError("launch returned 700")
        elif size >= LOG_OVERLAP:
            with Path(os.environ["OVERLAP_LOG"]).open("a", buffering=1) as log:
                log.write(f"{size}\n")
            time.sleep(0.1)


def socket_to_runner():
    owners = (frame.frame.f_locals.get("self") for frame in inspect.stack(0))
    return next(owner._channel.fileno() for owner in owners if hasattr(owner, "_channel"))


def chatter():
    """Print 4 MB, and return only once most of that has left the disk."""
    os.write(1, b"noise\n" * 700_000 + b"last words\n")
    while not 0 < os.fstat(1).st_size < 2**20:
        time.sleep(0.01)
    raise LibraryError("enough said")


def case(size):
    return f"eltwise shape={size} alg=abs"


if __name__ == "<run_path>":
    engines.register("misbehaving", Misbehaving)
