"""The calls that a program made, and the batch that repeats them."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import yaml

from opval.batch.document import FORMAT_VERSION
from opval.batch.shipped import is_yaml
from opval.errors import BadInput
from opval.files import check_outputs
from opval.ops.common.case import Case


def check_out(out: Path, inputs: tuple[Path, ...] = ()) -> None:
    """Refuse a bad place for the batch before the program runs."""
    if not is_yaml(out) or out.suffix.lower() == ".json":
        raise BadInput(f"{out} must end in .yaml, for --batch to read it")
    check_outputs([out], inputs)


@dataclass
class Workload:
    calls: Counter[Case] = field(default_factory=Counter)  # in the order of their first calls
    names: dict[Case, str] = field(default_factory=dict)  # of the first caller
    uncovered: Counter[str] = field(default_factory=Counter)  # by what was called, and why

    def add(self, case: Case, name: str = "", calls: int = 1) -> None:
        self.calls[case] += calls
        self.names.setdefault(case, name)

    def summary(self) -> list[str]:
        covered = self.calls.total()
        total = covered + self.uncovered.total()
        share = 1000 * covered // max(total, 1) / 10  # so that 100% means all
        lines = [f"{len(self.calls)} cases cover {covered} of {total} calls ({share:g}%)."]
        if self.uncovered:
            lines.append("Not covered:")
        return lines + [f"{count:7}  {what}" for what, count in self.uncovered.most_common()]

    def text(self) -> str:
        entries = []
        for case, calls in self.calls.items():
            driver, *words = str(case).split()
            entry: dict[str, object] = {"name": self.names[case]} if self.names[case] else {}
            entry |= {"calls": calls, "driver": driver} | dict(w.split("=", 1) for w in words)
            for key in entry.keys() & {"inputs", "outputs"}:
                entry[key] = dict(getattr(case, key))
            entries.append(entry)
        batch = {"version": int(FORMAT_VERSION), "cases": entries}
        return yaml.safe_dump(batch, sort_keys=False, allow_unicode=True)

    def reason_not_to_save(self, out: Path, has_failed: bool) -> str:
        if not self.calls:
            return f"There is nothing to check, so {out} was not written."
        return f"The program failed, so {out} was left as it is." * (has_failed and out.exists())

    def save(self, out: Path, has_failed: bool) -> list[str]:
        """Write the batch whole or not at all, and return what to tell the user."""
        if reason := self.reason_not_to_save(out, has_failed):
            return [*self.summary(), reason]
        target = out.resolve()
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_text(self.text(), encoding="utf-8")
            draft.replace(target)
        return [*self.summary(), f"Wrote {out}."]
