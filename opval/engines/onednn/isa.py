"""The instruction sets to which oneDNN can be held."""

import os

from opval.engines.onednn.api import CONSTANTS
from opval.errors import unknown

VARIABLE = "ONEDNN_MAX_CPU_ISA"
# Oldest first. A CPU need not have all that come before its newest.
LEVELS = [name.removeprefix("cpu_isa_") for name in CONSTANTS if name.startswith("cpu_isa_")]


def hold_to(level: str) -> None:
    """Before the library is loaded. It takes a level that the CPU lacks for the next below."""
    if level not in LEVELS:
        raise unknown("instruction set", level, LEVELS)
    os.environ[VARIABLE] = level
