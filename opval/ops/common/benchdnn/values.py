"""The small values of benchdnn's options: names, numbers, types and tags."""

import re
from collections.abc import Callable
from functools import lru_cache
from string import ascii_lowercase

from opval.errors import BadInput
from opval.numerics.function_names import FROM_DST, FUNCTIONS, OPERATORS
from opval.ops.common.text import MAX_RANK, one_of, parse_f32, whole_number

# Checks the text of a value, and returns it in its usual spelling.
type Reader = Callable[[str], str]

_FLOATS = ("f64", "f32", "bf16", "f16", "f8_e5m2", "f8_e4m3", "f4_e2m1", "f4_e3m0", "e8m0")
INTEGERS = ("s64", "s32", "s8", "u8", "s4", "u4")

# Letters for the axes, in their logical order. A tag must have those in capitals.
_AXIS_NAMES = ("GOIdhw", "OIdhw", "NCdhw", "TNc", "LDNC", "LDigO")
_AXES = ascii_lowercase[:MAX_RANK]


def choice(kind: str, names: str, prefix: str = "", **aliases: str) -> Reader:
    """One of `names`, with or without the prefix of oneDNN's own name for it."""
    parse = one_of(kind, names.split()).parse
    return lambda text: parse(aliases.get(short := text.lower().removeprefix(prefix), short))


def several(item: Reader, *counts: int) -> Reader:
    """Items joined by `:`, as many as one of `counts` if any are given."""

    def read(text: str) -> str:
        if counts and text.count(":") + 1 not in counts:
            raise BadInput(f"{text!r} needs {' or '.join(map(str, counts))} values joined by `:`")
        return ":".join(map(item, text.split(":")))

    return read


def or_empty(item: Reader) -> Reader:
    return lambda text: text and item(text)


def number(text: str) -> str:
    parse_f32(text)
    return text.replace("+", "")


def natural(text: str) -> str:
    return str(whole_number(0, 2**48).parse(text))


def strides(text: str) -> str:
    return text and "x".join(map(natural, text.split("x")))


def letters(allowed: str) -> Reader:
    def read(text: str) -> str:
        if set(text) - set(allowed):
            raise BadInput(f"{text!r} is not some of the letters {allowed}")
        return text

    return read


data_type = choice("type", " ".join([*_FLOATS, *INTEGERS, "boolean"]), "dnnl_")
truth = choice("truth value", "false true", **{"0": "false", "1": "true"})
operator = choice("operator", " ".join([*OPERATORS, "select"]), "binary_")
FUNCTION_NAMES = (*FUNCTIONS, *(f"{name}_dst" for name in FROM_DST))
function = choice(
    "function",
    " ".join(FUNCTION_NAMES),
    "eltwise_",
    srelu="soft_relu",
    **{f"{name}_use_dst_for_bwd": f"{name}_dst" for name in FROM_DST},
)


def optional_type(text: str) -> str:
    return text if text == "undef" else data_type(text)


def direction(text: str) -> str:
    return choice("direction", "fwd_b fwd_d fwd_i bwd_d bwd_w bwd_wb bwd_dw")(text).upper()


def function_text(name: str, alpha: str = "0", beta: str = "0") -> str:
    """As opval spells it. benchdnn's alpha and beta are 0 unless given, and may be unused."""
    name = name.removesuffix("_dst")
    return ":".join([name, alpha, beta][: 1 + len(FUNCTIONS[name])])


def tag(text: str) -> str:
    if text not in ("any", "undef"):
        found = re.fullmatch(r"([a-lA-L]+)((?:[1-9][0-9]*[a-l])*)", _spelled_out(text, MAX_RANK))
        if (
            not found
            or sorted(found[1].lower()) != list(_AXES[: len(found[1])])
            or set(filter(str.isupper, found[1])) != set(filter(str.isalpha, found[2].upper()))
        ):
            raise BadInput(f"{text!r} is not a tag such as any, abx, nhwc or aBx16b")
    return text


@lru_cache(4096)
def layout(text: str, rank: int) -> str:
    """The layout that a tag gives a tensor of `rank` axes."""
    if text in ("any", "undef"):
        return "any"
    spelled = _spelled_out(text, rank)
    usual = (name for name in ("abx", "axb") if _spelled_out(name, rank) == spelled)
    return next(usual, spelled)


def _spelled_out(text: str, rank: int) -> str:
    """In the letters a to l. `x` is the axes after the last one named, and cuts the tag to size."""
    if text == "x":
        return "a"
    if "x" in text:
        first = max(_AXES.find(letter) for letter in f"{text}b") + 1
        beyond = _AXES[rank:] + _AXES[rank:].upper()
        filled = text.replace("x", _AXES[first:rank], 1)
        return re.sub(f"[0-9]*[{beyond}]", "", filled) if beyond else filled
    used = set(filter(str.isalpha, text.lower()))
    for names in _AXIS_NAMES:
        if {name.lower() for name in names if name.isupper()} <= used <= set(names.lower()):
            order = "".join(name for name in names.lower() if name in used)
            axes = _AXES[: len(order)]
            return text.translate(str.maketrans(order + order.upper(), axes + axes.upper()))
    return text
