"""Which cases have the same inputs and the same right answers."""

import re
from collections.abc import Hashable

from opval.ops.common.case import Access, Case
lazy from opval.ops.common.passes import DirectedCase

# These change how an engine goes about a case, and nothing of its inputs or its right answers.
_OF_ANY_CASE = frozenset(["threads", "isa", "prefer_ymm", "impl", "skip_impl"])
EXECUTION_KEYS = _OF_ANY_CASE | {"layout", "stat_layout", "gap", "runtime"}
# Nor do these change the factors of a sum of products.
NON_FACTOR_KEYS = EXECUTION_KEYS | {"bias", "bias_mask", "post_ops"}

_OF_TWINS = re.compile(rf" (?:{'|'.join(EXECUTION_KEYS)}|inplace)=\S+| dir=fwd_train")
_OF_EPILOGUES = re.compile(rf" (?:{'|'.join(NON_FACTOR_KEYS - EXECUTION_KEYS)})=\S+")


def twin_text(text: str) -> str:
    """Equal for the canonical texts of cases that are likely twins."""
    return _OF_TWINS.sub("", text)


def without_epilogue(text: str) -> str:
    return _OF_EPILOGUES.sub("", text)


def twin_key(case: Case) -> Hashable:
    """Equal only for twins."""
    if not type(case).__module__.startswith("opval."):  # a plug-in's names may mean anything
        return case.driver, *(item for item in case.texts.items() if item[0] not in _OF_ANY_CASE)
    # Training can add outputs, and a sum post-op that works in place reads a source.
    read_aliases = [role for role in case.aliases if Access.READ in case.tensors[role].access]
    tensors = ((role, t.shape, t.format, t.access) for role, t in case.tensors.items())
    direction = isinstance(case, DirectedCase) and case.training_rounds_more and case.dir
    return twin_text(str(case)), direction, *tensors, *read_aliases
