"""One case on one fill, and what a driver's reference must provide."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from opval.judge.exact import Match
from opval.judge.interval import Interval
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.blocks import Index, blocks, pick
from opval.numerics.draw import Draw
from opval.numerics.formats import S32, Array, Format
from opval.numerics.layout import Shape
from opval.numerics.rounding import fit
from opval.ops.common.case import Access, Case
from opval.results import Fill

type Inputs = Mapping[str, Array]
# The role of an output, a block of it, and what that block may hold.
type Expectation = tuple[str, Index, Interval | Match]


class Source(NamedTuple):
    """All that one tensor's stream of random data depends on."""

    key: str
    fill: Fill
    shape: Shape
    format: Format
    is_narrow: bool

    def draw(self) -> Draw:
        draw = Draw(self.key, self.shape, self.format)
        draw.is_narrow = self.is_narrow
        return draw


@dataclass(frozen=True)
class Trial[C_co: Case]:
    case: C_co
    fill: Fill
    seed: int
    arithmetic: Arithmetic
    repeat: int = 0  # above 0 for fresh data of the same kind

    def source(self, role: str) -> Source:
        key, tensor = f"{self.seed} {self.repeat} {self.fill!s} {role}", self.case.tensors[role]
        # An absolute tolerance means nothing on rows that differ in size by 2^60.
        is_narrow = self.arithmetic.tolerance is not None
        return Source(key, self.fill, tensor.shape, tensor.format, is_narrow)

    def draw(self, role: str) -> Draw:
        return self.source(role).draw()

    def flush_loss(self, values: Array, role: str) -> float:
        """The most that an element of an input may lose if its subnormals are flushed."""
        format = self.case.tensors[role].format
        if format not in self.arithmetic.flushes:
            return 0.0
        if format.is_wide:  # whose loss is too small to be worth a search
            return format.min_normal
        parts = (np.abs(values[at].astype(np.float32)) for at in blocks(values.shape))
        return format.min_normal * any(((x > 0) & (x < format.min_normal)).any() for x in parts)

    def load(
        self, inputs: Inputs, role: str, index: Index, read_as: Format | None = None
    ) -> Interval:
        """A block of an input, as the engine may read it."""
        format, block = read_as or self.case.tensors[role].format, pick(inputs[role], index)
        values = Interval.point(block.view(format.dtype) if read_as else block)
        if format in self.arithmetic.flushes:
            return values.flushed(format)
        return (
            values.maybe_rounded() if format is S32 and self.arithmetic.integers_in_f32 else values
        )


class Reference(Protocol):
    def draw(self, trial: Trial[Any]) -> dict[str, Array]:
        """Data for every tensor that the case reads."""

    def expect(self, trial: Trial[Any], inputs: Inputs) -> Iterator[Expectation]:
        """Blocks that tile every output, given the inputs in their own types."""


def draw_inputs(reference: Reference, trial: Trial[Any]) -> dict[str, Array]:
    tensors = trial.case.tensors
    if trial.case.is_empty:
        read = {role: tensor for role, tensor in tensors.items() if Access.READ in tensor.access}
        return {role: np.ones(tensor.shape, tensor.format.dtype) for role, tensor in read.items()}
    drawn = reference.draw(trial).items()
    return {role: fit(data, tensors[role].format) for role, data in drawn}
