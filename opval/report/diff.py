"""What `opval diff` prints."""

from collections import defaultdict
from collections.abc import Iterator

from opval.report.text import sized_reason
from opval.saved.changes import Change, Pair, pairs
from opval.saved.read import SavedRun

_LISTED = 20
_REGRESSIONS = (Change.NEWLY_FAILS, Change.WORSE, Change.NEWLY_SKIPPED, Change.MISSING)


def _line(pair: Pair, change: Change) -> str:
    if change is Change.FIXED and pair.old:
        return f"{pair.label}: was {sized_reason(pair.old)}"
    how = f" ({pair.worsening})" if change is Change.WORSE else ""
    return f"{pair.label}: {sized_reason(pair.new)}{how}" if pair.new else pair.label


class Diff:
    def __init__(self, old: SavedRun, new: SavedRun) -> None:
        self._runs = {"old": old, "new": new}
        self._changes: defaultdict[Change, list[Pair]] = defaultdict(list)
        self._compared = 0
        for pair in pairs(old, new):
            self._changes[pair.change].append(pair)
            self._compared += pair.is_compared

    @property
    def exit_code(self) -> int:
        if any(self._changes[kind] for kind in _REGRESSIONS):
            return 1
        return 0 if self._compared else 5

    def lines(self, verbose: bool) -> Iterator[str]:
        for label, run in self._runs.items():
            header = run.header
            mode = f"seed {header.seed}" + ", strict" * header.strict
            mode += f", fills {','.join(header.settings.fills)}" * header.settings.lacks_fills
            yield f"{label}: {run.path}, engine {header.engine}: {header.info}, {mode}"
            notes = dict.fromkeys(result.tolerance_note for _, result in run.results)
            yield from (f"     {note}" for note in notes if note)
            if run.unfinished:
                yield f"     unfinished: {run.unfinished}"
        for kind in (*_REGRESSIONS, Change.FIXED):
            if lines := [_line(pair, kind) for pair in self._changes[kind]]:
                yield from ("", f"{kind}:")
                yield from (f"  {line}" for line in (lines if verbose else lines[:_LISTED]))
                if not verbose and len(lines) > _LISTED:
                    yield f"  and {len(lines) - _LISTED} more; -v shows all"
        yield ""
        yield ", ".join(f"{len(self._changes[kind])} {kind}" for kind in Change)
        if self.exit_code == 5:
            yield "nothing was compared: no case was checked in both runs"
