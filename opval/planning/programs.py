"""Finding native test programs: googletest executables, such as oneDNN's own."""

import os
from pathlib import Path

from opval.errors import BadInput
from opval.results import Group, Task

# Not known, but enough that a worker is handed one program at a time.
PROGRAM_MEMORY = 16 * 2**20


def native_programs(folder: Path) -> dict[str, Path]:
    """By name."""
    programs = {
        path.name: path.absolute()
        for path in sorted(folder.iterdir())
        if path.is_file() and os.access(path, os.X_OK) and ".so" not in path.suffixes
    }
    if not programs:
        raise BadInput(f"--gtests={folder} has no executable file")
    return programs


def label(name: str) -> str:
    """What sets a program apart from an op test of the same name."""
    return f"gtest {name}"


def native_group(path: Path) -> Group:
    task = Task(label(path.name), memory=PROGRAM_MEMORY, program=str(path))
    return Group(task.text, [task], needs_device=path.name.endswith("_buffer"))
