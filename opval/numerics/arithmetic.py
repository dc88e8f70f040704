"""An engine's declared way of computing. Fills and references both read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from opval.numerics.formats import Format


@dataclass(frozen=True)
class Accuracy:
    """Error that a function may have on top of what a good f32 math library has."""

    relative: float = 0.0
    absolute: float = 0.0


@dataclass(frozen=True)
class Arithmetic:
    """Departures from IEEE 754 with f32 accumulators and exact integer sums. The default: none."""

    # Formats whose subnormals may be read, or written, as zero.
    flushes: frozenset[Format] = frozenset()
    # Functions, comparisons and drivers that may give anything for a NaN.
    drops_nan: frozenset[str] = frozenset()
    accuracy: Mapping[str, Accuracy] = frozendict()
    # Integer weights are multiplied exactly only up to this magnitude, in steps of this power of 2.
    weight_limit: float = float("inf")
    weight_step: int = 1
    # Whether s32 values pass through f32. A sum of products does so only once it is complete.
    integers_in_f32: bool = False
    # Whether products of integers are added up as floats are.
    sums_integers_in_f32: bool = False
    # Whether a cast may give anything for a value beyond the range of its target.
    casts_only_in_range: bool = False
    # Whether the maximum of nothing but -Inf, or the minimum of +Inf, may be a finite value.
    extremes_start_finite: bool = False
    # Whether a window's sum over channels is kept by adding and subtracting, so that errors stay.
    slides_sums: bool = False
    # If not 0, a sum of products lines its terms up with the largest partial sum, and cuts them
    # off after this many bits, as tensor cores do.
    truncates_after: int = 0
    # If not 0, such a sum moves to an f32 accumulator after this many terms, and starts afresh.
    promotes_every: int = 0
    # Whether a value may wait for the next pass in dst, and so be rounded to its type: softmax's
    # exponentials, a result before its bias or a post-op, a sum of pooling's gradients, and the
    # factors that LRN's forward pass saves.
    stages_in_output: bool = False

    @cached_property
    def key(self) -> str:
        """Equal for equal declarations, and hashable."""
        return repr(self)


IEEE = Arithmetic()
