"""Command lines as people paste them: from a terminal, or from benchdnn's own report."""

import os
import re
import shlex
from itertools import takewhile
from typing import NamedTuple

from opval.errors import BadInput, unknown
from opval.ops.common.text import whole_number
lazy from opval.engines.onednn.isa import LEVELS

_REPORTED = "__REPRO:"
_PROMPT = re.compile(r"\s*(?:[^\s#$%>-][^#$%>]*)?[$%>]\s")
_VARIABLE = r"[A-Za-z_]\w*="
_PROGRAM = r"(?:\S*[/\\])?benchdnn(?:\.exe)?"
_START = re.compile(rf"""\s*(?:env\s+)?(?:{_VARIABLE}|["']?{_PROGRAM}["']?(?:\s|$))""")
# What benchdnn prints around the lines that repeat its cases.
_OTHER_OUTPUT = re.compile(r"\s*(tests:\d|total[: ]|create:|run:|Error|[=\[]|\(\.\.\. )")
_ISA_ALIASES = {
    "all": "none",
    "default": "none",
    "avx10_1_512": "avx512_core_fp16",
    "avx10_1_512_amx": "avx512_core_amx",
    "avx10_1_512_amx_fp16": "avx512_core_amx_fp16",
    "avx10_2_512": "avx10_2",
    "avx10_2_512_amx_2": "avx10_2_amx_2",
}

type Variables = frozendict[str, str]


class Command(NamedTuple):
    variables: Variables
    words: tuple[str, ...]  # benchdnn's arguments


def is_line(text: str) -> bool:
    """Whether it is benchdnn's, and not the text of a case."""
    return text.lstrip().startswith("-") or is_pasted(text)


def is_pasted(text: str) -> bool:
    """Whether it is a whole command, and not just some of the words of one."""
    return _REPORTED in text.partition("#")[0] or bool(_START.match(_after_prompt(text)))


def is_report(text: str) -> bool:
    return _REPORTED in text


def is_other_output(line: str) -> bool:
    return bool(_OTHER_OUTPUT.match(line))


def read_command(text: str) -> Command:
    text = text.partition(_REPORTED)[2] or _after_prompt(text)
    try:
        words = shlex.split(re.sub(r"\\\r?\n", "", re.sub(r"\s#.*", "", text)))
    except ValueError as error:
        raise BadInput(str(error).lower()) from None
    words = words[words[:1] == ["env"] :]
    assignments = list(takewhile(re.compile(_VARIABLE).match, words))
    words = words[len(assignments) :]
    words = words[bool(words and re.fullmatch(r".*benchdnn(\.exe)?", words[0])) :]
    variables = frozendict(assignment.partition("=")[::2] for assignment in assignments)
    return Command(variables, tuple(words))


def show_command(variables: Variables, arguments: str) -> str:
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return " ".join([*assignments, *["benchdnn"] * bool(variables), arguments])


def case_parameters(variables: Variables) -> dict[str, str]:
    """The keys of a case that do what the variables do. Any other variable is refused."""
    found = {}
    for name, value in sorted(variables.items()):  # so that ONEDNN_ wins over DNNL_
        if name in ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"):
            found["isa"] = _ISA_ALIASES.get(level := value.lower(), level)
            if found["isa"] not in ("none", *LEVELS):
                raise unknown(f"value of {name}", level, [*LEVELS, *_ISA_ALIASES])
        elif name == "OMP_NUM_THREADS":
            found["threads"] = str(whole_number(1, 1024).parse(value))
        elif name in ("ONEDNN_DEFAULT_FPMATH_MODE", "DNNL_DEFAULT_FPMATH_MODE"):
            if value.lower() != "strict":
                raise BadInput(f"opval keeps {name} strict; give --attr-fpmath instead")
        elif os.environ.get(name) != value:
            raise BadInput(
                f"opval cannot set {name} for one line; take it out, or set it for opval as a whole"
            )
    return found


def _after_prompt(text: str) -> str:
    return text[prompt.end() :] if (prompt := _PROMPT.match(text)) else text
