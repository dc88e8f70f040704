"""Stands in for a driver's reference in a case whose tensors are given in files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from opval.errors import BadInput
from opval.judge.tolerance import Near, Tolerance
from opval.numerics.blocks import blocks
from opval.numerics.codes import decode
from opval.numerics.formats import Array
from opval.numerics.stored import Stored, open_file
from opval.ops.common.case import Case
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial


class Given:
    """Raises BadInput for a file that is missing, or not of its tensor's size and type."""

    def __init__(self, case: Case, reference: Reference) -> None:
        self._reference = reference
        self._tolerance = Tolerance(case.rtol, case.atol, case.ulp)
        self._inputs, self._golden = _open(case, case.input_files), _open(case, case.golden_files)

    def draw(self, trial: Trial[Case]) -> dict[str, Array]:
        return {role: stored.values().copy() for role, stored in self._inputs.items()}

    def expect(self, trial: Trial[Case], inputs: Inputs) -> Iterator[Expectation]:
        if not self._golden:
            yield from self._reference.expect(trial, inputs)
        for role, stored in self._golden.items():
            for index in blocks(stored.shape):
                values = decode(stored.codes(index), stored.format)
                yield role, index, Near(values, stored.format, self._tolerance)


def _open(case: Case, paths: Mapping[str, str]) -> dict[str, Stored]:
    opened = {}
    for role, path in paths.items():
        tensor = case.tensors[role]
        if not Path(path).exists():
            size = tensor.format.byte_size(tensor.size)
            raise BadInput(f"{path}: no such file, so 0 bytes where {role} needs {size}")
        found = list(open_file(Path(path), tensor.format, tensor.shape).values())
        if [stored.format for stored in found] != [tensor.format]:
            held = ", ".join(stored.format.name for stored in found) or "nothing"
            raise BadInput(f"{path}: holds {held}, but {role} is one tensor of {tensor.format}")
        opened[role] = found[0]
    return opened
