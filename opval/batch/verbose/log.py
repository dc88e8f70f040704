"""Finding the calls in a log, among whatever else a program printed."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from opval.batch.limits import MAX_CASES
from opval.errors import BadInput

MARK = "onednn_verbose,"
_LONGEST_LINE = 2**20
# The version of the format, a timestamp and the component may each be absent.
_CALL = re.compile(
    rf"{MARK}(?:v\d+,)?(?:[\d.]+,)?(?:(primitive|graph|ukernel),)?"
    r"(exec|create(?::(?:\w*cache_\w+|from_cache_blob))?)(?::external)?,(.*)"
)
# As a batch has them. Docker starts each line of a build with # and a number.
_COMMENT = re.compile(r"(?:^|\s)#(?!\d)")
_FIELDS = 8  # from the engine to the problem; the time may follow


def is_log_text(text: str) -> bool:
    before, mark, _ = text.partition(MARK)
    return bool(mark) and not _COMMENT.search(before.rpartition("\n")[2])


def is_log(path: Path) -> bool:
    return path.is_file() and any(map(is_log_text, lines_of(path)))


def lines_of(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:  # PowerShell redirects to UTF-16
            is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with path.open(encoding="utf-16" if is_wide else "utf-8-sig", errors="replace") as text:
            yield from iter(partial(text.readline, _LONGEST_LINE), "")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


class Log:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._run, self._created = Counter[str](), Counter[str]()
        for line in lines:
            self.add(line)

    @property
    def calls(self) -> Counter[str]:
        """Each from its engine to its problem. A log of creations alone stands for its calls."""
        return self._run or self._created

    def add(self, line: str) -> None:
        if not is_log_text(line):
            return
        # Several processes may write to one log, and so into one line.
        for part in line.split(MARK)[1:]:
            if found := _CALL.match(MARK + part):
                component, operation, rest = found.groups()
                fields = rest.strip().split(",")[:_FIELDS]
                if component in ("graph", "ukernel"):
                    fields = [fields[0], component]
                counts = self._run if operation == "exec" else self._created
                counts[",".join(fields)] += 1
                if len(counts) > MAX_CASES:
                    raise BadInput(f"the log has more than {MAX_CASES:,} distinct calls")
