"""The program that a worker process runs."""

import ctypes
import gc
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection

from opval.errors import BadInput, EngineUnavailable, LibraryError
from opval.numerics.threads import free_cores
from opval.planning.settings import Settings
from opval.results import Fault, Fill, Task
from opval.workers.heartbeat import Heartbeat
from opval.workers.native import run_program
from opval.workers.worker import reply, take_output
lazy from opval.checking.check import Checker

_PR_SET_PDEATHSIG = 1


def serve(connection: Connection, heartbeat: Heartbeat) -> None:
    """Receive settings and send the engine's description, then a result for each task."""
    settings: Settings = connection.recv()
    try:
        heartbeat.note(in_call=True)
        engine = settings.open_engine()
        heartbeat.note(in_call=False)
    except (BadInput, EngineUnavailable, LibraryError) as error:
        connection.send(EngineUnavailable(str(error)))
        return
    connection.send(engine.info)

    @contextmanager
    def watch(fill: Fill | None, implementation: str) -> Iterator[None]:
        heartbeat.note(True, fill, implementation)
        try:
            yield
        finally:
            heartbeat.note(False, fill, implementation)

    free_cores.set(heartbeat.cores)
    checker = Checker(engine, settings.seed, settings.strict, watch, settings.dump, settings.wanted)
    gc.freeze()  # so that collections do not walk all that was imported
    flush_c_streams = ctypes.CDLL(None).fflush
    with closing(engine):
        while True:
            for text, driver, program, impl, fills in connection.recv():
                task = Task(text, driver, program=program, impl=impl)
                if program:
                    result = run_program(task, settings, engine.info)
                else:
                    result = checker.check(task, fills)
                    flush_c_streams(None)
                    output = take_output(sys.stdout.fileno())
                    result.library_output = output if result.failures else ""
                # An error or a stray write may have damaged the library's state, or the heap.
                is_last = any(failure.fault is not Fault.MISMATCH for failure in result.failures)
                connection.send_bytes(reply(result, is_last))
                if is_last:
                    return


def main() -> None:
    channel, shared, parent = map(int, sys.argv[1:])
    if sys.platform == "linux":  # die with the runner, even inside a call that hangs
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # A broken build can crash thousands of cases.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if os.getppid() == parent:
        with suppress(EOFError, ConnectionError):
            serve(Connection(channel), Heartbeat(shared))


if __name__ == "__main__":
    main()
