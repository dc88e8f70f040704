"""Finding the parameters of a case that an engine would ignore."""

from collections.abc import Collection

from opval.ops.common.case import Case

# These concern the data or the checking, and no engine.
_OF_THE_RUNNER = Case.parameters().keys() - {"threads", "overflow", "prefer_ymm"}


def unread(case: Case, read: Collection[str]) -> list[str]:
    """Those that the case sets, and that are not among `read`."""
    return [
        key
        for key in (*case.given, *case.rare_values)
        if key not in read and key not in _OF_THE_RUNNER
    ]
