"""Where a tensor's elements lie in memory: `Tag` as a case says it, `Layout` for one shape."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from string import ascii_lowercase

from opval.errors import BadInput

type Shape = tuple[int, ...]

_CHANNELS_FIRST = ("ncw", "nchw", "ncdhw", "oiw", "oihw", "oidhw")
_ALIASES = dict.fromkeys(_CHANNELS_FIRST, "abx") | dict.fromkeys(("nwc", "nhwc", "ndhwc"), "axb")
_TAG = re.compile(r"([a-lA-Lx]{1,12})((?:[1-9][0-9]{0,3}[a-l])*)(?:\+([1-9][0-9]{0,8}))?")
_STRIDES = re.compile(r"[0-9]{1,15}(x[0-9]{1,15})*")


@dataclass(frozen=True)
class Layout:
    shape: Shape
    strides: Shape  # in elements; of a blocked axis, from one block to the next
    blocks: tuple[tuple[int, int], ...] = ()  # (axis, size), outermost first

    @cached_property
    def block_shape(self) -> Shape:
        axes = range(len(self.shape))
        return tuple(prod(size for at, size in self.blocks if at == axis) for axis in axes)

    @cached_property
    def padded_shape(self) -> Shape:
        return tuple(-(-n // b) * b for n, b in zip(self.shape, self.block_shape, strict=True))

    @cached_property
    def split(self) -> tuple[Shape, Shape]:
        """The shape and strides of a view in which each axis is followed by its blocks."""
        sizes, strides = [], []
        for axis, block in enumerate(self.block_shape):
            sizes.append(self.padded_shape[axis] // block)
            strides.append(self.strides[axis])
            for position, (at, size) in enumerate(self.blocks):
                if at == axis:
                    sizes.append(size)
                    strides.append(prod(inner for _, inner in self.blocks[position + 1 :]))
        return tuple(sizes), tuple(strides)

    @cached_property
    def span(self) -> int:
        """Elements of memory. The gap after the last row counts, as libraries assume."""
        if 0 in self.shape:
            return 0
        return max([1, *(n * stride for n, stride in zip(*self.split, strict=True) if n > 1)])

    @cached_property
    def stored_shape(self) -> Shape:
        """With one element along each axis whose stride is 0."""
        return tuple(n if by else min(n, 1) for n, by in zip(self.shape, self.strides, strict=True))

    @cached_property
    def is_broadcast(self) -> bool:
        return self.stored_shape != self.shape

    @cached_property
    def has_gaps(self) -> bool:
        return self.span > prod(self.stored_shape if self.is_broadcast else self.padded_shape)


@dataclass(frozen=True)
class Tag:
    """`any`, an order of axes (`acdb`, `axb`), blocks (`aBx16b`), a gap (`ab+3`) or strides."""

    text: str

    def __str__(self) -> str:
        return self.text

    def layout(self, shape: Shape) -> Layout:
        """Row-major for `any`, which an engine may overrule."""
        return _layout("abx" if self.text == "any" else self.text, shape)

    def spelled_out(self, rank: int) -> str:
        """The text with `x` replaced by the axes that it stands for."""
        missing = [axis for axis in ascii_lowercase[:rank] if axis not in self.text.lower()]
        text = self.text.replace("b", "") if rank == 1 and "x" in self.text else self.text
        return text.replace("x", "".join(missing))


ANY = Tag("any")
ROW_MAJOR = Tag("abx")


def parse_tag(text: str) -> Tag:
    # A capital marks a blocked axis, unless the whole name is in capitals.
    if text.isupper() or text.lower() == ANY.text:
        text = text.lower()
    text = _ALIASES.get(text, text)
    if text == ANY.text or _STRIDES.fullmatch(text) or _TAG.fullmatch(text):
        return Tag(text)
    raise BadInput(f"{text!r} is not a layout such as any, abx, acdb, aBx16b, ab+3 or 40x1")


@lru_cache(4096)
def _layout(text: str, shape: Shape) -> Layout:
    if _STRIDES.fullmatch(text):
        return _strided(tuple(map(int, text.split("x"))), shape)
    parts = _TAG.fullmatch(Tag(text).spelled_out(len(shape)))
    if not parts or sorted(parts[1].lower()) != list(ascii_lowercase[: len(shape)]):
        raise BadInput(f"layout {text} does not name each of {len(shape)} axes once")
    order, block_text, gap = parts.groups()
    sized = re.findall(r"([0-9]+)([a-l])", block_text)
    if {axis for _, axis in sized} != {axis.lower() for axis in order if axis.isupper()}:
        raise BadInput(f"layout {text} must have a capital for exactly the axes that have blocks")
    if sized and gap:
        raise BadInput(f"layout {text} has both blocks and a gap")
    blocks = tuple((ascii_lowercase.index(axis), int(size)) for size, axis in sized)
    block_shape = Layout(shape, (), blocks).block_shape
    strides, step = [0] * len(shape), prod(block_shape)
    for axis in map(ascii_lowercase.index, reversed(order.lower())):
        strides[axis] = step
        step = step * max(1, -(-shape[axis] // block_shape[axis])) + int(gap or 0)
    return Layout(shape, tuple(strides), blocks)


def _strided(strides: Shape, shape: Shape) -> Layout:
    if len(strides) != len(shape):
        raise BadInput(f"{len(strides)} strides are given for {len(shape)} axes")
    reach = 1
    for stride, size in sorted(zip(strides, shape, strict=True)):
        if size > 1 and stride:
            if stride < reach:
                raise BadInput(f"strides {'x'.join(map(str, strides))} make elements overlap")
            reach = stride * size
    return Layout(shape, strides)
