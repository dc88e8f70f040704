"""Words that all reports share."""

import re

from opval.causes import Cause
from opval.results import Failure, Result, Status
from opval.runner.explain_command import explain_command
from opval.runner.outcome import Outcome

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(line: str) -> str:
    """With control characters spelled out, so that names and library output stay text."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], line)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def banner(outcome: Outcome) -> str:
    info, settings = outcome.info, outcome.settings
    mode = (outcome.mode or f"seed {settings.seed}") + ", strict" * settings.strict
    mode += f", only {' and '.join(settings.fills)} data" if settings.lacks_fills else ""
    shard = f", shard {outcome.share.shard}" if outcome.share else ""
    return f"opval {outcome.opval_version}, engine {info.name}: {info}, {mode}{shard}"


def environment(outcome: Outcome) -> dict[str, str]:
    """What was tested, and how."""
    info, settings = outcome.info, outcome.settings
    facts = {
        "opval": outcome.opval_version,
        "engine": info.name,
        "product": info.product,
        "version": info.version,
        "library": info.library,
        "device": info.device,
        "isa": info.isa,
        "seed": str(settings.seed),
        "threads": ",".join(map(str, settings.thread_counts)),
        "--isa": ",".join(settings.isas),
        "strict": "yes" * settings.strict,
        "fills": ",".join(settings.fills) * settings.lacks_fills,
        "--fail-on": ",".join(outcome.policy.fail_on),
        "shard": str(outcome.share.shard) if outcome.share else "",
        **dict(info.environment),
    }
    return {name: printable(value) for name, value in facts.items() if value}


def totals(outcome: Outcome) -> str:
    counts = outcome.counts
    return ", ".join(f"{counts[status]} {status}" for status in Status)


def shortfall(outcome: Outcome) -> str:
    """Why the run is no success even if nothing failed; empty if it has no such fault."""
    counts = outcome.counts
    if outcome.stopped:
        left = outcome.planned - counts.total()
        rest = "" if outcome.expected else f", with {counted(left, 'case')} not run"
        return f"stopped by {outcome.stopped}{rest}"
    if outcome.exit_code == 5:
        cause = (
            "every case was skipped" if counts[Status.SKIPPED] else "the selection holds no case"
        )
        return f"nothing was checked: {cause}"
    return ""


def verdict(outcome: Outcome) -> str:
    return "failed" if outcome.exit_code == 1 else "incomplete" if shortfall(outcome) else "passed"


def reason(result: Result) -> str:
    """In one line, why it did not pass."""
    return headline(result.failure) if result.failure else result.skip_reason


def headline(failure: Failure) -> str:
    fill = f" on the {failure.fill} fill" if failure.fill else ""
    known = f" (known: {failure.known})" if failure.known else ""
    return f"{failure.fault}{fill}: {failure.reason}{known}"


def tolerated(outcome: Outcome) -> str:
    """Empty unless --fail-on leaves some failures out."""
    failed = (result for result in outcome.failing if result.status is Status.FAILED)
    count = sum(not outcome.policy.fails_run(result) for result in failed)
    flag = f"--fail-on={','.join(outcome.policy.fail_on)}"
    return f"{flag} leaves {counted(count, 'failure')} out of the exit status" if count else ""


def reached(outcome: Outcome) -> str:
    """Empty unless cases from a log ran."""
    same = sum(count for (logged, ran), count in outcome.logged.items() if logged == ran)
    total = outcome.logged.total()
    return f"{same} of {counted(total, 'logged case')} reached the logged implementation" * bool(
        total
    )


def case_label(result: Result) -> str:
    return result.task.condition.label(result.task.label)


def cause_line(cause: Cause) -> str:
    smallest, count = cause.smallest, len(cause.results)
    if count > 1:
        return f"{cause.severity:7} {count:5} {cause.title}; smallest: {case_label(smallest)}"
    return f"{cause.severity:7} {count:5} {case_label(smallest)}: {sized_reason(smallest)}"


def sized_reason(result: Result) -> str:
    size = result.failure and result.failure.error
    return reason(result) + (f"; largest error: {size}" if size else "")


def bug_report(result: Result, outcome: Outcome) -> list[str]:
    """All that a library's maintainer needs, below the case's text."""
    info, lines = outcome.info, []
    for failure in result.failures:
        lines.append(headline(failure))
        if failure.error:
            lines.append(f"  largest error: {failure.error}")
        if failure is result.failure:
            lines += [f"  {detail}" for detail in failure.details]
    whys = dict.fromkeys(failure.why for failure in result.failures if failure.why)
    lines += [f"why:     {' '.join(why.split())}" for why in whys]
    lines.append(f"severity: {result.severity}")
    lines += [f"stated tolerance: {result.tolerance}"] * bool(result.tolerance)
    isa = result.task.condition.isa or info.isa
    where = filter(None, [f"{info.product} {info.version}", result.implementation, isa])
    lines.append(f"library: {', '.join(where)}")
    lines += [f"printed: {line}" for line in result.library_output.splitlines()]
    lines += [f"same as: {result.same_as}"] * bool(result.same_as)
    lines.append(f"replay:  {result.replay}")
    if command := explain_command(result):
        lines.append(f"explain: {command}")
    return lines
