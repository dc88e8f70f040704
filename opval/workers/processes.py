"""Process groups that end with the process that started them, and how a process ended."""

import fcntl
import os
import signal
from contextlib import suppress

from opval.results import Fault


class ProcessGroup:
    """A child and all that it starts. They are killed by `close`, or when this process dies.

    The child must inherit `descriptor`, and lead a group of its own. That is one end of a pipe, and
    the kernel signals the group as soon as the other end, which only this process has, is closed.
    """

    def __init__(self) -> None:
        self.descriptor, self._kept = os.pipe()
        self._leader = 0

    def adopt(self, leader: int) -> None:
        self._leader = leader
        fcntl.fcntl(self.descriptor, fcntl.F_SETOWN, -leader)
        if hasattr(fcntl, "F_SETSIG"):
            fcntl.fcntl(self.descriptor, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(self.descriptor, fcntl.F_SETFL, os.O_ASYNC)
        os.close(self.descriptor)

    def close(self) -> None:
        if self._leader:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader, signal.SIGKILL)
        else:
            os.close(self.descriptor)
        os.close(self._kept)


def how_it_ended(code: int | None, limit: float) -> tuple[Fault, str]:
    """For a process that should not have ended; with no `code`, for one that should have."""
    if code is None:
        return Fault.TIMEOUT, f"no answer within {limit:g} s"
    if code >= 0:
        return Fault.CRASH, f"the process exited with status {code}"
    names = {int(number): number.name for number in signal.Signals}
    name = names.get(-code, f"signal {-code}")
    return Fault.CRASH, f"killed by {name} ({signal.strsignal(-code)})"
