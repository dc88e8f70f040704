"""Files that stand in for a case's fills and its reference."""

import re
from collections.abc import Collection
lazy from urllib.parse import quote, unquote

from opval.errors import BadInput
from opval.ops.common.text import Codec, chain

# A role and a path each. The role is empty where only one tensor can be meant.
type Files = tuple[tuple[str, str], ...]


def _parse_file(text: str) -> tuple[str, str]:
    role = re.match(r"(\w+):", text)
    path = unquote(text[role.end() if role else 0 :], errors="surrogateescape")
    if not path or "\0" in path:
        raise BadInput(f"{text!r} is not tensor:path")
    return role[1].lower() if role else "", path


def _show_file(file: tuple[str, str]) -> str:
    """With `%20` for a space, as in a URL, since a case's text is split on spaces."""
    return ":".join(filter(None, [file[0], quote(file[1], errors="surrogateescape")]))


def _parse_real(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadInput(f"{text!r} is not a number") from None


FILES = chain(Codec(_parse_file, _show_file))
REAL = Codec(_parse_real, lambda value: repr(value).removesuffix(".0"))


def by_role(files: Files, roles: Collection[str], key: str) -> dict[str, str]:
    """Raises BadInput unless there is one file for each of `roles`."""
    sole = next(iter(roles)) if len(roles) == 1 else ""
    paths = {role or sole: path for role, path in files}
    if len(files) != len(roles) or paths.keys() != set(roles):
        raise BadInput(f"{key} needs one file for each of: {', '.join(roles)}")
    return paths
