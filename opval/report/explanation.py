"""An explanation in words, for the console and as Markdown for a library's tracker."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import wrap
from typing import NamedTuple

from opval.batch.benchdnn.pasted import show_command
from opval.batch.benchdnn.write import Line
from opval.explain.arithmetic import Fit
from opval.explain.explainer import Explanation
from opval.explain.opinions import Opinion, Source
from opval.ops.common.case import parse_case
from opval.report.text import bug_report, counted, environment, printable, reason
from opval.repro.reproducer import Reproducer
from opval.results import Result, Status
from opval.runner.outcome import Outcome

_WIDTH = 96
_COMMANDS = {"repro.c": "cc repro.c -ldnnl -lm && ./a.out", "repro.py": "python repro.py"}


class Section(NamedTuple):
    title: str
    prose: str = ""  # opval's own words
    lines: Sequence[str] = ()  # which may hold a user's or a library's, and stay as they are


def verdict_line(result: Result) -> str:
    return f"{result.task.condition.label(result.task.label)}: {_verdict(result)}"


def sections(found: Explanation, outcome: Outcome) -> Iterator[Section]:
    original, smallest = found.original, found.smallest
    entries = dict.fromkeys(failure.known for failure in original.failures if failure.known)
    known = [f"known failure: {entry}" for entry in entries]
    yield Section("The failure", "", [*_report(original, outcome), *known])
    if not original.task.driver:
        yield Section("No case", "This test is not a case, so there is nothing to vary.")
        return
    is_same = smallest.task.text == original.task.text
    if found.is_cut_short:
        prose = "Shrinking reached the limit of --time, so a smaller case may fail too."
    elif smallest.failure and smallest.failure.is_intermittent:
        prose = "The failure comes and goes, so a pass below proves little."
    else:
        prose = "No simpler case was found that fails in the same way."
    yield Section("The smallest case", prose, [] if is_same else _report(smallest, outcome))
    yield _parameters(found)
    rows = [(f"{each.source} {each.name}", _verdict(each.result)) for each in found.opinions]
    yield Section("Second opinions", _conclusion(found.opinions), _table(rows))
    yield _arithmetic(found)


def as_text(parts: Iterable[Section]) -> Iterator[str]:
    for title, prose, lines in parts:
        yield from ("", title)
        yield from (f"  {line}" for line in (*lines, *wrap(prose, _WIDTH)))


def reproducer_section(made: Reproducer) -> Section:
    if not made.name:
        return Section("Reproducer", "", [f"There is none: {made.note}"])
    trial = f"On the library under test it {made.note}"
    trial += ", so it does not show this failure." if made.output[-1:] == ("passed",) else "."
    prose = f"`{made.name}` holds the smallest case, and exits 0 if the result is right. {trial}"
    return Section("Reproducer", prose, [f"$ {_COMMANDS[made.name]}", *made.output])


def benchdnn_section(line: Line, result: Result, outcome: Outcome) -> Section:
    own, case = outcome.settings.under(result.task.condition), parse_case(result.task.text)
    variables = {"OMP_NUM_THREADS": str(case.threads or own.threads)}
    if isa := result.task.isa or own.isa:
        variables["ONEDNN_MAX_CPU_ISA"] = isa
    choice = f"{shlex.quote(f'--global-impl={result.implementation}')} " * bool(
        result.task.impl or own.wanted or case.impl or case.skip_impl
    )
    prose = "benchdnn has its own data and tolerances, so it may pass."
    if line.differences:
        prose += f" The line differs from the case in: {', '.join(line.differences)}."
    driver, _, rest = line.text.partition(" ")
    return Section(
        "benchdnn", prose, [show_command(frozendict(variables), f"{driver} {choice}{rest}")]
    )


def as_markdown(found: Explanation, outcome: Outcome, more: Iterable[Section]) -> Iterator[str]:
    info, result = outcome.info, found.smallest
    what = f"{result.task.driver or 'test'} in {info.product} {info.version}"
    yield f"# {str(result.severity).capitalize()} result: {code_span(what)}"
    facts = Section("Environment", "", _table(list(environment(outcome).items())))
    for title, prose, lines in (*sections(found, outcome), *more, facts):
        yield f"## {title}"
        yield from [code_block(lines)] * bool(lines) + [prose] * bool(prose)


def code_span(text: str) -> str:
    fence = _fence(text, least=1)
    return f"{fence} {printable(text)} {fence}"


def code_block(lines: Iterable[str]) -> str:
    text = "\n".join(map(printable, lines))
    return f"{_fence(text, least=3)}text\n{text}\n{_fence(text, least=3)}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _report(result: Result, outcome: Outcome) -> list[str]:
    lines = (line for line in bug_report(result, outcome) if not line.startswith("explain:"))
    return [result.task.label, *(f"  {line}" for line in lines)]


def _table(rows: Sequence[tuple[str, str]]) -> list[str]:
    width = min(44, max((len(name) for name, _ in rows), default=0))
    return [f"{name:{width}}  {text}" for name, text in rows]


def _verdict(result: Result) -> str:
    if result.skip_reason:
        return f"declined: {result.skip_reason}"
    where = f" ({result.implementation})" * (result.implementation not in ("", result.task.impl))
    where += f" with a stated tolerance of {result.tolerance}" * bool(result.tolerance)
    return f"fails{where}: {reason(result)}" if result.failures else f"passes{where}"


def _parameters(found: Explanation) -> Section:
    rows = [
        (
            f"needs {each.parameter}",
            f"without it: {_verdict(each.without) if each.without else 'no valid case'}",
        )
        for each in found.needed
    ]
    rows += [(f"does not need {parameter}", "") for parameter in found.not_needed]
    prose = "" if found.needed else "The smallest case fails with every parameter at its default."
    return Section("Parameters that matter", prose, [line.rstrip() for line in _table(rows)])


def _conclusion(opinions: Sequence[Opinion]) -> str:
    given = [each for each in opinions if each.result.status is not Status.SKIPPED]
    agreeing = [each for each in given if each.result.status is Status.PASSED]
    if not given:
        return "Nothing else ran this case. A second --library would give an opinion."
    if not agreeing:
        return (
            f"None agrees with opval: {counted(len(given), 'other run')} failed too. The fault may "
            "lie in code that they share, the library may define this result otherwise, or "
            "opval's binding or reference may be wrong. These runs cannot tell which."
        )
    sources = {each.source for each in agreeing}
    suspects = {
        "the kernel that ran": sources & {Source.IMPLEMENTATION, Source.ISA},
        "how the work is split among threads": Source.THREADS in sources,
        "this build of the library": Source.LIBRARY in sources,
    }
    return (
        f"{len(agreeing)} of {len(given)} agree{'s' * (len(agreeing) == 1)} with opval, which "
        f"points at {' and at '.join(name for name, holds in suspects.items() if holds)}. All went "
        "through opval's binding, so a misuse that only some kernels tolerate is not ruled out."
    )


def _arithmetic(found: Explanation) -> Section:
    if not found.arithmetic:
        return Section("Arithmetic", "No drawn data gave wrong values that rounding could explain.")
    case, fits = found.arithmetic
    lines = [f"judged on: {case}"]
    for (first, *rest), alike in groupby(fits, key=_fit):
        lines += [f"{', '.join(fit.fill for fit in alike)} data: {first}", *rest]
    prose = "Declare it only if the library documents it; otherwise it is a defect."
    return Section("Arithmetic", prose * any(fit.declaration for fit in fits), lines)


def _fit(fit: Fit) -> list[str]:
    if not fit.says:
        return ["no arithmetic that opval knows explains it"]
    evidence = "this is what comes out" if fit.is_imitated else "it is within bounds"
    accepted = f"accepted by: {fit.declaration}" if fit.declaration else "no declaration accepts it"
    return [f"{evidence} if {fit.says}", f"  {accepted}"]
