"""The calls that a program made, and the batch that repeats them."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

lazy import yaml

from opval.batch.document import FORMAT_VERSION
from opval.batch.shipped import is_yaml
from opval.errors import BadInput
from opval.files import check_outputs, replace_text
from opval.ops.common.case import Case

VALUES_LIMIT_MB = 2048


def check_out(out: Path, inputs: tuple[Path, ...] = ()) -> None:
    """Refuse a bad place for the batch before the program runs."""
    if not is_yaml(out) or out.suffix.lower() == ".json":
        raise BadInput(f"{out} must end in .yaml, for --batch to read it")
    check_outputs([out], inputs)


@dataclass
class Workload:
    calls: Counter[Case] = field(default_factory=Counter)  # in the order of their first calls
    callers: dict[Case, dict[str, None]] = field(default_factory=dict)  # in order, too
    uncovered: Counter[str] = field(default_factory=Counter)  # by what was called, and why
    further_cases: int = 0  # of calls that take more than one, which still count once

    def add(self, case: Case, name: str = "", calls: int = 1) -> None:
        self.calls[case] += calls
        self.callers.setdefault(case, {})[name] = None

    @property
    def covered(self) -> int:
        return self.calls.total() - self.further_cases

    @property
    def share(self) -> float:
        """Of the calls, from 0 to 1, that the cases cover."""
        return self.covered / max(self.covered + self.uncovered.total(), 1)

    def summary(self) -> list[str]:
        covered, total = self.covered, self.covered + self.uncovered.total()
        share = 1000 * covered // max(total, 1) / 10  # so that 100% means all
        lines = [f"{len(self.calls)} cases cover {covered} of {total} calls ({share:g}%)."]
        if self.uncovered:
            lines.append("Not covered:")
        return lines + [f"{count:7}  {what}" for what, count in self.uncovered.most_common()]

    def text(self) -> str:
        entries = []
        for case, calls in self.calls.items():
            driver, *words = str(case).split()
            names = [*filter(None, self.callers[case])]
            name = ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)
            entry: dict[str, object] = {"name": name} if name else {}
            entry |= {"calls": calls, "driver": driver} | dict(w.split("=", 1) for w in words)
            for key in entry.keys() & {"inputs"}:
                entry[key] = dict(getattr(case, key))
            entries.append(entry)
        batch = {"version": int(FORMAT_VERSION), "cases": entries}
        return yaml.safe_dump(batch, sort_keys=False, allow_unicode=True, width=1000)

    def reason_not_to_save(self, out: Path, has_failed: bool) -> str:
        if not self.calls:
            return f"There is nothing to check, so {out} was not written."
        return f"The program failed, so {out} was left as it is." * (has_failed and out.exists())

    def save(self, out: Path, has_failed: bool) -> list[str]:
        """Write the batch whole or not at all, and return what to tell the user."""
        if reason := self.reason_not_to_save(out, has_failed):
            return [*self.summary(), reason]
        replace_text(out, self.text())
        return [*self.summary(), f"Wrote {out}."]
