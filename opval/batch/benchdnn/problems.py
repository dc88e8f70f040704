"""Problem descriptors, such as `ic16ih7oc8kh3ph1` and `4x8:8x19`, with what benchdnn deduces."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.text import parse_shape, show_shape

# A descriptor's entries, in the order that benchdnn prints them. One letter before `*` has an
# entry for each of the axes d, h and w: input, output, kernel, stride, padding, dilation.
_ENTRIES = {
    "bnorm": "mb ic i* eps",
    "conv": "g mb ic i* oc o* k* s* p* d*",
    "deconv": "g mb ic i* oc o* k* s* p* d*",
    "gnorm": "mb g ic i* eps",
    "ip": "mb ic i* oc",
    "lrn": "mb ic i* ls alpha beta k",
    "pool": "mb ic i* o* k* s* p* d*",
    "resampling": "mb ic i* o*",
}
_DEFAULTS = {"mb": "2", "ls": "5"}
_REAL_DEFAULTS = {"eps": "0.0625", "alpha": str(2**-13), "beta": "0.75", "k": "1"}
_ENTRY = re.compile(r"([a-z]+)([0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?\.?)_?")
# How many shapes the other drivers take; concat takes any number.
_SHAPE_COUNTS = {"binary": 2, "matmul": 2, "prelu": 2, "reduction": 2, "concat": 0}

# The sizes along one spatial axis, by their letters.
type Axis = dict[str, int]


class Frame(NamedTuple):
    """All that the meaning of options depends on in a problem."""

    rank: int
    groups: int = 0  # of weights that have an axis for them; 2 stands for more too
    sources: int = 1
    src0_broadcasts: bool = False
    window_in_padding: bool = False


@dataclass(frozen=True)
class Problem:
    text: str  # as benchdnn prints it, which is what --match sees
    name: str
    frame: Frame
    values: dict[str, str]  # parameters of the case


@lru_cache(4096)
def read_problem(driver: str, word: str, minibatch: int) -> Problem:
    """A `minibatch` other than 0 replaces the descriptor's own."""
    body, mark, name = word.partition("n")
    try:
        read = _read_entries if driver in _ENTRIES else _read_shapes
        text, frame, values = read(driver, body.removesuffix("_"), minibatch)
    except BadInput as error:
        raise BadInput(f"{word!r} is no {driver} problem: {error}") from None
    name_text = (mark if driver in _ENTRIES else "_n") + name if name else ""
    return Problem(text + name_text, name.strip('"'), frame, values)


def _read_shapes(driver: str, body: str, minibatch: int) -> tuple[str, Frame, dict[str, str]]:
    shapes = list(map(parse_shape, body.split(":")))
    count = _SHAPE_COUNTS.get(driver, 1)
    if count not in (0, len(shapes)):
        raise BadInput(f"it needs {count} shapes joined by `:`" if count > 1 else "it has a `:`")
    rank = len(shapes[0])
    shapes = [shape + (1,) * (rank - len(shape)) for shape in shapes]
    if minibatch:
        shapes[0] = (minibatch, *shapes[0][1:])
    broadcasts = any(a == 1 != b for a, b in zip(shapes[0], shapes[-1], strict=False))
    text = _joined(*shapes)
    return text, Frame(rank, sources=len(shapes), src0_broadcasts=broadcasts), {"shape": text}


