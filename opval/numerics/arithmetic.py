"""An engine's declared way of computing. Fills and references both read it."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import astuple, dataclass
from functools import cached_property
from math import inf

from opval.errors import BadInput, unknown
from opval.numerics.formats import F32, Format, parse_format
from opval.numerics.function_names import FUNCTIONS, OPERATORS, function_name

_BOTH_PASSES = (*FUNCTIONS, *(f"{name} backward" for name in FUNCTIONS))
ACCURACY_NAMES = frozenset([*_BOTH_PASSES, "cast", "mean"])
NAN_NAMES = frozenset(
    [*_BOTH_PASSES, *OPERATORS, "prelu", "max of many", "min of many", "softmax", "cast"]
)
_OF_NORMS = ("normalised", "scaled", "inverse_deviation", "variance", "centred", "mean", "squares")
# By driver, the values on the way to a result that a kernel may hold in a type of its choice.
# `explain` tries them in this order, so those whose bounds cover the most come last.
INTERMEDIATES = {
    "sdpa": (
        *("query", "key", "value", "weights"),
        *("accumulator", "denominator", "scores", "scaled_query"),
    ),
    "glu": ("activated",),
    **dict.fromkeys(("lnorm", "gnorm", "bnorm", "add_rmsnorm"), _OF_NORMS),
}


@dataclass(frozen=True)
class Accuracy:
    """Error that a value may have, on top of what good f32 arithmetic explains."""

    relative: float = 0.0
    absolute: float = 0.0

    def __post_init__(self) -> None:
        are_numbers = all(isinstance(each, float | int) for each in astuple(self))
        if not (are_numbers and 0 <= self.relative < 1 and 0 <= self.absolute < inf):
            raise BadInput(f"{self!r} needs 0 <= relative < 1 and 0 <= absolute < inf")

    def __str__(self) -> str:
        return f"relative {self.relative:g}, absolute {self.absolute:g}"


@dataclass(frozen=True, init=False)
class Quantisation:
    """Each block of a row is divided by a scale, and rounded to the nearest values of `format`.

    The scale takes the block's largest magnitude to the format's largest value.
    """

    format: Format
    block: int  # 0 for the whole row
    scale: Format
    # If the weights' offsets meet the sum of a block, taken before or after: the type of that sum.
    sums: Format | None

    def __init__(
        self,
        format: Format | str = "s8",
        block: int = 0,
        scale: Format | str = F32,
        sums: Format | str | None = None,
    ) -> None:
        format = _format(format)
        if format.min >= 0 or format.bits > 16:
            raise BadInput(f"activations need a signed type of up to 16 bits, not {format}")
        if not isinstance(block, int) or block < 0:
            raise BadInput(f"block is a count of activations, or 0 for a row, not {block!r}")
        sums = None if sums is None else _float(sums)
        vars(self).update(format=format, block=block, scale=_float(scale), sums=sums)


@dataclass(frozen=True)
class Arithmetic:
    """Departures from IEEE 754 with f32 accumulators and exact integer sums. The default: none."""

    # Formats whose subnormals may be read, or written, as zero.
    flushes: Set[Format | str] = frozenset()
    # Functions, comparisons and drivers that may give anything for a NaN.
    drops_nan: Set[str] = frozenset()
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

    # The types to which INTERMEDIATES may be rounded.
    intermediates: Mapping[str, Format | str] = frozendict()
    # How qmatmul may quantise src before it multiplies.
    activations: Quantisation | None = None
    # The last resort: error that any output may have, for no stated reason.
    tolerance: Accuracy | None = None

    def __post_init__(self) -> None:
        """A name that matched nothing would be passed over in silence."""
        for name in ("flushes", "drops_nan"):
            if isinstance(value := getattr(self, name), str) or not isinstance(value, Iterable):
                raise BadInput(f"{name} must be a set, as in {{{value!r}}}")
        for name in ("accuracy", "intermediates"):
            if not isinstance(getattr(self, name), Mapping):
                raise BadInput(f"{name} must be a dict by name")
        typed: list[tuple[str, object, type]] = [
            *((f"accuracy[{key!r}]", value, Accuracy) for key, value in self.accuracy.items()),
            ("tolerance", self.tolerance or Accuracy(), Accuracy),
            ("activations", self.activations or Quantisation(), Quantisation),
        ]
        for name, value, kind in typed:
            if not isinstance(value, kind):
                raise BadInput(f"{name} must be an opval.{kind.__name__}, not {value!r}")
        held = {name for names in INTERMEDIATES.values() for name in names}
        vars(self).update(
            flushes=frozenset(map(_float, self.flushes)),
            drops_nan=frozenset(_name("name in drops_nan", n, NAN_NAMES) for n in self.drops_nan),
            accuracy=frozendict(
                (_name("name in accuracy", name, ACCURACY_NAMES), accuracy)
                for name, accuracy in self.accuracy.items()
            ),
            intermediates=frozendict(
                (_name("intermediate", name, held), _float(format))
                for name, format in self.intermediates.items()
            ),
        )

    def type_of(self, intermediate: str) -> Format | None:
        """None unless it is declared narrower than f32."""
        format = _format(self.intermediates.get(intermediate, F32))
        return format if format.precision < F32.precision else None

    @cached_property
    def key(self) -> str:
        """Equal for equal declarations, and hashable."""
        return repr(self)


def _format(given: Format | str) -> Format:
    return given if isinstance(given, Format) else parse_format(str(given))


def _float(given: Format | str) -> Format:
    if not ((format := _format(given)).is_float and format.has_zero):
        raise BadInput(f"{format} is not a float type with a zero")
    return format


def _name(kind: str, given: str, names: Set[str]) -> str:
    if (name := " ".join(map(function_name, str(given).split()))) not in names:
        raise unknown(kind, str(given), names)
    return name


IEEE = Arithmetic()
