"""A driver's reference, for a case with an input that has a stride of 0."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opval.errors import BadInput
from opval.numerics.codes import as_bits
from opval.numerics.formats import Array
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial, draw_inputs
from opval.results import Fill


@dataclass(frozen=True)
class Broadcast:
    reference: Reference

    def draw(self, trial: Trial[Any]) -> dict[str, Array]:
        inputs = draw_inputs(self.reference, trial)
        for role, values in inputs.items():
            stored = values[tuple(map(slice, trial.case.tensors[role].layout.stored_shape))]
            if stored.shape != values.shape:
                if trial.case.has_files and (as_bits(values) != as_bits(stored)).any():
                    raise BadInput(f"the file of {role} varies along an axis whose stride is 0")
                inputs[role] = np.broadcast_to(stored, values.shape).copy()
        return inputs

    def expect(self, trial: Trial[Any], inputs: Inputs) -> Iterator[Expectation]:
        # Repeated terms neither cancel nor round independently, which the other fills count on.
        return self.reference.expect(replace(trial, fill=Fill.EDGE), inputs)
