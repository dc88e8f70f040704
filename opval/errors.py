"""The errors that opval tells apart."""

from collections.abc import Iterable
lazy import difflib


class BadInput(Exception):
    """Something that the user gave cannot be used. The message names the cause."""


class EngineUnavailable(Exception):
    """An engine cannot start. The message says why, and how to mend that."""


class Unsupported(Exception):
    """An engine's own answer that it cannot run a case, which is then skipped."""


class LibraryError(Exception):
    """A call into the library under test failed, which fails the case."""


class DeviceLost(LibraryError):
    """After this error the process cannot use its device again, so the worker is replaced."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


def unknown(kind: str, name: str, choices: Iterable[str]) -> BadInput:
    """The error for a mistyped name: it offers the nearest right one, or else all of them."""
    names, typed = sorted(map(str, choices)), name.lower()
    longer = [choice for choice in names if choice.startswith(typed)]
    nearest = difflib.get_close_matches(typed, longer or names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return BadInput(f"unknown {kind} {name!r}; {hint}")
