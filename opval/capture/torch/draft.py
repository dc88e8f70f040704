"""A case in the making: its text, and the program's tensors that fill its roles."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from string import ascii_lowercase
from types import SimpleNamespace
from typing import Any, NamedTuple

from opval.engines.torch.library import Tensor, torch
from opval.errors import BadInput, Unsupported
from opval.numerics.formats import parse_format
from opval.numerics.layout import Tag
from opval.ops.common.text import show_shape

# An operator's arguments by the names in its schema, with `operator` and `result`.
type Arguments = SimpleNamespace
type Translate = Callable[[Arguments], Iterator[Draft]]
# A function stands for a tensor that takes work to get, which is done only if values are kept.
type Source = Tensor | Callable[[], Tensor] | None

TRANSLATIONS: dict[str, Translate] = {}


class Draft(NamedTuple):
    text: str
    inputs: Mapping[str, Source]  # it may have more roles than the case reads


def translates(operators: str | Iterable[str]) -> Callable[[Translate], Translate]:
    """Register a function for these ATen operators. It raises Unsupported for what no case says."""

    def register(translate: Translate) -> Translate:
        names = operators.split() if isinstance(operators, str) else operators
        TRANSLATIONS.update(dict.fromkeys(names, translate))
        return translate

    return register


def argument(a: Arguments, names: str) -> Any:
    """One that related operators call by several names. None if this one lacks it."""
    return next((vars(a)[name] for name in names.split() if name in vars(a)), None)


@cache
def type_name(dtype: torch.dtype) -> str:
    name = str(dtype).removeprefix("torch.")
    try:
        return parse_format(name).name
    except BadInput:
        raise Unsupported(f"on {name}") from None


def shapes(*tensors: Tensor) -> str:
    return ":".join(show_shape(tuple(tensor.shape) or (1,)) for tensor in tensors)


def described(*tensors: Tensor) -> str:
    types = ":".join(type_name(tensor.dtype) for tensor in tensors)
    return f"dtype={types} layout={layouts(*tensors)}"


def layouts(*tensors: Tensor) -> str:
    return ":".join(_layout(tuple(tensor.shape), tensor.stride()) for tensor in tensors)


def _layout(shape: tuple[int, ...], strides: tuple[int, ...]) -> str:
    """A name if one has these strides, since more engines take names."""
    axes = sorted(range(len(shape)), key=lambda axis: (-strides[axis], shape[axis] == 1))
    order = "".join(ascii_lowercase[axis] for axis in axes)
    for text in ("abx", "axb", order, show_shape(strides)) if shape else ("abx",):
        with suppress(BadInput):
            given = zip(shape, strides, Tag(text).layout(shape).strides, strict=True)
            if all(size == 1 or real == named for size, real, named in given):
                return text
    return "abx"  # the elements overlap or interleave, which no layout can say


def with_rank(tensor: Tensor, rank: int) -> Tensor:
    return tensor[(None,) * (rank - tensor.ndim)]


def unexpanded(tensor: Tensor) -> Tensor:
    """With a size of 1 where its stride is 0."""
    return tensor[tuple(slice(None if stride else 1) for stride in tensor.stride())]
