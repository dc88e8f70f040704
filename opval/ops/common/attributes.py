"""Bias, post-ops, scales and zero points, modelled once for all drivers.

dst = post_ops(scales * op(src - zero point, wei - zero point) + bias) / dst scale + dst zero point
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

from opval.errors import BadInput, unknown
from opval.numerics.formats import F32, S8, S32, Format, parse_format
from opval.numerics.function_names import FUNCTIONS, OPERATORS, function_name
from opval.numerics.layout import ANY, ROW_MAJOR, Shape, Tag, parse_tag
from opval.ops.common.case import Access, Case, Tensor, param
from opval.ops.common.functions import Function, parse_function
from opval.ops.common.text import (
    FLAG,
    Codec,
    chain,
    parse_f32,
    parse_shape,
    show_f32,
    show_shape,
    whole_number,
)

MAX_POST_OPS = 32
_UPDATE = Access.READ | Access.WRITE

# The axes along which an operand varies: a name, or a number with one bit for each axis.
type Mask = str | int
# `host` is like `common`, but the one value is passed from host memory.
_MASK_NAMES = ("common", "per_oc", "full", "host")


def parse_mask(text: str) -> Mask:
    if text[:1].isdigit():
        return whole_number(0).parse(text) or "common"
    if text.lower() not in _MASK_NAMES:
        raise unknown("mask", text, _MASK_NAMES)
    return text.lower()


def mask_bits(mask: Mask, rank: int, channel_axes: tuple[int, ...]) -> int:
    if isinstance(mask, int):
        if mask >> rank:
            raise BadInput(f"mask {mask} names an axis beyond the {rank} that the tensor has")
        return mask
    axes = {"common": (), "host": (), "per_oc": channel_axes, "full": range(rank)}[mask]
    return sum(1 << axis for axis in axes)


@lru_cache(4096)
def _masked(mask: Mask, shape: Shape, channel_axes: tuple[int, ...]) -> Shape:
    bits = mask_bits(mask, len(shape), channel_axes)
    return tuple(size if bits >> axis & 1 else 1 for axis, size in enumerate(shape))


def _fields(text: str, usage: str, defaults: list[str], required: int = 0) -> list[str]:
    given = text.split(":")
    if not required <= len(given) <= len(defaults):
        raise BadInput(f"{text!r} is not {usage}")
    return given + defaults[len(given) :]


def _without_defaults(texts: list[str], defaults: list[str]) -> str:
    while texts[-1] == defaults[len(texts) - 1]:
        texts.pop()
    return ":".join(texts)


@dataclass(frozen=True)
class Sum:
    """Adds `scale * (old dst - zero_point)`."""

    scale: float
    zero_point: int
    format: Format | None = None  # as which the bits of the old dst are read, if not as its own
    DEFAULTS: ClassVar[list[str]] = ["", "1", "0", ""]

    def __str__(self) -> str:
        texts = ["sum", show_f32(self.scale), str(self.zero_point), str(self.format or "")]
        return _without_defaults(texts, self.DEFAULTS)


@dataclass(frozen=True)
class Operation:
    """A post-op with a tensor of its own: a binary operator, prelu with its slopes, or select.

    select keeps the value where a further tensor, `post<n>_cond`, is not 0.
    """

    name: str
    format: Format
    mask: Mask
    tag: Tag
    DEFAULTS: ClassVar[list[str]] = ["", "", "common", ROW_MAJOR.text]

    def __str__(self) -> str:
        if self.name == "prelu":
            return _without_defaults([self.name, str(self.mask)], ["", "common"])
        texts = [self.name, self.format.name, str(self.mask), self.tag.text]
        return _without_defaults(texts, self.DEFAULTS)


type PostOp = Function | Sum | Operation


def parse_post_op(text: str) -> PostOp:
    name = function_name(text.partition(":")[0])
    if name in FUNCTIONS:
        return parse_function(text)
    if name == "sum":
        _, scale, shift, format = _fields(text, "sum[:scale[:zero_point[:type]]]", Sum.DEFAULTS)
        return Sum(
            parse_f32(scale), whole_number().parse(shift), parse_format(format) if format else None
        )
    if name == "prelu":
        _, mask = _fields(text, "prelu[:mask]", ["", "common"])
        return Operation(name, F32, parse_mask(mask), parse_tag("axb"))
    if name in (*OPERATORS, "select"):
        usage = f"{name}:type[:mask[:layout]]"
        _, format, mask, tag = _fields(text, usage, Operation.DEFAULTS, required=2)
        return Operation(name, parse_format(format), parse_mask(mask), parse_tag(tag))
    raise unknown("post-op", name, [*FUNCTIONS, *OPERATORS, "sum", "prelu", "select"])


@dataclass(frozen=True)
class Quantity:
    """The scale or the zero point of one tensor. Without a value, each fill draws its own."""

    role: str
    mask: Mask
    value: float | None
    format: Format | None  # None: f32 for a scale, s32 for a zero point
    groups: Shape  # how many elements of the last two axes share one value

    def __str__(self) -> str:
        value = "" if self.value is None else show_f32(self.value)
        parts = [self.role, str(self.mask), value, str(self.format or ""), show_shape(self.groups)]
        return ":".join(filter(None, parts))


def _quantities(parse_value: Callable[[str], float], usual: Format) -> Codec[tuple[Quantity, ...]]:
    def parse_one(text: str) -> Quantity:
        usage = "tensor[:mask[:value][:type][:GxG]]"
        role, mask, *rest = _fields(text.lower(), usage, ["", "common", "", "", ""])
        rest = list(filter(None, rest))
        groups = parse_shape(rest.pop()) if rest and re.fullmatch(r"\d+x\d+", rest[-1]) else ()
        format = parse_format(rest.pop()) if rest and rest[-1][0].isalpha() else usual
        if len(rest) > 1 or 0 in groups or format.is_float != usual.is_float:
            raise BadInput(f"{text!r} is not {usage}, with a type like {usual}")
        value = parse_value(rest[0]) if rest else None
        return Quantity(role, parse_mask(mask), value, None if format is usual else format, groups)

    items = chain(Codec(parse_one))
    return Codec(lambda text: tuple(sorted(items.parse(text), key=str)), items.show)


def _parse_scale(text: str) -> float:
    if (value := parse_f32(text)) == 0:
        raise BadInput("a scale cannot be 0")
    return value


SCALES = _quantities(_parse_scale, F32)
POST_OPS = chain(Codec(parse_post_op))
ZERO_POINTS = _quantities(whole_number(-(2**16), 2**16).parse, S32)


@dataclass(frozen=True, kw_only=True)
class FusedCase(Case):
    """A case with attributes. They add the tensors `<role>_scale`, `<role>_zero` and `post<n>`."""

    scaled_roles: ClassVar[tuple[str, ...]] = ()
    shifted_roles: ClassVar[tuple[str, ...]] = ()
    shifts_floats: ClassVar[bool] = False
    takes_groups: ClassVar[bool] = False
    takes_post_ops: ClassVar[bool] = True

    post_ops: tuple[PostOp, ...] = param(POST_OPS, "none")
    scales: tuple[Quantity, ...] = param(SCALES, "none")
    zero_points: tuple[Quantity, ...] = param(ZERO_POINTS, "none")
    deterministic: bool = param(
        FLAG, "false"
    )  # asks for a kernel whose runs all give the same bits

    @property
    def rare_values(self) -> list[str]:
        found = ["post_ops:select"] * any(str(step).startswith("select") for step in self.post_ops)
        return found + ["post_ops:sum:type"] * bool(self.sum_format)

    @cached_property
    def sum_format(self) -> Format | None:
        """The type as which sum post-ops read dst, if they name one."""
        formats = {step.format for step in self.post_ops if isinstance(step, Sum)}
        if len(formats) > 1:
            raise BadInput("all sum post-ops must read dst as one type")
        return formats.pop() if formats else None

    def operands(self) -> dict[str, Tensor]:
        """The driver's own tensors, `dst` among them."""
        raise NotImplementedError

    def channel_axes(self, role: str, rank: int) -> tuple[int, ...]:
        """The axes that `per_oc` stands for."""
        return (min(1, rank - 1),)

    def masked(self, mask: Mask, role: str, shape: Shape) -> Shape:
        return _masked(mask, shape, self.channel_axes(role, len(shape)))

    def check_quantity(self, kind: str, role: str, shape: Shape) -> None:
        """Refuse a scale or zero point of this shape if the driver has no meaning for it."""

    def is_folded(self, role: str) -> bool:
        """Whether the scale of `role` must be applied to its elements, not to the result."""
        return False

    def runtime_mask(self, role: str) -> int:
        """One bit for each axis of `role` whose size the library learns only when it runs."""
        return 0

    def scale_shape(self, role: str) -> Shape:
        """The shape in which the scale of `role` broadcasts against `dst`."""
        return self.tensors[f"{role}_scale"].shape

    def declare(self) -> dict[str, Tensor]:
        tensors = self.operands()
        dst = tensors["dst"]
        if self.post_ops and not self.takes_post_ops:
            raise BadInput(f"{self.driver} takes no post-ops")
        if len(self.post_ops) > MAX_POST_OPS:
            raise BadInput(f"there are more than {MAX_POST_OPS} post-ops")
        tensors["dst"] = dst.used_for(_UPDATE if Sum in map(type, self.post_ops) else Access.WRITE)
        if self.sum_format and not self.sum_format.bits == dst.format.bits >= 8:
            raise BadInput(
                f"a sum post-op cannot read the bytes of {dst.format} as {self.sum_format}"
            )
        for position, step in enumerate(self.post_ops):
            if isinstance(step, Operation):
                if step.mask == "host":
                    raise BadInput("only a scale or a zero point can have the mask host")
                shape = self.masked(step.mask, "dst", dst.shape)
                tensors[f"post{position}"] = Tensor(shape, step.format, step.tag)
                if step.name == "select":
                    tensors[f"post{position}_cond"] = Tensor(dst.shape, S8, ANY)
        for quantity in self.scales:
            self._add(tensors, quantity, "scale", F32, self.scaled_roles)
        for quantity in self.zero_points:
            self._add(tensors, quantity, "zero", S32, self.shifted_roles)
            if (
                tensors[quantity.role].format.is_float
                and quantity.role != "dst"
                and not self.shifts_floats
            ):
                raise BadInput(f"a zero point needs an integer type for {quantity.role}")
        return tensors

    def _add(
        self,
        tensors: dict[str, Tensor],
        quantity: Quantity,
        kind: str,
        format: Format,
        roles: tuple[str, ...],
    ) -> None:
        role, noun = quantity.role, {"scale": "scale", "zero": "zero point"}[kind]
        if role not in tensors or role not in roles:
            roles = tuple(filter(tensors.__contains__, roles))
            takes = f"a {noun} only for {', '.join(roles)}" if roles else f"no {noun}"
            raise BadInput(f"{self.driver} takes {takes}, but one is given for {role!r}")
        if f"{role}_{kind}" in tensors:
            raise BadInput(f"{role} has two {noun}s")
        shape = self.masked(quantity.mask, role, tensors[role].shape)
        self.check_quantity(kind, role, shape)
        if quantity.groups:
            if not self.takes_groups or len(shape) < 2:
                raise BadInput(f"{self.driver} takes no groups in a {noun}")
            sizes = list(zip(shape[-2:], quantity.groups, strict=True))
            if any(size > 1 and size % group for size, group in sizes):
                raise BadInput(
                    f"{role} does not divide into groups of {show_shape(quantity.groups)}"
                )
            shape = (*shape[:-2], *(-(-size // group) for size, group in sizes))
        tensors[f"{role}_{kind}"] = Tensor(shape, quantity.format or format)

    @cached_property
    def result_format(self) -> Format:
        """Of `dst`, or in a backward pass of the first gradient."""
        return next(t.format for t in self.tensors.values() if Access.WRITE in t.access)

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        """Scales and zero points, by the role of the tensor that holds them."""
        scales = {f"{quantity.role}_scale": quantity for quantity in self.scales}
        return scales | {f"{quantity.role}_zero": quantity for quantity in self.zero_points}


def main_tensors(
    shapes: Mapping[str, Shape], formats: tuple[Format, ...], tags: tuple[Tag, ...]
) -> dict[str, Tensor]:
    return dict(zip(shapes, map(Tensor, shapes.values(), formats, tags, strict=False), strict=True))
