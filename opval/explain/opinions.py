"""The same case on other implementations, instruction sets, thread counts and libraries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from opval.explain.tester import Tester, with_case
from opval.ops.common.case import parse_case
from opval.ops.common.implementations import ALL
from opval.results import LIST_IMPLEMENTATIONS, Result


class Source(StrEnum):
    IMPLEMENTATION = "implementation"
    ISA = "instruction set"
    THREADS = "threads"
    LIBRARY = "library"


class Opinion(NamedTuple):
    source: Source
    name: str
    result: Result


def opinions(
    failed: Result, threads: int, own: Tester, libraries: Sequence[Tester]
) -> Iterator[Opinion]:
    """`threads` is the run's count. No tester may be held to an implementation."""
    case = replace(parse_case(failed.task.text), impl=(), skip_impl=())
    free = replace(with_case(failed.task, case), impl="")
    listing = with_case(free, replace(case, impl=(ALL,)))
    offered = own.run(replace(listing, impl=LIST_IMPLEMENTATIONS, after=())).offered
    for name in offered:
        if name != failed.implementation:
            yield Opinion(Source.IMPLEMENTATION, name, own.run(replace(free, impl=name)))
    # Wherever it can, the failing implementation runs again, so that only one thing changes.
    is_chosen = offered[:1] != (failed.implementation,) and failed.implementation in offered
    same = replace(free, impl=failed.implementation if is_chosen else "")
    if (case.threads or failed.task.condition.threads or threads) > 1:
        single = with_case(same, replace(case, threads=0))
        condition = replace(single.condition, threads=1)
        yield Opinion(Source.THREADS, "1", own.run(replace(single, condition=condition)))
    isas, isa = own.info.isas_up_to_own, failed.task.isa or own.info.isa
    for lower in reversed(isas[: isas.index(isa)] if isa in isas else isas):
        yield Opinion(Source.ISA, lower, own.run(with_case(free, replace(case, isa=lower))))
    for other in libraries:
        yield Opinion(
            Source.LIBRARY, f"{other.info.version} ({other.info.library})", other.run(same)
        )
