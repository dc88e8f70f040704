"""The options that benchdnn's drivers share: each one's default, and how its values are read."""

from collections.abc import Callable
from typing import NamedTuple

from opval.ops.common.benchdnn import attributes
from opval.ops.common.benchdnn import values as v
from opval.ops.common.benchdnn.skips import not_modelled
from opval.ops.common.text import whole_number


class Option(NamedTuple):
    default: str
    read: v.Reader = str
    is_modelled: bool = True  # if not, any value but the default skips its cases
    is_list: bool = True  # whether commas multiply the cases
    needs: str = ""  # another option, without which this one has no bearing
    is_size: bool = False  # whether it replaces the problem's entry of the same name


def checked(parse: Callable[[str], object]) -> v.Reader:
    def read(text: str) -> str:
        parse(text)
        return text

    return read


def unmodelled(default: str = "", read: v.Reader = str, *, is_list: bool = True) -> Option:
    return Option(default, read, is_modelled=False, is_list=is_list)


def _single(default: str = "", read: v.Reader = str) -> Option:
    return unmodelled(default, read, is_list=False)


def types(*counts: int, default: str = "f32") -> Option:
    return Option(default, v.several(v.data_type, *counts))


def tags(*counts: int, default: str = "abx") -> Option:
    return Option(default, v.several(v.tag, *counts))


def strides(count: int) -> Option:
    return Option("", v.or_empty(v.several(v.strides, count)))


def algorithm(names: str, prefix: str = "", **aliases: str) -> Option:
    """The first of `names` is the default."""
    return Option(names.split()[0], v.choice("algorithm", names, prefix, **aliases))


def is_relaxed(mode: str) -> str:
    if mode not in ("strict", "relaxed"):
        raise not_modelled(f"--attr-acc-mode={mode}")
    return str(mode == "relaxed")


def letters(allowed: str) -> Option:
    return Option("", v.letters(allowed))


_NAMES = Option("", is_list=False)
# They outlast --reset and a change of driver.
GLOBAL = {
    "engine": _single("cpu", lambda text: text.removesuffix(":0")),
    "mode": _single("C", str.upper),
    "attr-same-pd-check": _single("false", v.truth),
    "buffer-prefix": _single(),
    "check-ref-impl": _single("false", v.truth),
    "cold-cache": _single("none"),
    "cpu-isa-hints": Option("none", v.choice("hint", "none no_hints prefer_ymm"), is_list=False),
    "execution-mode": _single("direct"),
    "global-impl": _NAMES,
    "global-skip-impl": _NAMES,
    "memory-kind": _single("usm"),
    "num-streams": _single("1"),
    "repeats-per-prb": _single("1"),
    "start": _single("0"),
    "stream-kind": _single("def"),
}
# They steer how benchdnn prints, times or finds its reference, and say nothing about a case.
WITHOUT_BEARING = (
    "allow-enum-tags-only",
    "canonical",
    "fast-ref",
    "fix-times-per-prb",
    "max-ms-per-prb",
    "mem-check",
    "mode-modifier",
    "perf-template",
    "summary",
    "verbose",
)
_ACCUMULATION = v.choice("mode", "strict relaxed any f32 s32 f16")
SHARED = {
    "attr-scales": Option("", checked(attributes.quantities)),
    "attr-zero-points": Option("", checked(attributes.quantities)),
    "attr-post-ops": Option("", checked(attributes.post_ops)),
    "attr-fpmath": Option("strict", attributes.math_mode),
    # For both, the engine passes a scratchpad of its own, so that it is guarded.
    "attr-scratchpad": Option("library", v.choice("mode", "library user")),
    "attr-acc-mode": unmodelled("strict", _ACCUMULATION),
    "attr-deterministic": Option("false", lambda text: v.truth(text or "0")),
    "attr-dropout": unmodelled(),
    "attr-precomputed-reductions": unmodelled(),
    "attr-rounding-mode": unmodelled(),
    "ctx-exe": unmodelled("auto"),
    "ctx-init": unmodelled("auto"),
    "impl": _NAMES,
    "skip-impl": _NAMES,
}

TYPE = types(1)
ANY_TAG, NO_TAG = tags(1, default="any"), tags(1, default="undef")
DIR = {"dir": Option("FWD_D", v.direction)}
SIZE = Option("0", v.natural, is_size=True)
MB = {"mb": SIZE}
RELAXED = {"attr-acc-mode": Option("strict", _ACCUMULATION)}
INPLACE = {"inplace": Option("false", v.truth)}
AXIS = {"axis": Option("1", checked(whole_number().parse))}
ONE_TYPE = {**DIR, "dt": TYPE, "tag": tags(1)}
TWO_TYPES = {"sdt": TYPE, "ddt": TYPE}
TWO_TAGS = {"stag": tags(1), "dtag": ANY_TAG}
