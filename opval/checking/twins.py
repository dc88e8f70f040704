"""What twins share: cases that differ only in how the engine goes about them.

Each twin still runs on every fill, in its own guarded buffers. It takes its data from the first,
and an output with the very bits of one that has passed needs no second judging.
"""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from xxhash import xxh3_128

from opval.numerics.blocks import PIECE_ELEMENTS, blocks
from opval.numerics.codes import as_bits
from opval.numerics.formats import Array
from opval.ops.common.case import Case
from opval.ops.common.twins import twin_key
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial, draw_inputs

# For one fill of a case with more elements than these, no intervals are kept, or no inputs either.
_INTERVAL_ELEMENTS = 2**20
_INPUT_ELEMENTS = 2**22
_MOST_KEPT = 6


class Answers:
    """The inputs of one trial, and what is right for them."""

    def __init__(self, reference: Reference, trial: Trial[Any], is_shared: bool) -> None:
        self._reference, self._trial, self.is_shared = reference, trial, is_shared
        self._elements = trial.case.working_elements
        # By their digest, the outputs that have passed, with the share of the bound that they used.
        self.passed: dict[bytes, float | None] = {}
        # The outputs whose bounds were found narrow enough to prove something.
        self.proving: set[str] = set()

    def inputs(self) -> Inputs:
        is_kept = self.is_shared and self._elements <= _INPUT_ELEMENTS
        return self._inputs if is_kept else draw_inputs(self._reference, self._trial)

    def expectations(self, inputs: Inputs) -> Iterator[Expectation]:
        if self.is_shared and self._elements <= _INTERVAL_ELEMENTS:
            return iter(self._expectations)
        return self._reference.expect(self._trial, inputs)

    @cached_property
    def _inputs(self) -> Inputs:
        return draw_inputs(self._reference, self._trial)

    @cached_property
    def _expectations(self) -> list[Expectation]:
        return list(self._reference.expect(self._trial, self._inputs))


class Twins:
    """Twins come one after the other, so only the last ones' answers are kept."""

    def __init__(self) -> None:
        self._key: Hashable = None
        self._answers: dict[Hashable, Answers] = {}

    def begin(self, case: Case, has_twins: bool) -> None:
        is_alone = case.has_files or case.is_empty or case.has_zero_strides
        key = twin_key(case) if has_twins and not is_alone else None
        if key != self._key:
            self._key, self._answers = key, {}

    def answers(self, reference: Reference, trial: Trial[Any]) -> Answers:
        if self._key is None:
            return Answers(reference, trial, is_shared=False)
        key = trial.fill, trial.arithmetic.key
        if key not in self._answers:
            # Implementations can differ in their arithmetic, and each would keep its own tensors.
            if len(self._answers) >= _MOST_KEPT:
                del self._answers[next(iter(self._answers))]
            self._answers[key] = Answers(reference, trial, is_shared=True)
        return self._answers[key]


def digest(outputs: Mapping[str, Array]) -> bytes:
    """Of the elements in their logical order, whatever their layout."""
    state = xxh3_128(" ".join(outputs).encode())
    for bits in map(as_bits, outputs.values()):
        is_whole = bits.flags.c_contiguous or bits.size <= PIECE_ELEMENTS
        for piece in [bits] if is_whole else (bits[index] for index in blocks(bits.shape)):
            state.update(np.ascontiguousarray(piece).data)
    return state.digest()
