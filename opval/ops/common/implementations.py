"""Which of a library's implementations run a case: `impl` and `skip_impl`."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from opval.errors import BadInput
from opval.ops.common.text import Codec

ALL = "all"


def _parse(text: str) -> tuple[str, ...]:
    patterns = () if text.lower() == "none" else tuple(dict.fromkeys(text.split(",")))
    if not all(re.fullmatch(r"\S+", pattern) for pattern in patterns):
        raise BadInput(f"{text!r} is not a list of names or globs, as in ref,jit*; ? is a space")
    return tuple(ALL if pattern.lower() == ALL else pattern for pattern in patterns)


PATTERNS = Codec(_parse, lambda patterns: ",".join(patterns) or "none")


def pattern_for(name: str) -> str:
    """What to give `impl` for this one implementation."""
    return re.sub(r"[\s,]", "?", glob.escape(name))


def _is_glob(pattern: str) -> bool:
    return not {*"*?["}.isdisjoint(pattern)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A glob matches a whole name. Other text matches any part of one, as in benchdnn."""
    return any(fnmatchcase(name, each) if _is_glob(each) else each in name for each in patterns)


@dataclass(frozen=True)
class ImplFilter:
    impl: tuple[str, ...] = ()
    skip_impl: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.impl or self.skip_impl)

    def __str__(self) -> str:
        return " ".join(f"{key}={','.join(given)}" for key, given in vars(self).items() if given)

    def over(self, case: ImplFilter) -> ImplFilter:
        """A run's filter with a case's. Its patterns replace the case's; `all` and skips add."""
        impl = self.impl if self._wanted else tuple(dict.fromkeys(self.impl + case.impl))
        return ImplFilter(impl, self.skip_impl + case.skip_impl)

    @property
    def _wanted(self) -> list[str]:
        return [pattern for pattern in self.impl if pattern != ALL]

    @property
    def needs_list(self) -> bool:
        """Whether the first name that it accepts may not be the whole answer."""
        return not all(map(_is_glob, self.impl))

    def accepts(self, name: str) -> bool:
        is_wanted = not self._wanted or _matches(name, self._wanted)
        return is_wanted and not _matches(name, self.skip_impl)

    def pick(self, offered: Sequence[str]) -> list[str]:
        """Those to run. A name that is given in full goes before longer ones that hold it."""
        accepted = [name for name in offered if self.accepts(name)]
        if ALL in self.impl:
            return accepted
        return sorted(accepted, key=lambda name: name not in self.impl)[:1]
