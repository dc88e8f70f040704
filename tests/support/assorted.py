"""A run with one result of every kind, as reports get it, and text that tries not to be text."""

from contextlib import ExitStack
from dataclasses import replace

from opval.errors import EngineUnavailable
from opval.known.matching import KnownFailures
from opval.planning.settings import Settings
from opval.planning.shard import split
from opval.report.html import HtmlReport
from opval.report.jsonl import JsonLinesReport
from opval.report.junit import JUnitReport
from opval.results import EngineInfo, Failure, Fault, Fill, Group, Result, Task
from opval.runner.outcome import Outcome
from opval.runner.policy import Policy
from opval.runner.run import Run

NASTY = "</script></pre><img src=x>]]>&amp; $data ##[error]`%0A\x1b[31m\x00\udc80\uffff\n::error::é"
LOSES_ENGINE = "test_after_the_crash"
INFO = EngineInfo("toy", "Toy", "1.2.3", "/lib/toy.so", isa="avx2")
REPORTS = {".jsonl": JsonLinesReport, ".xml": JUnitReport, ".html": HtmlReport}


def case(size, dtype=""):
    return Task(f"softmax shape={size}" + f" dtype={dtype}" * bool(dtype), "softmax")


def wrong(known=""):
    grid = ((0, 0, 0, 9), (0, 0, 0, 1))
    return [Failure(Fault.MISMATCH, "10 are wrong", Fill.EXACT, ("[3]: got 7",), grid, known)]


def assorted():
    crash = [Failure(Fault.CRASH, NASTY)]
    return {
        "softmax smoke": [
            Result(case(1), bound_used=0.25, seconds=0.5),
            Result(case(2, "bf16:f32"), wrong(), implementation="jit:avx2", bound_used=9.0),
            Result(case(3), wrong(known="tails")),
            Result(case(4, "f16"), skip_reason="no f16 here"),
            Result(Task("--rnn l1t2", skip_reason="no rnn"), skip_reason="no rnn"),
        ],
        "empty": [],
        "test_copy": [Result(Task("test_copy"))],
        NASTY: [Result(Task(NASTY, program="/bin/test_x"), crash, library_output=NASTY)],
    }


class _Recorded:
    def __init__(self, results):
        self._results = {result.task.label: result for result in results}

    def run(self, tasks, resume):
        for position, task in enumerate(tasks):
            if task.text == LOSES_ENGINE:
                raise EngineUnavailable("the device is gone")
            yield position, replace(self._results[task.label], task=task)


def report(groups, *reports, shard=None, info=INFO, seed=0, stopped="", **policy):
    """Each of `reports` is a Report, or a path whose suffix names one."""
    planned = [Group(name, [result.task for result in results]) for name, results in groups.items()]
    planned, share = split(planned, shard) if shard else (planned, None)
    outcome = Outcome(
        Settings(seed=seed), info, planned, Policy(**policy), share=share, stopped=stopped
    )
    with ExitStack() as stack:
        opened = [
            REPORTS[each.suffix](stack.enter_context(each.open("w", encoding="utf-8")))
            if hasattr(each, "suffix")
            else each
            for each in reports
        ]
        executor = _Recorded(result for results in groups.values() for result in results)
        Run(outcome, executor, KnownFailures([], info), opened).execute()
    return outcome
