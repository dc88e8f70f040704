"""One failure as files: its inputs, outputs and expected values, and a batch that replays it."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
lazy import tempfile

import numpy as np
lazy import yaml

from opval.checking.staged import ENOUGH, staged_name
from opval.judge.interval import Interval
from opval.numerics.formats import Array
from opval.numerics.rounding import fit, round_to
from opval.ops.common.case import Access
from opval.reference.common.trial import Inputs, Reference, Trial
lazy from opval.numerics.stored import save


@dataclass(frozen=True)
class Snapshot:
    trial: Trial[Any]
    reference: Reference
    inputs: Inputs
    outputs: Mapping[str, Array]

    def stage(self, staging: Path, text: str) -> None:
        """`text` is the task's. The folder gets its name only when it is complete."""
        case = self.trial.case
        name = staging / staged_name(text, None if case.has_own_data else self.trial.fill)
        if (staging / ENOUGH).exists() or name.exists():
            return
        scratch = Path(tempfile.mkdtemp(dir=staging))
        try:
            (folder := scratch / "case").mkdir()  # with the usual permissions
            self._write(folder)
            folder.rename(name)
        finally:
            shutil.rmtree(scratch)

    def _write(self, folder: Path) -> None:
        case = self.trial.case

        def saved(role: str, kind: str, values: Array) -> tuple[str, str]:
            path = save(values, case.tensors[role].format, folder / f"{role}.{kind}")
            return role, f"./{path.name}"

        inputs = tuple(saved(role, "input", values) for role, values in self.inputs.items())
        for role, values in self.outputs.items():
            saved(role, "output", values)
        golden = []
        for role, (low, middle, high) in self._expected().items():
            golden.append(saved(role, "expected", middle))
            if low.tobytes() != high.tobytes():
                saved(role, "low", low)
                saved(role, "high", high)
        judge: dict[str, Any] = {"golden": tuple(golden)} if case.golden else {}
        judge |= {} if case.has_own_data else {"fill": self.trial.fill.value}
        batch = {"cases": [str(replace(case, inputs=inputs, **judge))]}
        (folder / "replay.yaml").write_text(yaml.safe_dump(batch, width=2**30), encoding="utf-8")

    def _expected(self) -> dict[str, Array]:
        """Each output's least, middle and greatest right values, in its own type."""
        tensors = self.trial.case.tensors
        bounds = {
            role: np.zeros((3, *tensors[role].shape), tensors[role].format.dtype)
            for role in tensors
            if Access.WRITE in tensors[role].access
        }
        blocks = () if self.trial.case.is_empty else self.reference.expect(self.trial, self.inputs)
        for role, index, expected in blocks:
            format = tensors[role].format
            if isinstance(expected, Interval):
                middle = expected.low / 2 + expected.high / 2
                ends = [
                    fit(round_to(v, format), format) for v in (expected.low, middle, expected.high)
                ]
            else:
                ends = [expected.values] * 3
            for bound, end in zip(bounds[role], ends, strict=True):
                bound[index] = end
        return bounds
