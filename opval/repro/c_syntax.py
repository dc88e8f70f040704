"""Values as C source."""

import re
from math import isinf, isnan


def c_number(value: float) -> str:
    if isinstance(value, int):
        return "INT64_MIN" if value == -(2**63) else f"{value:d}" + "u" * (value >= 2**63)
    if isnan(value) or isinf(value):
        return {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}[str(value)]
    return repr(value)


def c_string(text: str) -> str:
    """Whatever could end it, or start a trigraph, is written in octal."""
    raw = text.encode(errors="surrogateescape")
    return (
        '"' + re.sub(rb'[^ -~]|["?\\]', lambda found: b"\\%03o" % found[0][0], raw).decode() + '"'
    )
