"""Command lines as people paste them."""

import re


def is_line(text: str) -> bool:
    """Whether it is benchdnn's, and not the text of a case."""
    return bool(re.match(r"\s*(-|\S*benchdnn\s)", text))
