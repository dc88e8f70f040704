"""Judging a case as if its kernel computed in another way, to learn which way it does."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.arithmetic import INTERMEDIATES, NAN_NAMES, Accuracy, Quantisation
from opval.numerics.formats import BF16, F16, F32, TF32, Array, Format
from opval.numerics.rounding import round_to, round_to_multiple, spacing
from opval.ops.common.case import Access, Case
from opval.ops.common.functions import Function
from opval.ops.common.products import ProductCase
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial
from opval.results import Fill

# A few elements could fit by chance, so a small case runs on further seeds.
_ENOUGH_ELEMENTS = 512
_MOST_SEEDS = 12
_ROUNDINGS = {"rint": "rounded", "trunc": "truncated", "round": "rounded, ties away from zero,"}
_EXTREME_SWITCHES = {
    "casts_only_in_range": "a value beyond the output's range may give anything",
    "extremes_start_finite": "a maximum or minimum starts from a finite value",
}
_SWITCHES = {
    "integers_in_f32": "32-bit integers pass through f32",
    "sums_integers_in_f32": "products of integers are summed in f32",
    "slides_sums": "a window's sum is kept by adding and subtracting",
    "stages_in_output": "a value waits in the output's type, and so is rounded twice",
}
_INPUTS = ("query", "key", "value")
# Intermediates that kernels often round together.
_DESIGNS = [
    _INPUTS,
    (*_INPUTS, "weights"),
    ("scores", "weights"),
    (*_INPUTS, "accumulator"),
    ("inverse_deviation", "normalised"),
    ("normalised", "scaled"),
]
_QUANTISATIONS = [
    Quantisation("s8", 32, F16),
    Quantisation("s8", 32, F16, sums=F16),
    *(Quantisation(format, block) for format in ("s8", "f8_e4m3") for block in (32, 128, 256, 0)),
]

# New float64 values, given those of a tensor and its format.
type Conversion = Callable[[Array, Format], Array]
type _Kind = Callable[[Case], Iterator[Assumption]]


@dataclass(frozen=True)
class Assumption:
    says: str
    # What would declare it: fields of `Arithmetic`, or parameters of the case.
    arithmetic: Mapping[str, Any] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    # Or else how the reference imitates it, and the nearest assumption that can be declared.
    reads: Conversion | None = None
    writes: Conversion | None = None
    widens: float = 1
    nearest: str = ""

    @property
    def is_imitated(self) -> bool:
        """Whether the bound stays as tight as it was, around other values."""
        return bool(self.reads or self.writes)

    @property
    def declaration(self) -> str:
        if self.parameters:
            return " ".join(f"{key}={value}" for key, value in self.parameters.items())
        fields = (f"{key}={_as_python(value)}" for key, value in self.arithmetic.items())
        return f"opval.Arithmetic({', '.join(fields)})" if self.arithmetic else ""

    def trials(self, trial: Trial[Any]) -> Iterator[Trial[Any]]:
        added = {
            key: getattr(trial.arithmetic, key) | value
            for key, value in self.arithmetic.items()
            if isinstance(value, frozenset | frozendict)
        }
        arithmetic = replace(trial.arithmetic, **{**self.arithmetic, **added})
        case = replace(trial.case, **self.parameters)
        elements = max(1, min(tensor.size for tensor in case.tensors.values()))
        for more in range(min(_MOST_SEEDS, -(-_ENOUGH_ELEMENTS // elements))):
            yield replace(trial, case=case, arithmetic=arithmetic, seed=trial.seed + more)


@dataclass(frozen=True)
class Assumed:
    """A driver's reference, under an assumption."""

    reference: Reference
    assumption: Assumption

    def draw(self, trial: Trial[Any]) -> dict[str, Array]:
        return self.reference.draw(trial)

    def expect(self, trial: Trial[Any], inputs: Inputs) -> Iterator[Expectation]:
        case, reads, writes = trial.case, self.assumption.reads, self.assumption.writes
        if writes and case.driver == "cast":  # whose reference gives bits, and no interval
            reads, writes = partial(_with_format, writes, case.tensors["dst"].format), None
        read = dict(inputs)
        for role in _operands(case) if reads else ():
            assert reads
            values = reads(inputs[role].astype(np.float64), case.tensors[role].format)
            read[role] = values.astype(inputs[role].dtype)
        for role, index, expected in self.reference.expect(trial, read):
            if isinstance(expected, Interval):
                expected = _widened(expected, self.assumption.widens)
                if writes:
                    ends = expected.maybe_rounded()
                    low, high = (
                        writes(e, case.tensors[role].format) for e in (ends.low, ends.high)
                    )
                    expected = Interval(low, high, expected.nan_allowed)
            yield role, index, expected


