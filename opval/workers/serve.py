"""The program that a worker process runs. It checks cases, or forks fresh workers that do."""

import ctypes
import gc
import importlib
import os
import resource
import socket
import sys
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from opval.engines.common.protocol import Engine
from opval.errors import BadInput, EngineUnavailable, LibraryError
from opval.float_mode import OUR_PACKAGES, library_mode
from opval.numerics.threads import free_cores
from opval.planning.settings import Settings
from opval.results import Fill
from opval.workers.channel import Channel
from opval.workers.heartbeat import Heartbeat
from opval.workers.messages import Fork, Greeting, Poll, ends_worker, pack_result, unpack_job
from opval.workers.output import take_output
lazy from opval.checking.check import Checker
lazy from opval.workers.native import run_program

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "BLIS")
_PROCESS = Path("/proc/self")


class _Server:
    def __init__(self, channel: int, heartbeat: int) -> None:
        self._connect(channel, heartbeat)

    def _connect(self, channel: int, heartbeat: int) -> None:
        self._channel = Channel(socket.socket(fileno=channel))
        self._heartbeat, self._pid = Heartbeat(heartbeat), os.getpid()
        self._received, self._sent = count(), count()
        os.close(heartbeat)
        os.set_inheritable(channel, False)
        free_cores.set(self._heartbeat.cores)

    def _receive(self) -> Any:
        number = next(self._received)
        while (message := self._channel.take(number)) is None:
            self._channel.read()
        return message

    def _send(self, message: object) -> None:
        self._channel.send(next(self._sent), message)

    @contextmanager
    def _watch(self, fill: Fill | None, implementation: str) -> Iterator[None]:
        self._heartbeat.note(True, fill, implementation)
        try:
            yield
        finally:
            if os.getpid() != self._pid:  # the library has forked, and this is the copy
                os._exit(0)
            self._heartbeat.note(False, fill, implementation)

    def serve(self) -> None:
        """Receive settings and send the engine's description, then answer each request."""
        self._settings = settings = self._receive()
        _limit_threads(settings)
        files = _open_files()
        try:
            with self._watch(None, ""):
                engine = settings.open_engine()
        except (BadInput, EngineUnavailable, LibraryError) as error:
            self._send(EngineUnavailable(str(error)))
            return
        self._send(Greeting(engine.info, _can_fork(engine, files)))
        self._checker = Checker.of(engine, settings, self._watch)
        self._modules = set(sys.modules)
        gc.freeze()  # so that collections do not walk all that was imported
        gc.set_threshold(2000)  # Python's own, since garbage may now hold tensors
        with closing(engine):
            while self._answer(self._receive()):
                pass

    def _answer(self, request: Fork | Poll | list[Any]) -> bool:
        """Whether to go on."""
        if isinstance(request, Fork):
            self._fork(request.modules, *self._channel.descriptors)
        elif isinstance(request, Poll):
            ended, status = os.waitpid(request.pid, os.WNOHANG)
            self._send([os.waitstatus_to_exitcode(status)] if ended else [])
        else:
            return all(map(self._check, request))
        return True

    def _check(self, job: tuple[Any, ...]) -> bool:
        task, fills, has_twins = unpack_job(job)
        if task.program:
            result = run_program(task, self._settings, self._checker.engine.info)
        else:
            result = self._checker.check(task, fills, has_twins)
            _flush_c_streams(None)
            output = take_output(sys.stdout.fileno())
            result.library_output = output if result.failures else ""
        self._send(pack_result(result, self._new_modules()))
        return not ends_worker(result)

    def _new_modules(self) -> list[str]:
        if len(sys.modules) == len(self._modules):
            return []
        new = [name for name in sys.modules if name not in self._modules]
        self._modules = set(sys.modules)
        return [name for name in new if name.partition(".")[0] in OUR_PACKAGES]

    def _fork(self, modules: list[str], channel: int, beat: int, output: int, group: int) -> None:
        with library_mode.loading():
            for name in modules:
                with suppress(ImportError):
                    importlib.import_module(name)
        self._modules = set(sys.modules)
        gc.freeze()
        _flush_c_streams(None)
        self._heartbeat.note(in_call=True)  # the library may have handlers for a fork
        if pid := _fork():
            self._heartbeat.note(in_call=False)
            os.setpgid(pid, pid)
            for descriptor in (channel, beat, output, group):
                os.close(descriptor)
            self._send(pid)
            return
        self._channel.close()
        self._connect(channel, beat)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output, stream.fileno())


_flush_c_streams = ctypes.CDLL(None).fflush


def _limit_threads(settings: Settings) -> None:
    """Before any library has read these."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # idle threads must not take a core
    os.environ.update({f"{name}_NUM_THREADS": str(settings.threads) for name in _THREAD_VARIABLES})


def _fork() -> int:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return os.fork()


def _open_files() -> int:
    return len([*(_PROCESS / "fd").glob("*")])


def _can_fork(engine: Engine, files_before: int) -> bool:
    """Whether a copy is as good as a new process: it would lack no thread, and share no file."""
    if not (engine.info.host_memory and _PROCESS.exists()) or _open_files() != files_before:
        return False

    def has_threads() -> bool:
        return len([*(_PROCESS / "task").iterdir()]) > 1

    if has_threads():  # a pool that is made for it, as OpenBLAS's is, ends at a fork
        os.waitpid(_fork() or os._exit(0), 0)
    return not has_threads()


def serve(channel: int, heartbeat: int) -> None:
    # A broken build can crash thousands of cases.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(EOFError, ConnectionError):
        _Server(channel, heartbeat).serve()


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