def _read_entries(driver: str, body: str, minibatch: int) -> tuple[str, Frame, dict[str, str]]:
    keys = _ENTRIES[driver].split()
    given = _entries(body, keys) | ({"mb": str(minibatch)} if minibatch else {})
    for key in {"ic", "oc", "g" * (driver == "gnorm" or "g" in given)}.intersection(keys):
        if not int(given.get(key, 0)):
            raise BadInput(f"it needs {key} above 0")
    entries = _DEFAULTS | _REAL_DEFAULTS | given
    axes = _spatial_axes(driver, given)
    mb, ic, oc, groups = (int(entries.get(key, 0)) for key in ("mb", "ic", "oc", "g"))

    def along(letter: str) -> Shape:
        return tuple(axis[letter] for axis in axes)

    src, frame = (mb, ic, *along("i")), Frame(2 + len(axes))
    values = {key: entries[key] for key in _REAL_DEFAULTS if key in keys} | {"shape": _joined(src)}
    if "k*" in keys:
        values |= {"stride": _joined(along("s")), "dilation": _joined(d + 1 for d in along("d"))}
        values |= {"pad": _joined(along("p")), "pad_end": _joined(along("end"))}
    match driver:
        case "conv" | "deconv":
            values["shape"] = _joined(src, (oc, ic // (groups or 1), *along("k")))
            values["groups"] = str(groups or 1)
            frame = frame._replace(groups=min(groups, 2))
        case "gnorm":
            values["groups"] = str(groups)
        case "ip":
            values["shape"] = _joined(src, (oc, *src[1:]))
        case "lrn":
            values["size"] = entries["ls"]
        case "pool":
            values["kernel"] = _joined(along("k"))
            outside = any(max(axis["p"], axis["end"]) >= axis["k"] for axis in axes)
            frame = frame._replace(window_in_padding=outside)
        case "resampling":
            values["shape"] = _joined(src, (mb, ic, *along("o")))
    return _printed(keys, given, axes), frame, values


def _joined(*shapes: Iterable[int]) -> str:
    return ":".join(show_shape(tuple(shape)) for shape in shapes)


def _entries(body: str, keys: list[str]) -> dict[str, str]:
    known = [name for key in keys for name in _names(key, "dhw")]
    entries, position = {}, 0
    while position < len(body):
        found = _ENTRY.match(body, position)
        if not found or found[1] not in known:
            raise BadInput(
                f"expected one of {', '.join(known)} and a number at {body[position:]!r}"
            )
        if found[1] not in _REAL_DEFAULTS and not re.fullmatch("[0-9]{1,12}", found[2]):
            raise BadInput(f"{found[1]} needs a whole number of up to 12 digits")
        entries[found[1]], position = found[2], found.end()
    return entries


def _names(key: str, axes: str) -> list[str]:
    return [key[0] + axis for axis in axes] if key.endswith("*") else [key]


def _spatial_axes(driver: str, given: dict[str, str]) -> list[Axis]:
    """`d` alone stands for a cube, and `h` alone for a square."""
    axes = {}
    for name in "dhw":
        axis = {letter: int(given[letter + name]) for letter in "iokspd" if letter + name in given}
        # For pool, a dilation alone does not make an axis, and is dropped.
        telling = axis.keys() - ({"d"} if driver == "pool" else set())
        if any(axis[letter] != (letter == "s") for letter in telling):
            for letter in {"resampling": "io"}.get(driver, "iks" * ("k*" in _ENTRIES[driver])):
                if not axis.setdefault(letter, int(letter == "s")):
                    raise BadInput(f"it needs {letter}{name} above 0")
            axes[name] = _window(axis, name, driver == "deconv") if "k" in axis else axis
    named = "".join(axes)
    if named in ("dh", "dw"):
        raise BadInput("with d, it needs both h and w or neither")
    if not named and "o*" in _ENTRIES[driver]:
        raise BadInput("it needs a spatial size, such as ih")
    return list(axes.values()) * {"d": 3, "h": 2}.get(named, 1)


def _window(axis: Axis, name: str, transposed: bool) -> Axis:
    """With the output size or the padding deduced, and the padding at the `end`."""
    size, stride = axis["i"], axis["s"]
    span = (axis["k"] - 1) * (axis.setdefault("d", 0) + 1) + 1
    if not axis.get("o"):
        padding = 2 * axis.setdefault("p", 0)
        if transposed:
            axis["o"] = (size - 1) * stride + span - padding
        else:
            axis["o"] = int((size + padding - span) / stride) + 1  # C rounds towards zero
        if axis["o"] < 1:
            raise BadInput(f"it leaves no output: o{name} would be {axis['o']}")
    places, image = (size, axis["o"]) if transposed else (axis["o"], size)
    padding = (places - 1) * stride + span - image
    return axis | {"p": (before := axis.get("p", int(padding / 2))), "end": padding - before}


def _printed(keys: list[str], given: dict[str, str], axes: list[Axis]) -> str:
    names = "dhw"[3 - len(axes) :]
    shown = axes[:1] if all(axis == axes[0] for axis in axes) else axes
    parts = []
    for key in keys:
        if key.endswith("*"):
            sizes = [axis[key[0]] for axis in shown]
            if set(sizes) != {{"s*": 1, "d*": 0}.get(key)}:
                parts += [f"{a}{b}" for a, b in zip(_names(key, names), sizes, strict=False)]
        elif key in given and float(given[key]) != float((_DEFAULTS | _REAL_DEFAULTS).get(key, -1)):
            parts.append(
                f"{key}{float(given[key]):g}" if key in _REAL_DEFAULTS else key + given[key]
            )
    return "".join(parts)