def assumptions(case: Case, fill: Fill | None = None) -> dict[str, Assumption]:
    """By what each says. Those that foretell that fill's output most exactly come first."""
    imitated: list[_Kind] = [_flushing, _stored, _lowered_inputs]
    fine, coarse = (partial(_inaccurate_functions, bits) for bits in ((20, 17, 14), (11,)))
    ordinary: list[_Kind] = [
        _switches,
        fine,
        _narrow_intermediates,
        _quantised_activations,
        coarse,
        _narrow_sums,
    ]
    bounded: list[_Kind] = (
        [_at_extremes, *ordinary] if fill is Fill.EDGE else [*ordinary, _at_extremes]
    )
    return {each.says: each for kind in imitated + bounded for each in kind(case)}


def _floats(case: Case) -> list[Format]:
    return [*dict.fromkeys(t.format for t in case.tensors.values() if t.format.is_float)]


def _may_flush(formats: Collection[Format]) -> Assumption:
    names = " and ".join(sorted(format.name for format in formats))
    return Assumption(f"subnormals of {names} may be flushed", {"flushes": frozenset(formats)})


def _flushing(case: Case) -> Iterator[Assumption]:
    for format in _floats(case):
        flush, nearest = partial(_flushed, format), _may_flush([format]).says
        sides = {"inputs": (flush, None), "results": (None, flush), "values": (flush, flush)}
        for what, (reads, writes) in sides.items():
            says = f"subnormal {format} {what} are flushed to zero"
            yield Assumption(says, reads=reads, writes=writes, nearest=nearest)


def _at_extremes(case: Case) -> Iterator[Assumption]:
    yield from (_may_flush([format]) for format in _floats(case))
    yield _may_flush({*_floats(case), F32})
    for name in filter(NAN_NAMES.__contains__, (*_functions(case), case.driver)):
        yield Assumption(f"{name} loses NaN", {"drops_nan": frozenset([name])})
    yield from (Assumption(says, {switch: True}) for switch, says in _EXTREME_SWITCHES.items())


def _switches(case: Case) -> Iterator[Assumption]:
    for switch, says in _SWITCHES.items():
        yield Assumption(says, {switch: True})
    if isinstance(case, ProductCase) and case.is_integral:
        says = "pairs of 8-bit products saturate in 16 bits, which weights up to 64 avoid"
        yield Assumption(says, {"weight_limit": 64})


def _stored(case: Case) -> Iterator[Assumption]:
    result = _result_format(case)
    if result is not F32:
        says = f"the result is truncated to {result}, and not rounded"
        yield Assumption(says, writes=lambda values, format: _rounded(values, format, "trunc"))
    if result.has_inf:
        says = f"the result saturates at the largest {result}, where it should be Inf"
        nearest = _EXTREME_SWITCHES["casts_only_in_range"]
        yield Assumption(says, writes=lambda v, to: v.clip(to.min, to.max), nearest=nearest)
    for between in (format for format in (F16, BF16) if format is not result):
        says = f"the result is rounded twice: to {between}, and then to {result}"
        yield Assumption(says, writes=partial(_with_format, round_to, between))


def _lowered_inputs(case: Case) -> Iterator[Assumption]:
    precision = max((case.tensors[role].format.precision for role in _operands(case)), default=0)
    for format in (TF32, F16, BF16):
        if format.precision < precision and case.driver != "cast":
            nearest = _math_mode("bf16" if format is BF16 else "tf32")
            nearest = _held_in(format, _INPUTS) if case.driver == "sdpa" else nearest
            for mode, verb in _ROUNDINGS.items():
                yield Assumption(
                    f"the inputs are {verb} to {format}",
                    reads=partial(_with_format, partial(_rounded, mode=mode), format),
                    nearest=nearest.says,
                )


def _held_in(format: Format, names: Sequence[str]) -> Assumption:
    intermediates = frozendict(dict.fromkeys(names, format.name))
    return Assumption(
        f"these are held in {format}: {', '.join(names)}", {"intermediates": intermediates}
    )


