"""Writing files without harm to those that a command reads, and naming them in errors."""

import io
import os
import shutil
import sys
from collections.abc import Buffer, Iterable
from pathlib import Path
from typing import TextIO

from opval.errors import BadInput


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises BadInput unless each output can be written, and is no other file of the command."""
    if not (outputs := list(outputs)):
        return
    modules = (
        getattr(module, "__dict__", {}).get("__file__") for module in sys.modules.copy().values()
    )
    read = {*inputs, *map(Path, filter(None, modules))}  # a plug-in may import other files
    taken = dict.fromkeys(map(_identity, read), "is also read by this run")
    for path in outputs:
        folder = path.resolve().parent
        if path.is_dir():
            problem = "is a folder"
        elif not (path.exists() or folder.is_dir()):
            problem = f"is in {folder}, which is not a folder"
        elif not os.access(path if path.exists() else folder, os.W_OK):
            problem = "cannot be written"
        elif is_program(path):  # which of them the engine will load cannot be told
            problem = "is a program or a library"
        else:
            problem = taken.get(_identity(path), "")
        if problem:
            raise BadInput(f"{path} {problem}")
        taken[_identity(path)] = "is named for two reports"


def _identity(path: Path) -> object:
    """The same for every name of one file, hard links included."""
    try:
        status = path.stat()
    except OSError:
        return path.resolve()
    return status.st_dev, status.st_ino


def is_program(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


class _NamedInErrors(io.FileIO):
    def write(self, data: Buffer, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.name) from None


def create(path: Path) -> TextIO:
    """An empty text file whose errors, such as a full disk, name it."""
    return io.TextIOWrapper(io.BufferedWriter(_NamedInErrors(str(path), "w")), encoding="utf-8")


def replace_text(path: Path, text: str) -> None:
    """All or nothing, so that a full disk or a kill leaves what the file held."""
    real = path.resolve()
    is_special = path.exists() and not path.is_file()  # such as /dev/stdout
    draft = path if is_special else real.with_name(f".{real.name}.{os.getpid()}")
    try:
        draft.write_text(text, "utf-8", "surrogateescape")
        if not is_special:
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if not is_special:
            draft.unlink(missing_ok=True)
