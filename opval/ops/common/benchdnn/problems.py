"""Problem descriptors, such as `ic16ih7oc8kh3ph1` and `4x8:8x19`, with what benchdnn deduces."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.text import parse_shape, show_shape

_ENTRY = re.compile(r"([a-z]+)([0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?\.?)_?")

type Values = dict[str, str]  # parameters of a case, as text
type Axis = dict[str, int]  # the sizes along one spatial axis, by their letters
type Overrides = frozendict[str, str]  # sizes from options such as --mb, which replace its own
type Sizes = tuple[Frame, Values]


class Frame(NamedTuple):
    """All that the meaning of options depends on in a problem."""

    rank: int
    dst_rank: int = 0  # if it is another
    is_grouped: bool = False  # whether the weights have an axis for groups
    channel_axis: int = 1  # what `per_oc` means in a scale or zero point: 1 or -1
    post_op_channel_axis: int = 1  # and in a post-op
    source: str = "src"  # the case's name for benchdnn's src
    detail: Any = 0  # for the driver's own use


class Syntax(Protocol):
    @property
    def name_mark(self) -> str:
        """What benchdnn prints between a problem and its name."""

    def read(self, body: str, overrides: Overrides) -> tuple[str, Sizes]:
        """With the text as benchdnn prints it."""


@dataclass(frozen=True)
class Shapes:
    """Shapes joined by `:`."""

    count: int  # 0: any number
    frame: Callable[[list[Shape]], Frame] = lambda shapes: Frame(len(shapes[0]))
    name_mark: str = "_n"

    def read(self, body: str, overrides: Overrides) -> tuple[str, Sizes]:
        shapes, count = list(map(parse_shape, body.split(":"))), self.count
        if count not in (0, len(shapes)):
            raise BadInput(
                f"it needs {count} shapes joined by `:`" if count > 1 else "it has a `:`"
            )
        shapes = [shape + (1,) * (len(shapes[0]) - len(shape)) for shape in shapes]
        if "mb" in overrides:
            shapes[0] = (int(overrides["mb"]), *shapes[0][1:])
        text = _joined(*shapes)
        return text, (self.frame(shapes), {"shape": text})


@dataclass(frozen=True)
class Descriptor:
    """The numbers of a problem's entries by name, and its spatial axes."""

    numbers: Mapping[str, str]
    axes: list[Axis]

    def __getitem__(self, name: str) -> str:
        return self.numbers.get(name, "0")

    def along(self, letter: str) -> Shape:
        return tuple(axis[letter] for axis in self.axes)

    @property
    def src(self) -> Shape:
        return int(self["mb"]), int(self["ic"]), *self.along("i")

    def sizes(self, *more_shapes: Shape, **more: str) -> Sizes:
        """The `shape` that starts with src's, and the window if there is one."""
        found = {"shape": _joined(self.src, *more_shapes)} | more
        if self.axes and "k" in self.axes[0]:
            letters = {"stride": "s", "pad": "p", "pad_end": "end"}
            found |= {key: _joined(self.along(letter)) for key, letter in letters.items()}
            found["dilation"] = _joined(gap + 1 for gap in self.along("d"))
        return Frame(len(self.src)), found


@dataclass(frozen=True)
class Entries:
    """Names with numbers.

    `names` are in the order that benchdnn prints them, with `!` after those that must be given. A
    letter before `*` has an entry for each of the axes d, h and w: input, output, kernel, stride,
    padding or dilation. An entry takes a fraction if its default is a float.
    """

    names: str
    sizes: Callable[[Descriptor], Sizes]
    defaults: Mapping[str, float] = frozendict()
    transposed: bool = False
    dilation_makes_axis: bool = True  # if not, a dilation alone is dropped
    name_mark: str = "n"

    @cached_property
    def _keys(self) -> list[str]:
        return self.names.replace("!", "").split()

    @cached_property
    def _defaults(self) -> dict[str, float]:
        return {"mb": 2, **self.defaults}

    def read(self, body: str, overrides: Overrides) -> tuple[str, Sizes]:
        given = {**self._entries(body), **overrides}
        for key in self._keys:
            is_needed = f"{key}!" in self.names.split() or (key == "g" and key in given)
            if is_needed and not int(given.get(key, 0)):
                raise BadInput(f"it needs {key} above 0")
        axes = self._spatial_axes(given) if "i*" in self._keys else []
        numbers = {key: str(value) for key, value in self._defaults.items()} | given
        return self._printed(given, axes), self.sizes(Descriptor(numbers, axes))

    def _is_real(self, key: str) -> bool:
        return isinstance(self._defaults.get(key), float)

    def _entries(self, body: str) -> dict[str, str]:
        known = [name for key in self._keys for name in _names(key, "dhw")]
        entries, position = {}, 0
        while position < len(body):
            found = _ENTRY.match(body, position)
            if not found or found[1] not in known:
                raise BadInput(
                    f"expected one of {', '.join(known)} and a number at {body[position:]!r}"
                )
            if not self._is_real(found[1]) and not re.fullmatch("[0-9]{1,12}", found[2]):
                raise BadInput(f"{found[1]} needs a whole number of up to 12 digits")
            entries[found[1]], position = found[2], found.end()
        return entries

    def _spatial_axes(self, given: dict[str, str]) -> list[Axis]:
        """`d` alone stands for a cube, and `h` alone for a square."""
        axes, needed = {}, "iks" if "k*" in self._keys else "io" * ("o*" in self._keys)
        for name in "dhw":
            axis = {
                letter: int(given[letter + name]) for letter in "iokspd" if letter + name in given
            }
            telling = axis.keys() - (set() if self.dilation_makes_axis else {"d"})
            if any(axis[letter] != (letter == "s") for letter in telling):
                for letter in needed:
                    if not axis.setdefault(letter, int(letter == "s")):
                        raise BadInput(f"it needs {letter}{name} above 0")
                axes[name] = _window(axis, name, self.transposed) if "k" in axis else axis
        named = "".join(axes)
        if named in ("dh", "dw"):
            raise BadInput("with d, it needs both h and w or neither")
        if not named and "o*" in self._keys:
            raise BadInput("it needs a spatial size, such as ih")
        return list(axes.values()) * {"d": 3, "h": 2}.get(named, 1)

    def _printed(self, given: dict[str, str], axes: list[Axis]) -> str:
        names = "dhw"[3 - len(axes) :]
        shown = axes[:1] if all(axis == axes[0] for axis in axes) else axes
        parts = []
        for key in self._keys:
            if key.endswith("*"):
                sizes = [axis[key[0]] for axis in shown]
                if set(sizes) != {{"s*": 1, "d*": 0}.get(key)}:
                    parts += [f"{a}{b}" for a, b in zip(_names(key, names), sizes, strict=False)]
            elif key in given and float(given[key]) != self._defaults.get(key, -1):
                parts.append(
                    f"{key}{float(given[key]):g}" if self._is_real(key) else key + given[key]
                )
        return "".join(parts)


def _joined(*shapes: Iterable[int]) -> str:
    return ":".join(show_shape(tuple(shape)) for shape in shapes)


def _names(key: str, axes: str) -> list[str]:
    return [key[0] + axis for axis in axes] if key.endswith("*") else [key]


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
