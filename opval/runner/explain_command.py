"""The command that explains a failure."""

import shlex

from opval.results import Result
from opval.runner.policy import is_forbidden_skip

_SELECTING = "--case=", "--test=", "--gtests=", "--jobs="


def explain_command(result: Result) -> str:
    """Made from its replay command, so that a saved run has one too. Only cases have one."""
    try:
        words = shlex.split(result.replay)
        start = words.index("opval")
    except ValueError:
        return ""
    if not result.task.driver or is_forbidden_skip(result):
        return ""
    flags = [word for word in words[start + 1 :] if not word.startswith(_SELECTING)]
    flags += [f"--after={text}" for text in result.rerun.after]
    variables, options = (map(_quoted, part) for part in (words[:start], flags))
    return " ".join([*variables, "opval", "explain", *options, shlex.quote(result.task.text)])


def _quoted(word: str) -> str:
    name, equals, value = word.partition("=")
    return shlex.quote(name) + equals + (shlex.quote(value) if equals else "")
