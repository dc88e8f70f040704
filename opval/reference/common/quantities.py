"""Scales and zero points, for one block of the tensor that they belong to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opval.numerics.blocks import Index, pick
from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.ops.common.attributes import FusedCase
from opval.reference.common.trial import Inputs


def per_element(case: FusedCase, inputs: Inputs, role: str, index: Index = ()) -> Array:
    """Repeated over its groups, so that it broadcasts to the block, or else to the whole tensor."""
    values, groups = inputs[role], case.quantities[role].groups
    index = index or (slice(None),) * values.ndim
    if not groups:
        return pick(values, index)
    places = [
        np.arange(*part.indices(count * size)) // size if count > 1 else np.zeros(1, np.intp)
        for part, count, size in zip(index[-2:], values.shape[-2:], groups, strict=True)
    ]
    covering = [slice(at[0], at[-1] + 1) for at in places]
    values = pick(values, (*index[:-2], *covering))
    for axis, at, size in zip((-2, -1), places, groups, strict=True):
        values = values.take(at - at[0], axis) if size > 1 else values
    return values


@dataclass(frozen=True)
class Dequantised:
    """A factor less its zero point, and times a scale that cannot wait, made block by block."""

    case: FusedCase
    inputs: Inputs
    role: str
    scaled_type: type[np.floating[Any]]

    @property
    def shape(self) -> Shape:
        return self.case.tensors[self.role].shape

    def __getitem__(self, index: Index) -> Array:
        case, inputs, role = self.case, self.inputs, self.role
        values: Array = inputs[role][index]
        if f"{role}_zero" in inputs:
            values = values.astype(np.int32)
            values -= per_element(case, inputs, f"{role}_zero", index).astype(np.int32)
        if case.is_folded(role):
            values = values.astype(self.scaled_type)
            values *= per_element(case, inputs, f"{role}_scale", index).astype(values.dtype)
        return values
