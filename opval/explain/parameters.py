"""Which of a case's parameters its failure needs."""

from collections.abc import Iterator
from typing import NamedTuple

from opval.explore.shrink import Attempt, symptom
from opval.explore.simpler import changed
from opval.ops.common.case import Case, parse_case
from opval.results import Result


class Needed(NamedTuple):
    parameter: str  # as in a case's text
    without: Result | None  # with its default; None if that makes no valid case


def needed(smallest: Result, attempt: Attempt) -> Iterator[Needed]:
    case = parse_case(smallest.task.text)
    for key, default in _given(case).items():
        other = changed(case, {key: default})
        outcome = attempt(other) if other else None
        if not outcome or symptom(outcome) != symptom(smallest):
            yield Needed(f"{key}={case.texts[key]}", outcome)


def not_needed(original: Result, smallest: Result) -> list[str]:
    """Those that shrinking could drop."""
    before, after = (parse_case(result.task.text) for result in (original, smallest))
    return [f"{key}={before.texts[key]}" for key in _given(before) if key not in _given(after)]


def _given(case: Case) -> dict[str, str]:
    """The default of each parameter that has another value."""
    defaults = {key: spec.default for key, spec in case.parameters().items()}
    return {key: text for key, text in defaults.items() if text and text != case.texts[key]}
