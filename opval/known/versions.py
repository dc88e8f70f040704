"""The releases of a library for which a known failure holds."""

import re
from dataclasses import dataclass

from opval.errors import BadInput

type Version = tuple[int, ...]


def version_of(text: str) -> Version:
    """The first three numbers of what a library calls itself, such as 2.16.0+cpu."""
    numbers = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})*", text)
    return (*map(int, numbers[0].split(".") if numbers else []), 0, 0, 0)[:3]


def show_version(version: Version) -> str:
    return ".".join(map(str, version))


def parse_version(text: str) -> Version:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,2}", text):
        raise BadInput(f"{text!r} is not a version such as 3.9.1")
    return version_of(text)


@dataclass(frozen=True)
class Releases:
    """From `first` up to and including `last`, or up to `fixed`, or with neither, for ever."""

    first: Version
    last: Version | None = None
    fixed: Version | None = None

    def __post_init__(self) -> None:
        if self.first not in self:
            raise BadInput("the range of versions ends before it starts")

    def __contains__(self, version: Version) -> bool:
        is_over = (self.last and version > self.last) or (self.fixed and version >= self.fixed)
        return version >= self.first and not is_over

    def __str__(self) -> str:
        if self.last:
            return "..".join(dict.fromkeys(map(show_version, (self.first, self.last))))
        end = f", fixed in {show_version(self.fixed)}" if self.fixed else ""
        return f"since {show_version(self.first)}{end}"


def parse_range(text: str) -> Releases:
    ends = [end.strip() for end in text.split("..")]
    if len(ends) > 2 or not all(ends):
        raise BadInput(
            f"versions {text!r} is not one version, or a closed range as 3.9.1..3.12.0; "
            "'since' gives an open one"
        )
    return Releases(parse_version(ends[0]), parse_version(ends[-1]))
