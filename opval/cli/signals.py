"""Interrupts, terminations and closed pipes, which all exit with 128 + the signal."""

import signal
from collections.abc import Callable, Iterable
from typing import NoReturn

lazy from opval.report.screen import Pipe


class Terminated(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


def terminate(number: int) -> NoReturn:
    raise Terminated(number)


def on_signals(action: Callable[[int], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda received, frame: action(received))


def raise_on_signals() -> None:
    on_signals(terminate)


def print_lines(lines: Iterable[str]) -> None:
    pipe = Pipe(on_closed=lambda: terminate(signal.SIGPIPE))
    for line in lines:
        pipe.line(line)
