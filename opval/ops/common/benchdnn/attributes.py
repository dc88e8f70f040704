"""`--attr-scales`, `--attr-zero-points`, `--attr-post-ops` and `--attr-fpmath`."""

import re
from functools import lru_cache
from typing import NamedTuple

from opval.errors import BadInput, unknown
from opval.numerics.function_names import OPERATORS
from opval.ops.common.benchdnn import values
from opval.ops.common.benchdnn.problems import Frame
from opval.ops.common.benchdnn.skips import not_modelled
from opval.ops.common.text import whole_number

_FIXED_MASKS = {"common": 0, "per_oc": 2, "per_ocic": 3, "per_dim_01": 3}
_FIXED_MASKS |= {f"per_dim_{axis}": 1 << axis for axis in range(4)}
_FIXED_MASKS |= {"per_dim_03": 9, "per_dim_23": 12, "per_dim_023": 13}  # of oneDNN 3.2
_policy = values.choice("mask", " ".join(_FIXED_MASKS) + " per_tensor host_scalar mx dynamic_fp")
_ARGUMENT = re.compile(r"src[01]?|wei|dst|msrc[0-9]{1,4}|attr_post_op_dw_(dst|wei)")
_math_mode = values.choice("math mode", "strict bf16 f16 tf32 any")


class Quantity(NamedTuple):
    mask: str
    value: str
    type: str
    groups: str


def _items(text: str) -> list[list[str]]:
    return [item.split(":") for item in re.split(r"\+(?![0-9])", text)] if text else []


def _fields(given: list[str], *readers: values.Reader) -> list[str]:
    """Each that is given, checked; the others empty."""
    if len(given) > len(readers):
        raise BadInput(f"{':'.join(given[len(readers) :])!r} is left over")
    fields = [read(text) for read, text in zip(readers, given, strict=False)]
    return fields + [""] * (len(readers) - len(given))


def _mask(text: str) -> str:
    return values.natural(text) if text.isdigit() else _policy(text)


@lru_cache(4096)
def quantities(text: str) -> dict[str, Quantity]:
    """Scales or zero points by argument. Only a single one has its value given."""
    found = {}
    for argument, *given in _items(text):
        if not _ARGUMENT.fullmatch(argument) or not given:
            raise BadInput(f"{text!r} is not ARG:MASK..., with ARG src, src1, wei, dst or msrcN")
        mask, rest = _mask(given[0]), (values.data_type, values.strides)
        is_single = mask in ("0", "common", "host_scalar")
        if given[-1].endswith("*"):  # up to oneDNN 3.2, any mask had a value, marked so
            given[-1:] = [given[-1].removesuffix("*")] * is_single
        if is_single:
            fields = _fields(given[1:], values.number, *rest)
        else:
            fields = ["", *_fields(given[1:], *rest)]
        if fields[2] and fields[2].count("x") != 1:
            raise BadInput(f"groups need two sizes, as 32x1, not {fields[2]}")
        found["src" if argument == "src0" else argument] = Quantity(mask, *fields)
    return found


@lru_cache(4096)
def post_ops(text: str) -> list[list[str]]:
    """Each as its name and fields."""
    steps = []
    for name, *given in _items(text.replace("dw_k", "dw:k")):  # as oneDNN 3.2 spelled it
        name = name.lower()
        if name == "sum":
            fields = _fields(given, values.number, _integer, values.data_type)
        elif name == "prelu":
            fields = _fields(given, _mask)
        elif (name := name.removeprefix("binary_")) == "dw":
            fields = _fields(given or [""], _window, values.data_type)
        elif name == "select":  # whose condition has no choices that the library heeds
            operand = (given or [""])[0].split(".")
            fields = [*_fields(operand, values.data_type, _mask, values.tag), ""]
        elif name in OPERATORS:
            fields = _fields(given or [""], values.data_type, _mask, values.tag, values.strides)
        else:
            try:
                name = values.function(name)
            except BadInput:
                names = [*values.FUNCTION_NAMES, *OPERATORS, "sum", "prelu", "dw", "select"]
                raise unknown("post-op", name, names) from None
            fields = _fields(given, *[values.number] * 3)
        steps.append([name, *fields])
    return steps


def _window(text: str) -> str:
    if not re.fullmatch("k[0-9]+s[0-9]+p[0-9]+", text):
        raise BadInput(f"{text!r} is not a kernel, stride and padding, as k3s1p1")
    return text


def _integer(text: str) -> str:
    return str(whole_number().parse(text))


def math_mode(text: str) -> str:
    mode, for_integers = _fields((text or "strict").split(":"), _math_mode, values.truth)
    return mode + ":true" * (for_integers == "true")


