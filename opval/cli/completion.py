"""What a shell offers for the values of flags."""

import glob
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
from click import shell_completion
from click.shell_completion import CompletionItem

from opval.batch.shipped import shipped_batches
from opval.errors import BadInput
from opval.registry import drivers, engines, load_plugins, op_tests

VARIABLE = "_OPVAL_COMPLETE"


def _batches() -> list[str]:
    return ["all", *sorted(name.removesuffix("/smoke") for name in shipped_batches())]


# By the name of the parameter. Where no name fits, the shell offers files.
_NAMES: dict[str, Callable[[], Iterable[str]]] = {
    "engine": engines.names,
    "tests": lambda: ["all", *op_tests()],
    "drivers": drivers.names,
    "batches": _batches,
    "benchdnn": _batches,
    **dict.fromkeys(("library", "known_failures", "golden_dir", "dump", "gtests"), list),
}


def with_completions[C: click.Command](command: C) -> C:
    for parameter in command.params:
        if parameter.name in _NAMES:
            parameter.shell_complete = partial(_complete, _NAMES[parameter.name])  # type: ignore[method-assign]
    return command


def _complete(
    names: Callable[[], Iterable[str]], context: click.Context, typed: str
) -> list[CompletionItem]:
    with suppress(BadInput):
        load_plugins(())  # the installed ones: no file runs before its command does
    done, comma, last = typed.rpartition(",")
    offers = [CompletionItem(done + comma + name) for name in names() if name.startswith(last)]
    return offers if offers and not Path(typed or "-").is_dir() else [CompletionItem(typed, "file")]


class _Bash(shell_completion.BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        """Bash makes three words of `--flag=value`, and click would take `=` for the value."""
        words, typed = super().get_completion_args()
        return [word for word in words if word != "="], typed


class _WholeWords(shell_completion.ShellComplete):
    """These shells replace all of `--flag=value`, where click offers only the value."""

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        offers = super().get_completions(args, incomplete)
        flag, equals, typed = incomplete.partition("=")
        if not (equals and flag.startswith("--")):
            return offers
        values = [offer.value for offer in offers]
        if any(offer.type != "plain" for offer in offers):
            paths = sorted(glob.glob(f"{glob.escape(typed)}*"))  # noqa: PTH207
            values = [path + "/" * Path(path).is_dir() for path in paths]
        return [CompletionItem(f"{flag}={value}") for value in values]


class _Zsh(_WholeWords, shell_completion.ZshComplete): ...


class _Fish(_WholeWords, shell_completion.FishComplete): ...


def register_shells() -> None:
    for shell in (_Bash, _Zsh, _Fish):
        shell_completion.add_completion_class(shell)