def _narrow_intermediates(case: Case) -> Iterator[Assumption]:
    names = INTERMEDIATES.get(case.driver, ())
    designs = [design for design in _DESIGNS if set(design) <= set(names)]
    # In a 16-bit case, its own type is the likely one.
    for format in sorted((F16, BF16), key=lambda each: each not in _floats(case)):
        for chosen in filter(None, [*zip(names, strict=True), *designs, names]):
            yield _held_in(format, chosen)


def _quantised_activations(case: Case) -> Iterator[Assumption]:
    for way in _QUANTISATIONS if case.driver == "qmatmul" else ():
        blocks = f"blocks of {way.block}" if way.block else "whole rows"
        says = f"activations are quantised to {way.format} in {blocks}, with {way.scale} scales"
        yield Assumption(says + f" and {way.sums} sums" * bool(way.sums), {"activations": way})


def _inaccurate_functions(precisions: Sequence[int], case: Case) -> Iterator[Assumption]:
    unnamed = ["exp", *["tanh"] * bool(getattr(case, "softcap", None))]
    for name in _functions(case) or unnamed * (not isinstance(case, ProductCase)):
        for bits in precisions:
            for kind in ("relative", "absolute"):
                accuracy = frozendict({name: Accuracy(**{kind: 2.0**-bits})})
                says = f"{name} is approximated, with {kind} error up to 2^-{bits}"
                yield Assumption(says, {"accuracy": accuracy})


def _narrow_sums(case: Case) -> Iterator[Assumption]:
    is_product = isinstance(case, ProductCase)
    if is_product:
        yield _truncating(F32)
    result = _result_format(case)
    for format in [result] if result in (F16, BF16) else [F16, BF16]:
        # A bound is in proportion to the rounding error of the type that it assumes.
        yield Assumption(
            f"sums or other steps are kept in {format}",
            widens=2.0 ** (F32.precision - format.precision),
            nearest=_truncating(format).says,
        )
    if is_product:
        yield from (*map(_math_mode, ("tf32", "bf16")), *map(_truncating, (F16, BF16)))


def _math_mode(name: str) -> Assumption:
    return Assumption(f"the factors keep only the bits of {name}", parameters={"fpmath": name})


def _truncating(format: Format) -> Assumption:
    bits = format.precision
    return Assumption(f"sums are truncated after {bits} bits", {"truncates_after": bits})


def _functions(case: Case) -> list[str]:
    steps = getattr(case, "alg", None), *getattr(case, "post_ops", ())
    return [*dict.fromkeys(step.name for step in steps if isinstance(step, Function))]


def _operands(case: Case) -> list[str]:
    """The float inputs that a kernel would lower: a product's factors, or else all."""
    roles = case.product_roles[:2] if isinstance(case, ProductCase) else case.tensors
    read = (role for role in roles if Access.READ in case.tensors[role].access)
    return [role for role in read if case.tensors[role].format.is_float]


def _result_format(case: Case) -> Format:
    return next(tensor.format for tensor in case.tensors.values() if Access.WRITE in tensor.access)


def _with_format(convert: Conversion, format: Format, values: Array, _: Format) -> Array:
    return convert(values, format)


def _rounded(values: Array, format: Format, mode: str) -> Array:
    rounded = round_to_multiple(values, spacing(values, format) if format.is_float else 1.0, mode)
    if mode == "trunc":  # which never overflows
        rounded = rounded.clip(format.min, format.max)
    return np.where(np.isfinite(values), round_to(rounded, format), values)


def _flushed(flushing: Format, values: Array, format: Format) -> Array:
    return np.where((abs(values) < format.min_normal) & (format is flushing), values * 0, values)


def _widened(expected: Interval, factor: float) -> Interval:
    if factor == 1 or expected.is_point:
        return expected
    radius = np.nan_to_num((expected.high - expected.low) / 2, posinf=0)
    return expected.widened((factor - 1) * radius)


def _as_python(value: object) -> str:
    match value:
        case Format(name=name):
            return f"opval.FORMATS[{name!r}]"
        case frozenset():
            return f"frozenset([{', '.join(sorted(map(_as_python, value)))}])"
        case frozendict():
            return _as_python(dict(value))
        case Quantisation(format=format, block=block, scale=scale, sums=sums):
            more = f", sums='{sums}'" * bool(sums)
            return f"opval.Quantisation('{format}', block={block}, scale='{scale}'{more})"
        case _:
            return repr(value).replace("Accuracy(", "opval.Accuracy(")
