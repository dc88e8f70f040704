"""What a run finds. Workers send these to the runner, and reports consume them."""

from collections import Counter
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from math import inf

# These op tests check opval itself, and no engine takes part.
_SELF_TESTS = ("test_verifier",)


class Fill(StrEnum):
    EXACT = "exact"
    RANDOM = "random"
    EDGE = "edge"


class Fault(StrEnum):
    MISMATCH = "mismatch"
    UNWRITTEN = "unwritten"
    OUT_OF_BOUNDS = "out_of_bounds"
    INPUT_MODIFIED = "input_modified"
    CRASH = "crash"
    TIMEOUT = "timeout"
    ERROR = "error"

    @property
    def touches_memory(self) -> bool:
        """Whether the library touched what is not its to touch."""
        return self in (Fault.OUT_OF_BOUNDS, Fault.INPUT_MODIFIED)

    @property
    def ends_process(self) -> bool:
        return self in (Fault.CRASH, Fault.TIMEOUT)


class Severity(StrEnum):
    """Worst first."""

    BROKEN = "broken"
    WRONG = "wrong"
    INEXACT = "inexact"
    SPECIAL = "special"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    KNOWN = "known"


@dataclass(frozen=True, slots=True)
class Condition:
    """One combination from the lists of `--isa` and `--threads`. What is unset is the run's own."""

    isa: str = ""
    threads: int = 0

    def __str__(self) -> str:
        threads = f"{self.threads} thread{'s' * (self.threads > 1)}" if self.threads else ""
        return " with ".join(filter(None, [self.isa, threads]))

    def label(self, name: str) -> str:
        return f"{name} [{self}]" if self.isa or self.threads else name


# As a task's `impl`: check nothing, and answer with `Result.offered`.
LIST_IMPLEMENTATIONS = "*"


@dataclass(frozen=True, slots=True)
class Task:
    """One unit of work: a case's canonical text, or the name of a test that asserts a behaviour."""

    text: str
    driver: str = ""  # empty for a behaviour
    name: str = ""  # of the batch entry
    memory: int = 0  # bytes that checking it needs
    skip_reason: str = ""  # set if its batch shows that it cannot run; `text` is then as typed
    program: str = ""  # the path of a native test program, which `text` names
    position: int = field(default=0, compare=False)  # in a sharded run, among all shards' tasks
    condition: Condition = Condition()
    impl: str = ""  # with `--impl=all`, the name of the one implementation that it runs
    logged: str = ""  # if it comes from a log, the implementation that ran there
    after: tuple[str, ...] = ()  # cases or tests to run just before it, in the same fresh worker
    assumption: str = ""  # for `explain`, the other arithmetic by which to judge it

    @property
    def label(self) -> str:
        """Its text, told apart from the same case on another implementation."""
        return f"{self.text} [{self.impl}]" if self.impl else self.text

    @property
    def is_for_benchdnn(self) -> bool:
        """Whether `program` is a real benchdnn, and `text` its command."""
        return bool(self.program) and not self.text.startswith("gtest ")

    @property
    def isa(self) -> str:
        """The instruction set that its case or else its condition names, if either does."""
        return self.text.partition(" isa=")[2].partition(" ")[0] or self.condition.isa


@dataclass(frozen=True, slots=True)
class ErrorSize:
    """The largest of each measure over the wrong elements. A stray NaN or Inf makes them Inf."""

    absolute: float = 0.0
    ulps: float = 0.0  # steps of the output's type
    over_bound: float = 0.0  # as a multiple of the bound, which is at least half a step
    # Beyond the bound, as a share of the expected value or, where terms cancel, of their size.
    relative: float = 0.0
    share: float = 0.0  # of the output's elements
    is_gross: bool = False  # whether it is more than a lower precision would explain

    def __or__(self, other: ErrorSize) -> ErrorSize:
        return ErrorSize(*map(max, astuple(self), astuple(other), strict=True))

    def __str__(self) -> str:
        if self.absolute == inf:
            return "a NaN or Inf that is wrong or missing"
        return f"{self.absolute:.3g} ({self.ulps:.3g} ulps, {self.over_bound:.3g} times its bound)"


