"""The cases that are one step simpler than a given one.

The steps know kinds of value, not drivers. A step that makes no sense gives an invalid case.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from string import ascii_lowercase
from typing import Any

from opval.errors import BadInput
from opval.explore.traits import PLAIN_ALGORITHMS, PLAIN_TYPES
from opval.numerics.formats import FORMATS, Format
from opval.numerics.layout import ANY, ROW_MAJOR, Shape, Tag
from opval.ops.common.attributes import Operation, Quantity, Sum
from opval.ops.common.case import Case, parse_case
from opval.ops.common.functions import Function, parse_function
from opval.ops.common.many_sources import ManySourcesCase
from opval.ops.common.text import show_shape

type Changes = dict[str, Any]  # by parameter: a value, or its text

_PER_SPATIAL_AXIS = ("kernel", "stride", "dilation", "pad", "pad_end")
_DIVISORS = ("groups", "group")


def simpler_cases(case: Case) -> Iterator[Case]:
    """The boldest steps come first."""
    steps = _defaults, _fewer_sources, _fewer_axes, _plainer_values, _smaller_sizes
    for changes in chain.from_iterable(step(case) for step in steps):
        if simpler := changed(case, changes):
            yield simpler


def changed(case: Case, changes: Changes) -> Case | None:
    """None if that makes no valid case."""
    with suppress(BadInput):
        texts = case.texts | {
            key: value if isinstance(value, str) else case.parameter(key).codec.show(value)
            for key, value in changes.items()
        }
        return parse_case(" ".join([case.driver, *map("=".join, texts.items())]))
    return None


def _defaults(case: Case) -> Iterator[Changes]:
    usual = {key: spec.default for key, spec in case.parameters().items() if spec.default}
    given = {key: text for key, text in usual.items() if case.texts[key] != text}
    given.pop("weights", None)  # their default may be more sources
    for keys in (_PER_SPATIAL_AXIS, ("dtype", "bias", "zero_points"), *([key] for key in given)):
        if changes := {key: given[key] for key in keys if key in given}:
            yield changes
    if "alg" in case.texts and case.texts["alg"] not in (*PLAIN_ALGORITHMS, usual.get("alg")):
        yield from ({"alg": name} for name in PLAIN_ALGORITHMS)


def _fewer_sources(case: Case) -> Iterator[Changes]:
    if isinstance(case, ManySourcesCase) and (count := len(case.sources)) > 1:
        listed = {"dtype": count + 1, "layout": count + 1}
        listed["weights" if "weights" in case.texts else "shape"] = count
        values = {key: getattr(case, key) for key in listed}
        for at in reversed(range(count)):
            yield {key: _without(v, at) for key, v in values.items() if len(v) == listed[key]}


def _shapes(case: Case) -> list[Shape]:
    text = case.texts.get("shape", "")
    is_shape = re.fullmatch(r"[0-9]+([x:][0-9]+)*", text)
    return [tuple(map(int, each.split("x"))) for each in text.split(":")] if is_shape else []


def _shape_text(shapes: list[Shape]) -> str:
    return ":".join(map(show_shape, shapes))


def _without(values: tuple[Any, ...], at: int) -> tuple[Any, ...]:
    return values[:at] + values[at + 1 :]


def _fewer_axes(case: Case) -> Iterator[Changes]:
    shapes = _shapes(case)
    rank = len(shapes[0]) if shapes else 0
    for axis in range(rank if rank > 1 else 0):
        changes: Changes = {"shape": _shape_text([_without(shape, axis) for shape in shapes])}
        for key in case.texts.keys() - {"shape"}:
            value = getattr(case, key)
            if key in _PER_SPATIAL_AXIS:
                changes[key] = value and (_without(value, max(0, axis - 2)) or value)
            elif key == "axis":
                changes[key] = value - (value > axis)
            else:
                changes[key] = _dropping(axis, rank, value, key in ("runtime", "bias_mask"))
        yield changes


def _dropping(axis: int, rank: int, value: Any, is_mask: bool = False) -> Any:
    """What a layout or a mask becomes when its tensor loses an axis."""
    match value:
        case tuple():
            return tuple(_dropping(axis, rank, item, is_mask) for item in value)
        case int() if is_mask:
            return value >> axis + 1 << axis | value & (1 << axis) - 1
        case Operation() | Quantity():
            value = replace(value, mask=_dropping(axis, rank, value.mask, is_mask=True))
            is_laid_out = isinstance(value, Operation)
            return replace(value, tag=_dropping(axis, rank, value.tag)) if is_laid_out else value
        case Tag(text=text) if text[0].isdigit():
            return Tag("x".join(_without(tuple(text.split("x")), axis)) or text)
        case Tag(text=text) if value != ANY and "x" not in text:
            later = ascii_lowercase[axis:12]
            return Tag(text.translate(str.maketrans(later[1:], later[:-1], later[0])) or text)
    return value


def _plainer_values(case: Case) -> Iterator[Changes]:
    for key in case.texts:
        value = getattr(case, key)
        if key == "shape" or case.texts[key] == case.parameter(key).default:
            continue
        if key == "flags":
            yield from ({key: value.replace(letter, "") or "none"} for letter in value)
        elif not isinstance(value, tuple):
            yield from ({key: plainer} for plainer in _plainer(value))
        else:
            yield from ({key: plainer} for plainer in _plainer_items(value))


def _plainer_items(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    if items and isinstance(items[0], Function | Sum | Operation | Quantity):
        yield from (_without(items, at) for at in range(len(items)))
    for item in dict.fromkeys(items):
        for plainer in _plainer(item):
            yield tuple(plainer if each == item else each for each in items)
    for at, item in enumerate(items):
        yield from ((*items[:at], plainer, *items[at + 1 :]) for plainer in _plainer(item))


def _plainer(value: Any) -> Iterator[Any]:
    """Each is plainer by a fixed order, so that shrinking ends."""
    match value:
        case bool():
            return
        case int():
            yield from _below(value, least=0) if value > 0 else [0] * (value < -1)
        case float():
            yield from [1.0] * (value != 1)
        case Format(name=name):
            end = PLAIN_TYPES.index(name) if name in PLAIN_TYPES else None
            kinds = (FORMATS[plain] for plain in PLAIN_TYPES[:end])
            yield from (k for k in kinds if k.bits == 32 or k.is_float == value.is_float)
        case Tag():
            yield from _plainer_tags(value)
        case Function(name=name):
            if name != "relu":
                yield parse_function("relu")
            yield parse_function(name)
        case Sum():
            yield from (Sum(1, 0), replace(value, zero_point=0))
        case Operation():
            yield replace(value, name="add")
            yield from (replace(value, format=format) for format in _plainer(value.format))
            yield from (replace(value, tag=tag) for tag in _plainer(value.tag))
            yield from (replace(value, mask=mask) for mask in _plainer_masks(value.mask))
        case Quantity():
            yield replace(value, mask="common", groups=())
            yield from (replace(value, format=None), replace(value, value=None))


def _plainer_masks(mask: str | int) -> Iterator[str | int]:
    yield "common"
    if isinstance(mask, int):
        yield from ("per_oc", "full")


def _plainer_tags(tag: Tag) -> Iterator[Tag]:
    text = tag.text
    yield ROW_MAJOR
    if text[0].isdigit():
        strides = list(map(int, text.split("x")))
        axes = sorted(range(len(strides)), key=lambda axis: -strides[axis])
        order = "".join(ascii_lowercase[axis] for axis in axes)
        yield from (Tag(order), Tag(f"{order}+1"))
    elif "+" in text:
        order = text.partition("+")[0]
        yield from (Tag(order), Tag("abx+1"), Tag(f"{order}+1"))
    elif tag != ROW_MAJOR:
        yield Tag("axb")


def _below(number: int, least: int = 1) -> list[int]:
    """Vector tails matter, so some keep the remainder by 8 and by 16."""
    steps = least, 1, 2, 3, number % 8, 8, 9, number % 16, 16, 17, number // 2, number * 3 // 4
    return sorted({n for n in (*steps, number - 16, number - 1) if least <= n < number})


def _smaller_sizes(case: Case) -> Iterator[Changes]:
    shapes = _shapes(case)
    places = [(at, axis) for at, shape in enumerate(shapes) for axis in range(len(shape))]

    def resized(new: dict[tuple[int, int], int]) -> str:
        return _shape_text(
            [tuple(new.get((at, a), n) for a, n in enumerate(s)) for at, s in enumerate(shapes)]
        )

    size = {(at, axis): shapes[at][axis] for at, axis in places}
    for key in (key for key in _DIVISORS if key in case.texts):
        count = getattr(case, key)
        # The channels of src, and those of wei if there is one.
        channels = [(0, getattr(case, "axis", 1)), *[(1, 0)] * (len(shapes) > 1)]
        for fewer in _below(count):
            yield {key: fewer, "shape": resized({p: size[p] // count * fewer for p in channels})}
        for place in channels:
            for n in _below(size[place] // count):
                inner = {(1, 1): n} if place == (0, 1) else {}
                yield {"shape": resized({place: n * count} | inner)}
    for place in sorted(places, key=lambda place: -size[place]):
        # Sizes that must agree lie on one axis, or on neighbouring ones as in a matrix product.
        equals = [other for other in places if size[other] == size[place]]
        along = [other for other in equals if other[1] == place[1]]
        across = [other for other in equals if other in (place, (place[0] + 1, place[1] - 1))]
        for n in _below(size[place]):
            for together in (along, across, [place]):
                yield {"shape": resized(dict.fromkeys(together, n))}
