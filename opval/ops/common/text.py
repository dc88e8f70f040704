"""How a parameter's value is read from text and written back."""

import math
import re
import struct
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from opval.errors import BadInput, unknown
from opval.numerics.formats import parse_format
from opval.numerics.layout import Shape, parse_tag

MAX_RANK = 12


@dataclass(frozen=True)
class Codec[T]:
    parse: Callable[[str], T]
    show: Callable[[T], str] = str


def whole_number(least: int = -(2**31), most: int = 2**31 - 1) -> Codec[int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,18}", text):
            raise BadInput(f"{text!r} is not a whole number")
        if not least <= int(text) <= most:
            raise BadInput(f"{text} is not between {least} and {most}")
        return int(text)

    return Codec(parse)


def _to_f32(value: float) -> float:
    return float(struct.unpack("<f", struct.pack("<f", value))[0]) + 0.0


def parse_f32(text: str) -> float:
    """Libraries take these as f32, so the case holds the value that they will see."""
    try:
        value = _to_f32(float(text))
    except ValueError, OverflowError:
        value = math.nan
    if not math.isfinite(value):
        raise BadInput(f"{text!r} is not a finite f32 number")
    return value


def show_f32(value: float) -> str:
    """The shortest text that reads back as `value`, with no `+`, which joins post-ops."""
    for digits in range(1, 10):
        short = float(f"{value:.{digits}g}")
        if abs(short) < 3.4028235677e38 and _to_f32(short) == value:
            break
    return f"{short:.9g}".replace("+", "")


def one_of(kind: str, choices: Collection[str]) -> Codec[str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise unknown(kind, text, choices)
        return text.lower()

    return Codec(parse)


def optional[T](item: Codec[T]) -> Codec[T | None]:
    return Codec(
        lambda text: None if text.lower() == "none" else item.parse(text),
        lambda value: "none" if value is None else item.show(value),
    )


def chain[T](item: Codec[T]) -> Codec[tuple[T, ...]]:
    """`none`, or items joined by `+`. A `+` before a digit belongs to an exponent or a gap."""

    def parse(text: str) -> tuple[T, ...]:
        parts = [] if text.lower() == "none" else re.split(r"\+(?![0-9.])", text)
        return tuple(map(item.parse, parts))

    return Codec(parse, lambda values: "+".join(map(item.show, values)) or "none")


def _show_once_if_alike(texts: list[str], separator: str) -> str:
    return texts[0] if len(set(texts)) == 1 else separator.join(texts)


def per_tensor[T](item: Codec[T], *roles: str) -> Codec[tuple[T, ...]]:
    """One value for each role, joined by `:`, or a single one for all."""

    def parse(text: str) -> tuple[T, ...]:
        values = tuple(map(item.parse, text.split(":")))
        if len(values) not in (1, len(roles)):
            raise BadInput(f"{text!r} needs one value, or one each as {':'.join(roles)}")
        return values * (len(roles) // len(values))

    return Codec(parse, lambda values: _show_once_if_alike(list(map(item.show, values)), ":"))


def joined[T](item: Codec[T]) -> Codec[tuple[T, ...]]:
    """Any number of items, joined by `:`."""
    return Codec(
        lambda text: tuple(map(item.parse, text.split(":"))),
        lambda values: ":".join(map(item.show, values)),
    )


def per_axis(item: Codec[int]) -> Codec[Shape]:
    """Numbers joined by `x`, or a single one for all axes."""
    return Codec(
        lambda text: tuple(map(item.parse, text.lower().split("x"))),
        lambda values: _show_once_if_alike(list(map(str, values)), "x"),
    )


def parse_shape(text: str) -> Shape:
    if not re.fullmatch(r"[0-9]{1,12}([xX][0-9]{1,12})*", text):
        raise BadInput(f"{text!r} is not a shape such as 2x16x7")
    shape = tuple(map(int, text.lower().split("x")))
    if len(shape) > MAX_RANK:
        raise BadInput(f"shape {text} has more than {MAX_RANK} axes")
    return shape


def show_shape(shape: Iterable[int]) -> str:
    return "x".join(map(str, shape))


def shapes(*roles: str) -> Codec[tuple[Shape, ...]]:
    def parse(text: str) -> tuple[Shape, ...]:
        if text.count(":") != len(roles) - 1:
            raise BadInput(f"{text!r} needs {len(roles)} shapes, as {':'.join(roles)}")
        return tuple(map(parse_shape, text.split(":")))

    return Codec(parse, lambda values: ":".join(map(show_shape, values)))


_TRUTH = one_of("truth value", ("false", "true"))

FLAG = Codec(lambda text: _TRUTH.parse(text) == "true", lambda value: str(value).lower())
NUMBER = Codec(parse_f32, show_f32)
SHAPE = Codec(parse_shape, show_shape)
FORMAT = Codec(parse_format)
TAG = Codec(parse_tag)
