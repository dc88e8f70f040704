"""A family is one right kernel whose steps are keyword arguments. A variant replaces some steps.

    SOFTMAX = Family("softmax", softmax)             # takes what `opval.kernel` does by default
    SOFTMAX.wrong(MASKS, "the maximum starts at 0", peak=lambda x: np.maximum(top(x), 0))
    SOFTMAX.taking(dtype=FLOATS, axis="*").right("adds in order", total=in_order)

The kernel gets `case` and its inputs by role, floats as f32, and its results are rounded to their
types. Every family has the steps `before(inputs)`, `after(result)` and `store(values, format)`.
A mistake should take no more cases than its author would declare, since that is the harder test.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from ml_dtypes import bfloat16

import opval

SIZES = "Sizes where an integer or a tile runs out"
PARAMETERS = "Parameters"
SUMS = "Long and same-sign sums"
STATISTICS = "Hard statistics"
MASKS = "Masks and extremes"
TIES = "Ties"
SPECIAL = "Small and special values"
PRECISION = "Lost precision"
FORMULA = "Wrong formula or index"

FLOATS = ["f32", "f16", "bf16"]
HALVES = {"f16": np.float16, "bf16": bfloat16}
F32 = np.float32
_ENGINES = (f"mutant{number}" for number in count())


def store(values, format, to_integer=np.rint):
    if format.is_float:
        return np.asarray(values).astype(F32).astype(format.dtype)
    whole = to_integer(np.nan_to_num(np.asarray(values, float)))
    return whole.clip(format.min, format.max).astype(format.dtype)


@dataclass(frozen=True)
class Family:
    driver: str
    function: Callable[..., Any]
    takes: dict[str, Any] = field(default_factory=dict)  # keywords of `opval.kernel`
    widens: bool = True  # False: inputs come, and results go, in their own types

    def taking(self, **takes):
        return replace(self, takes=self.takes | takes)

    def wrong(self, kind, name, report="", **steps):
        """`report` names a public bug report that shows such a mistake, as `owner/repo#number`."""
        self._add(name, kind, report, steps)

    def right(self, name, **steps):
        self._add(name, "", "", steps)

    def _add(self, name, kind, report, steps):
        file = Path(inspect.currentframe().f_back.f_back.f_code.co_filename).stem
        VARIANTS.append(Variant(self, name, kind, report, steps, file))


@dataclass(frozen=True)
class Variant:
    family: Family
    name: str
    kind: str = ""  # of the mistake; a right kernel has none
    report: str = ""
    steps: dict[str, Any] = field(default_factory=dict)
    file: str = ""

    def register(self):
        """As a new engine, whose name it gives."""
        family, steps = self.family, dict(self.steps)
        before, after = (steps.pop(step, lambda same: same) for step in ("before", "after"))
        to_type = steps.pop("store", store if family.widens else lambda values, format: values)

        def run(case, **inputs):
            for role, values in inputs.items():
                if family.widens and case.tensors[role].format.is_float:
                    inputs[role] = values.astype(F32)
            result = after(family.function(case, **before(inputs), **steps))
            written = {r: t for r, t in case.tensors.items() if opval.Access.WRITE in t.access}
            results = result if isinstance(result, dict) else dict.fromkeys(written, result)
            return {r: to_type(results[r], t.format).reshape(t.shape) for r, t in written.items()}

        name = next(_ENGINES)
        opval.kernel(name, family.driver, **family.takes)(run)
        return name


VARIANTS: list[Variant] = []


def rounded(values, type):
    return np.asarray(values).astype(type).astype(F32)


def masked_bits(values, mask):
    return (np.ascontiguousarray(values, F32).view(np.uint32) & np.uint32(mask)).view(F32)


def flushed(values, below):
    return np.where(np.abs(values) < below, 0 * values, values)


def no_nan(values):
    return np.where(np.isnan(values), 0, values)


def total(terms):
    """Like the sums and the maximum below, along the last axis, which is kept."""
    return np.ascontiguousarray(terms).sum(-1, keepdims=True)


def top(values):
    return values.max(-1, keepdims=True)


def in_order(terms, type=F32):
    return np.add.accumulate(terms.astype(type), -1, dtype=type)[..., -1:].astype(F32)


def in_lanes(terms, lanes=16):
    padded = np.pad(terms, [(0, 0)] * (terms.ndim - 1) + [(0, -terms.shape[-1] % lanes)])
    return total(in_order(padded.reshape(*terms.shape[:-1], -1, lanes).swapaxes(-1, -2))[..., 0])


def add_in_bf16(sums, places, lines):
    narrow = sums.astype(HALVES["bf16"])
    np.add.at(narrow, places, lines.astype(narrow.dtype))
    sums[...] = narrow


def half_away(values):
    return np.trunc(values + np.copysign(0.5, values))


def storing(to_integer):
    return lambda values, format: store(values, format, to_integer)


def wrapping(values, format):
    return np.rint(values).astype(np.int64).astype(format.dtype)


def truncating(values, format):
    return store(masked_bits(values, 0xFFFFFFFF << 24 - format.precision & 0xFFFFFFFF), format)


def on(role, change):
    """A `before` step for one input."""
    return lambda inputs: inputs | {role: change(inputs[role])}


def index_wraps(limit, axis=None):
    """Reads with an index of too few bits: the flat one, or that of `axis`."""

    def change(values):
        places = np.arange(values.size if axis is None else values.shape[axis]) % limit
        return values.take(places, axis).reshape(values.shape)

    return change


def stops_at(limit, axis=None):
    """Leaves zeros from an index on, as a grid that is too small does."""

    def change(values):
        values = np.array(values, order="C")
        (values.reshape(-1) if axis is None else np.moveaxis(values, axis, 0))[limit:] = 0
        return values

    return change


def window_sources(window, coordinate=lambda at, size: at):
    """For each place and tap, the flat index in the image, or -1 for padding."""
    rank = len(window.image)
    flat, is_inside = 0, True
    for axis, size in enumerate(window.image):
        places = np.arange(window.places[axis]).reshape(-1, *[1] * (2 * rank - 1 - axis))
        taps = np.arange(window.kernel[axis]).reshape(-1, *[1] * (rank - 1 - axis))
        at = places * window.stride[axis] + taps * window.dilation[axis] - window.padding[axis][0]
        at = coordinate(at, size)
        flat, is_inside = flat * size + at, is_inside & (at >= 0) & (at < size)
    return np.where(is_inside, flat, -1).reshape(-1, window.taps)


def gather(image, sources, padding=0):
    """As batch x channels x places x taps."""
    planes = image.reshape(*image.shape[:2], -1)
    return np.pad(planes, [(0, 0), (0, 0), (0, 1)], constant_values=padding)[..., sources]


def scatter(values, sources, size):
    """The reverse, which adds up what meets."""
    image = np.zeros((*values.shape[:2], size + 1), values.dtype)
    np.add.at(image, (slice(None), slice(None), sources), values)
    return image[..., :-1]