def _bits(mask: str, rank: int) -> int:
    if mask == "per_tensor":
        return (1 << rank) - 1
    if not (mask.isdigit() or mask in _FIXED_MASKS):
        raise not_modelled(f"the mask {mask}")
    return int(_FIXED_MASKS.get(mask, mask))


def mask_text(bits: int, rank: int, channels: int) -> str:
    """By opval's name for it, if it has one. Axes that the tensor lacks do not count."""
    full = (1 << rank) - 1
    return {full: "full", channels: "per_oc", 0: "common"}.get(bits & full, str(bits & full))


def _channels(role: str, frame: Frame) -> int:
    """The mask that opval calls `per_oc`."""
    if frame.channel_axis == -1:
        return 1 << frame.rank - 1
    if role == "wei":
        return 3 if frame.is_grouped else 1
    return 2 if frame.rank > 1 else 1


@lru_cache(4096)
def quantities_text(text: str, unit: str, frame: Frame) -> str:
    """`unit` is the value of a single one that has none given."""
    items = []
    for role, (mask, value, kind, groups) in quantities(text).items():
        if role.startswith("attr_"):
            raise not_modelled("a scale of the post-op dw, without that post-op")
        channels, has_groups = _channels(role, frame), role == "wei" and frame.is_grouped
        rank = frame.dst_rank if frame.dst_rank and role == "dst" else frame.rank + has_groups
        if mask == "per_oc":
            bits = channels
        elif mask == "host_scalar":
            bits = 0
        elif mask == "per_ocic" and frame.channel_axis == -1:
            bits = channels | channels >> 1
        else:
            bits = _bits(mask, rank)
        if mask in ("0", "common", "host_scalar"):
            value = (value or unit).removesuffix(".0")
        role = frame.source if role == "src" else role.removeprefix("m")
        name = "host" if mask == "host_scalar" else mask_text(bits, rank, channels)
        fields = [role, name, value, kind, groups]
        items.append(":".join(filter(None, fields)))
    return "+".join(items) or "none"


@lru_cache(4096)
def post_ops_text(text: str, frame: Frame, dst_type: str, is_open: bool = False) -> str:
    """`is_open` leaves the layout of every operand that names none to the library."""
    rank = frame.dst_rank or frame.rank
    channels = _channels("dst", frame)
    items = []
    for name, *fields in post_ops(text):
        if name == "dw":
            raise not_modelled("the post-op dw here")
        if name == "sum":
            kind = f":{fields[2]}" * (fields[2] not in ("", dst_type))
            items.append(f"sum:{fields[0] or 1}:{fields[1] or 0}{kind}")
        elif name == "prelu":
            items.append(f"prelu:{mask_text(_bits(fields[0] or '0', rank), rank, channels)}")
        elif name in (*OPERATORS, "select"):
            kind, mask, tag, strides = fields
            is_last = (mask, frame.post_op_channel_axis) == ("per_oc", -1)
            bits = 1 << rank - 1 if is_last else _bits(mask or "0", rank)
            # Along one axis, every plain layout is the same.
            usual = "any" if is_open or (bits & (1 << rank) - 1).bit_count() > 1 else "abx"
            layout = strides or values.layout(tag or usual, rank)
            items.append(f"{name}:{kind}:{mask_text(bits, rank, channels)}:{layout}")
        else:
            # A third number was a scale until oneDNN 3.0. benchdnn still reads past it.
            items.append(values.function_text(name, fields[0] or "0", fields[1] or "0"))
    return "+".join(items) or "none"


def split_at_dw(steps: str, scales: str) -> tuple[list[str], list[str], list[str]] | None:
    """The post-ops and scales before a dw post-op, its own fields, and those after it."""
    names, texts = [step[0] for step in post_ops(steps)], list(map(":".join, _items(steps)))
    if "dw" not in names:
        return None
    at, prefix, each = names.index("dw"), "attr_post_op_dw_", list(map(":".join, _items(scales)))
    before = texts[:at], [text for text in each if not text.startswith(prefix)]
    after = texts[at + 1 :], [text.removeprefix(prefix) for text in each if text.startswith(prefix)]
    return list(map("+".join, before)), post_ops(steps)[at][1:], list(map("+".join, after))


def math_mode_text(text: str, src: str, wei: str) -> str:
    """opval applies the mode to integer weights exactly when src is a float."""
    mode, _, for_integers = text.partition(":")
    if for_integers and src in values.INTEGERS:
        raise not_modelled(f"--attr-fpmath={text} with an integer src")
    # No narrower than the factors already are, the mode allows nothing.
    if mode == src == "f16" and wei not in ("f32", "bf16"):
        return "strict"
    if mode in ("f16", "any"):
        raise not_modelled(f"--attr-fpmath={mode}")
    return mode