@dataclass(slots=True)
class Failure:
    fault: Fault
    reason: str
    fill: Fill | None = None  # None: before any data was involved
    details: tuple[str, ...] = ()
    # How many elements are wrong in each cell of a coarse grid: the last axis runs across, and
    # the others, flattened, run down.
    grid: tuple[tuple[int, ...], ...] = ()
    known: str = ""  # the known-failure entry that matched
    why: str = ""  # what that entry says is wrong
    error: ErrorSize | None = None  # where values were compared
    # If the case passes alone: the earlier cases or tests after which it fails, or else that the
    # same steps fail only at times.
    after: tuple[str, ...] = ()
    is_intermittent: bool = False

    @property
    def severity(self) -> Severity:
        if self.fault is not Fault.MISMATCH:
            return Severity.BROKEN
        if self.fill is Fill.EDGE:
            return Severity.SPECIAL
        return Severity.INEXACT if self.error and not self.error.is_gross else Severity.WRONG

    def without_grid(self) -> Failure:
        """Grids would take gigabytes in a long run on a broken library."""
        return replace(self, grid=())


@dataclass(slots=True)
class Result:
    task: Task
    failures: list[Failure] = field(default_factory=list)
    skip_reason: str = ""
    implementation: str = ""
    library_output: str = ""
    seconds: float = 0.0
    # The largest share of its error bound that a sampled element used; None if all were exact.
    bound_used: float | None = None
    replay: str = ""  # for a failure, the command that runs it again
    same_as: str = ""  # when exploring, the smaller case that stands for this failure
    offered: tuple[str, ...] = ()  # the implementations that LIST_IMPLEMENTATIONS asked for
    float_mode: str = ""  # in which the library has left the thread, if not the default
    tolerance: str = ""  # the one that the kernel states, if it was judged with one

    @property
    def rerun(self) -> Task:
        """The task that shows its failure again."""
        return replace(self.task, after=failure.after) if (failure := self.failure) else self.task

    @property
    def tolerance_note(self) -> str:
        kernel = f"{self.task.driver} ({self.implementation})".removesuffix(" ()")
        is_shown = bool(self.tolerance) and not self.skip_reason
        return f"{kernel} was judged with a stated tolerance: {self.tolerance}" * is_shown

    @property
    def has_checked_library(self) -> bool:
        return not self.skip_reason and self.task.text not in _SELF_TESTS

    @property
    def failure(self) -> Failure | None:
        """The failure that decides the status: a new one before a known one, then the worst."""
        return min(self.failures, key=lambda f: (bool(f.known), f.severity.rank), default=None)

    @property
    def severity(self) -> Severity | None:
        """The worst over its fills. Beside a new failure, known ones do not count."""
        return failure.severity if (failure := self.failure) else None

    @property
    def status(self) -> Status:
        if failure := self.failure:
            return Status.KNOWN if failure.known else Status.FAILED
        return Status.SKIPPED if self.skip_reason else Status.PASSED


@dataclass
class Group:
    """An op test or a batch, with the count of its results so far."""

    name: str
    tasks: list[Task]
    needs_device: bool = False
    counts: Counter[Status] = field(default_factory=Counter)
    skip_reasons: Counter[str] = field(default_factory=Counter)

    @property
    def status(self) -> Status:
        if self.counts[Status.FAILED]:
            return Status.FAILED
        checked = self.counts[Status.PASSED] + self.counts[Status.KNOWN]
        return Status.PASSED if checked else Status.SKIPPED

    @property
    def finished(self) -> bool:
        return self.counts.total() == len(self.tasks)


@dataclass(frozen=True)
class EngineInfo:
    name: str
    product: str
    version: str
    library: str
    device: str = "cpu"
    devices: tuple[str, ...] = ()  # all that it could open, if it can tell
    isa: str = ""
    host_memory: bool = True
    takes_library: bool = False  # whether --library can name `library`
    # The variables that steer the library, which a replay must set again.
    environment: tuple[tuple[str, str], ...] = ()
    # If it is several libraries that are released apart, the name and version of each.
    components: tuple[tuple[str, str], ...] = ()
    # The instruction sets to which `EngineOptions.isa` can hold it, oldest first. Asked for one
    # that the CPU or the build lacks, it opens with another in `isa`.
    isas: tuple[str, ...] = ()

    @property
    def isas_up_to_own(self) -> tuple[str, ...]:
        return self.isas[: self.isas.index(self.isa) + 1] if self.isa in self.isas else self.isas

    def __str__(self) -> str:
        where = ", ".join(filter(None, [self.device, self.isa]))
        return f"{self.product} {self.version} ({self.library}) on {where}"
