"""The command line."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import NoReturn

from opval.cli.signals import Terminated, raise_on_signals
from opval.errors import BadInput, EngineUnavailable
lazy from opval.cli.completion import register_shells
lazy from opval.cli.run import opval
lazy from opval.report.text import printable


def _refuse(message: str) -> NoReturn:
    print(*map(printable, f"opval: {message}".splitlines()), sep="\n", file=sys.stderr)
    sys.exit(2)


def _open_closed_streams() -> None:
    """Or a report would take a closed one's number, and get what a library prints."""
    for name, mode in [("stdin", "r"), ("stdout", "w"), ("stderr", "w")]:
        if getattr(sys, name) is None:
            setattr(sys, name, stream := Path(os.devnull).open(mode))  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)


def main() -> None:
    # Imports and plans make many objects and no garbage, and the system frees what is left.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _open_closed_streams()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    raise_on_signals()
    register_shells()
    try:
        opval(prog_name="opval")
    except Terminated as stop:
        sys.exit(128 + stop.number)
    except BadInput as error:
        _refuse(str(error))
    except EngineUnavailable as error:
        _refuse(f"the engine cannot start: {error}")
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
