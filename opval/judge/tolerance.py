"""How near an output must be to a golden value."""

import sys
from dataclasses import dataclass

import numpy as np

from opval.errors import BadInput
from opval.numerics.codes import as_bits, every_value, widened
from opval.numerics.formats import F32, TF32, Array, Format

_LARGEST_U64_IN_F64 = 2.0**64 - 2048


@dataclass(frozen=True)
class Tolerance:
    """|output - golden| <= atol + rtol * |golden|, or at most `ulp` values apart."""

    rtol: float = 0.0
    atol: float = 0.0
    ulp: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value <= sys.float_info.max:
                raise BadInput(f"{name} must be finite and at least 0, not {value}")
        if self.ulp and (self.rtol or self.atol):
            raise BadInput("give either ulp, or rtol and atol")

    def __str__(self) -> str:
        given = [f"{name}={value:g}" for name, value in vars(self).items() if value]
        return ", ".join(given) or "exact"

    def accepts(self, golden: Array, got: Array, format: Format) -> Array:
        """Both are `widened`, to one type. NaN matches only NaN, and Inf only the same Inf."""
        if golden.dtype.kind != "f":
            limit = self.ulp + self.atol + self.rtol * np.abs(golden.astype(np.float64))
            whole = np.minimum(limit, _LARGEST_U64_IN_F64).astype(np.uint64)
            right: Array = distance(golden, got) <= whole
            return right
        if self.ulp:
            # TF32 is ranked as f32, so that low bits which it should not have still count.
            steps = self.ulp << (F32.precision - TF32.precision if format is TF32 else 0)
            right = distance(_rank(golden, format), _rank(got, format)) <= steps
            right &= np.isfinite(golden) & np.isfinite(got)
        else:
            limit = np.abs(golden)
            limit *= self.rtol
            limit += self.atol
            excess = distance(golden, got)
            excess -= limit  # which is NaN for an infinite golden value
            right = excess <= 0
        if not right.all():
            right |= (golden == got) | (np.isnan(golden) & np.isnan(got))
        return right


def distance(first: Array, second: Array) -> Array:
    """Of integers, exactly, as uint64."""
    if first.dtype.kind != "f":
        return as_bits(np.maximum(first, second) - np.minimum(first, second))
    difference: Array = first - second
    return np.abs(difference, out=difference)


def _rank(values: Array, format: Format) -> Array:
    """The place of each among the format's values, in order. Both zeros have the same."""
    if format.bits <= 8:
        return np.searchsorted(np.unique(widened(every_value(format), format)), values)
    steps = as_bits(np.abs(values).astype(format.dtype)).astype(np.int64)
    return np.where(values < 0, -steps, steps)


@dataclass(frozen=True, slots=True)
class Near:
    """A block of a golden tensor, as a reference's expectation."""

    values: Array
    format: Format
    tolerance: Tolerance

    def accepts(self, got: Array) -> Array:
        golden, output = (widened(values, self.format) for values in (self.values, got))
        return self.tolerance.accepts(golden, output, self.format)
