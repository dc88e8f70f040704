"""Checking one task on one engine."""

import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any
lazy import traceback

import numpy as np

from opval.checking.arena import Arena, Placement, keep_freed_memory
from opval.checking.calls import Calls, Watch, unwatched
from opval.checking.repeats import Repeating, can_repeat, first_parts, repeats, smaller
from opval.checking.stage import Stage, holds
from opval.checking.twins import Answers, Twins, digest
from opval.engines.common.implementations import picked, preparations, prepare_named
from opval.engines.common.protocol import Engine, Kernel
from opval.errors import BadInput, LibraryError, Unsupported
from opval.float_mode import library_mode
from opval.judge.interval import Interval
from opval.judge.sharpness import Sharpness
from opval.judge.tally import Tally
from opval.numerics.arithmetic import IEEE
from opval.numerics.codes import as_bits
from opval.numerics.formats import Array
from opval.ops.common.case import Access, Case, parse_case
from opval.ops.common.implementations import ImplFilter
from opval.planning.settings import Settings
from opval.reference.common import overflow
from opval.reference.common.trial import Expectation, Inputs, Reference, Trial
from opval.registry import op_tests, references
from opval.results import LIST_IMPLEMENTATIONS, Failure, Fault, Fill, Result, Task
lazy from opval.checking.assumptions import Assumed, assumptions
lazy from opval.checking.snapshot import Snapshot
lazy from opval.reference.common.broadcast import Broadcast
lazy from opval.reference.common.given import Given
lazy from opval.reference.common.tolerated import Tolerated

PLACEMENTS = {
    Fill.EXACT: Placement.ALIGNED,
    Fill.RANDOM: Placement.AGAINST_END,
    Fill.EDGE: Placement.AGAINST_START,
}
# A byte each: as floats NaN, huge and ordinary. The edge fill expects NaN, so it cannot use that.
POISONS = {Fill.EXACT: 0xFF, Fill.RANDOM: 0x7B, Fill.EDGE: 0x3D}

# NumPy copies a broadcast operand to fill its buffer, which halves the speed on longer rows.
_UFUNC_BUFFER = 512


def reference_of(case: Case) -> Reference:
    reference: Reference = overflow if case.overflow else references[case.driver]
    if case.has_files:
        reference = Given(case, reference)
    if case.has_zero_strides:
        return Broadcast(reference)
    return Repeating(reference) if can_repeat(case) and not case.has_files else reference


class Checker:
    def __init__(
        self,
        engine: Engine,
        seed: int = 0,
        strict: bool = False,
        watch: Watch = unwatched,
        dump: str = "",
        wanted: ImplFilter = ImplFilter(),  # noqa: B008
        fills: Collection[Fill] = tuple(Fill),
    ) -> None:
        self.engine, self.seed, self.strict = engine, seed, strict
        self.watch = Calls(watch)
        self.dump = dump  # a staging folder for the tensors of failures
        self.wanted, self.fills = wanted, fills
        self.arena = Arena()
        self.twins = Twins()
        keep_freed_memory()

    @classmethod
    def of(cls, engine: Engine, settings: Settings, watch: Watch = unwatched) -> Checker:
        return cls(
            engine,
            settings.seed,
            settings.strict,
            watch,
            settings.dump,
            settings.wanted,
            settings.fills,
        )

    def check(
        self, task: Task, fills: Collection[Fill] = tuple(Fill), has_twins: bool = False
    ) -> Result:
        library_mode.notice()
        result, started = Result(task), time.perf_counter()
        with np.errstate(all="ignore"):
            np.setbufsize(_UFUNC_BUFFER)  # until errstate ends
            try:
                if task.driver:
                    case = parse_case(task.text)
                    self.twins.begin(case, has_twins and not task.assumption)
                    self._check_case(case, fills, result)
                else:
                    self._check_behaviour(task.text, result)
            except Unsupported as error:
                result.skip_reason = str(error) or "the engine declined"
            except Exception as error:
                result.failures.append(_as_failure(error, None))
        self.arena.trim()
        result.float_mode = library_mode.name
        result.seconds = time.perf_counter() - started
        return result

    def _check_behaviour(self, name: str, result: Result) -> None:
        behaviour = op_tests()[name].behaviour
        assert behaviour is not None
        try:
            with self.watch(None, ""):
                behaviour(self.engine)
        except AssertionError as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line
            result.failures.append(Failure(Fault.MISMATCH, str(error) or f"failed: {line}"))

    def _check_case(self, case: Case, fills: Collection[Fill], result: Result) -> None:
        engine, name = self.engine, result.task.impl
        wanted = self.wanted.over(ImplFilter(case.impl, case.skip_impl))
        with self.watch(None, ""):
            if name == LIST_IMPLEMENTATIONS:
                result.offered = tuple(picked(engine, case, wanted))
                return
            chosen = (
                [prepare_named(engine, case, name)] if name else preparations(engine, case, wanted)
            )
        result.implementation = name
        unproved: set[str] = set()
        for preparation in chosen:
            if not result.failures:
                unproved |= self._check_kernel(case, preparation, fills, result)
        if unproved and not (result.failures or result.task.assumption) and {*fills} == {*Fill}:
            raise Unsupported(
                f"the error bound of {min(unproved)} is too wide to tell a right answer from a "
                "plainly wrong one"
            )

    def _check_kernel(
        self,
        case: Case,
        preparation: AbstractContextManager[Kernel],
        fills: Collection[Fill],
        result: Result,
    ) -> set[str]:
        """Gives the outputs of which no fill has proved anything."""
        unproved = {role for role, tensor in case.tensors.items() if Access.WRITE in tensor.access}
        with ExitStack() as prepared:
            with self.watch(None, result.task.impl):
                kernel = prepared.enter_context(preparation)
            result.implementation = kernel.implementation
            arithmetic = IEEE if self.strict else kernel.arithmetic or self.engine.arithmetic(case)
            result.tolerance = str(arithmetic.tolerance or result.tolerance)
            if case.overflow and kernel.probe is None:
                raise Unsupported(f"the engine has no {case.overflow} mode with an overflow probe")
            chosen = self._fills_of(case)
            stage = Stage(self.arena, case, kernel)
            for fill in filter(chosen.__contains__, fills):
                try:
                    trial = Trial(case, fill, self.seed, arithmetic)
                    self._check_fill(kernel, stage, trial, result, unproved)
                except Exception as error:
                    result.failures.append(_as_failure(error, fill))
                if case.has_own_data and result.failures:
                    # Each fill ran the same files, with only its own poison and placement.
                    for failure in result.failures:
                        failure.fill = None
                    break
            with self.watch(None, kernel.implementation):
                prepared.close()
        return set() if case.is_empty else unproved

    def _check_fill(
        self, kernel: Kernel, stage: Stage, trial: Trial[Any], result: Result, unproved: set[str]
    ) -> None:
        reference, trials = reference_of(trial.case), [trial]
        if tolerance := trial.arithmetic.tolerance:
            reference = Tolerated(reference, tolerance)
        if result.task.assumption:
            assumption = assumptions(trial.case)[result.task.assumption]
            reference, trials = Assumed(reference, assumption), [*assumption.trials(trial)]
        for each in trials:
            attempt = _Attempt(self, kernel, stage, each, reference, unproved)
            if failures := attempt.verdict(result):
                result.failures += failures
                attempt.dump(result.task.text, failures[0])
                return

    def _fills_of(self, case: Case) -> Collection[Fill]:
        if case.fill and case.fill not in self.fills:
            raise Unsupported(f"--fill leaves out the {case.fill} fill, which the case names")
        if case.fill:
            return (Fill(case.fill),)
        # Only the edge fill's bounds assume nothing of the data.
        return (Fill.EDGE,) if case.inputs and not case.golden else self.fills


def _as_failure(error: Exception, fill: Fill | None) -> Failure:
    """No exception, the library's or ours, may pass for a skip or a success."""
    if isinstance(error, LibraryError | BadInput):
        return Failure(Fault.ERROR, str(error), fill)
    details = tuple(traceback.format_exc(-3).splitlines())
    return Failure(Fault.ERROR, f"{type(error).__name__}: {error}", fill, details)


def _note_bound(result: Result, used: float | None) -> None:
    if used is not None:
        result.bound_used = max(used, result.bound_used or 0)


@dataclass
class _Attempt:
    """One fill of a prepared case."""

    checker: Checker
    kernel: Kernel
    stage: Stage
    trial: Trial[Any]
    reference: Reference
    unproved: set[str]  # the outputs whose bounds have been too wide on every fill so far
    snapshot: Snapshot | None = None

    def dump(self, text: str, failure: Failure) -> None:
        try:
            if self.snapshot:
                self.snapshot.stage(Path(self.checker.dump), text)
        except OSError as error:
            failure.details += (f"--dump could not save it: {error}",)

    def verdict(self, result: Result) -> list[Failure]:
        answers = self.checker.twins.answers(self.reference, self.trial)
        inputs, outputs, failures = self._compute(answers)
        bits = digest(outputs) if answers.is_shared else b""
        if bits not in answers.passed or failures:
            tallies, failures = self._judge(answers, inputs, outputs, failures)
            if failures:
                return failures
            shares = (tally.bound_used for tally in tallies.values())
            used = max((share for share in shares if share is not None), default=None)
            _note_bound(result, used)
            for role, tally in tallies.items():
                if biases := tally.bias.biases():
                    failures = self._ask_probe(inputs)
                    del inputs, outputs
                    return failures or self._confirm_bias(role, biases)
            answers.passed[bits] = used
        self.unproved -= answers.proving
        _note_bound(result, answers.passed[bits])
        return self._ask_probe(inputs)

    def _compute(self, answers: Answers) -> tuple[Inputs, Mapping[str, Array], list[Failure]]:
        """The inputs, the kernel's outputs, and what it did to memory that is not its own."""
        trial, reference = self.trial, self.reference
        self.stage.inputs = {}  # a large case has no room for two fills' data
        inputs = answers.inputs()
        outputs, finding = self._run(inputs, POISONS[trial.fill])
        if self.checker.dump:  # a later run reuses the outputs' memory
            copies = {role: values.copy() for role, values in outputs.items()}
            self.snapshot = Snapshot(trial, reference, inputs, copies)
        return inputs, outputs, [Failure(*finding, trial.fill)] if finding else []

    def _judge(
        self,
        answers: Answers,
        inputs: Inputs,
        outputs: Mapping[str, Array],
        failures: list[Failure],
    ) -> tuple[dict[str, Tally], list[Failure]]:
        if self.trial.case.is_empty:
            return {}, failures
        # Values are judged after a memory fault too, so that a known one hides no wrong result.
        tallies = self._first_repeat(answers, inputs, outputs) or self._tallies(
            answers, outputs, answers.expectations(inputs)
        )
        if wrong := [role for role, tally in tallies.items() if tally.wrong]:
            failure = self._explain(wrong[0], tallies[wrong[0]], inputs)
            failure.error = reduce(or_, (tallies[role].error for role in wrong))
            return tallies, [*(f for f in failures if f.fault.touches_memory), failure]
        return tallies, failures

    def _tallies(
        self, answers: Answers, outputs: Mapping[str, Array], expectations: Iterable[Expectation]
    ) -> dict[str, Tally]:
        tensors, fill = self.trial.case.tensors, self.trial.fill
        if self.trial.case.has_zero_strides:  # whose errors repeat, and would look like a bias
            fill = Fill.EDGE
        tallies = {role: Tally(got, tensors[role].format, fill) for role, got in outputs.items()}
        sharpness = {role: Sharpness(tensors[role].format) for role in self.unproved}
        for role, index, expected in expectations:
            if role in tallies:
                tallies[role].add(index, expected)
                if role in sharpness and isinstance(expected, Interval):
                    sharpness[role].add(expected, tallies[role].got[index].size)
        answers.proving |= {role for role, found in sharpness.items() if found.is_enough}
        self.unproved -= answers.proving
        for role, tally in tallies.items():
            if tally.judged != tally.got.size:
                raise RuntimeError(f"the reference gave {tally.judged} of {role}'s elements")
        return tallies

    def _first_repeat(
        self, answers: Answers, inputs: Inputs, outputs: Mapping[str, Array]
    ) -> dict[str, Tally] | None:
        """Its tallies, if it is right and stands for all. Otherwise the whole must be judged."""
        if not (isinstance(self.reference, Repeating) and (small := smaller(self.trial))):
            return None
        parts = first_parts(outputs, small.case)
        if not all(repeats(outputs[role], part.shape) for role, part in parts.items()):
            return None
        expected = self.reference.expect(small, first_parts(inputs, small.case))
        tallies = self._tallies(answers, parts, expected)
        return None if any(tally.wrong for tally in tallies.values()) else tallies

    def _ask_probe(self, inputs: Inputs) -> list[Failure]:
        kernel, case, fill = self.kernel, self.trial.case, self.trial.fill
        if not (case.overflow and kernel.probe):
            return []
        with self.checker.watch(fill, kernel.implementation):
            reported = kernel.probe()
        if reported == overflow.overflows(case, inputs):
            return []
        name = f"{case.driver} ({kernel.implementation})"
        if reported:
            reason = f"the probe reports an overflow in {name}, which had none in this run"
        else:
            reason = f"{name} overflowed, and the probe did not report it"
        return [Failure(Fault.MISMATCH, reason, fill)]

    def _run(
        self, inputs: Inputs, poison: int
    ) -> tuple[Mapping[str, Array], tuple[Fault, str] | None]:
        checker, stage, fill = self.checker, self.stage, self.trial.fill
        placement = PLACEMENTS[fill] if checker.engine.memory is None else Placement.ALIGNED
        stage.lay_out(inputs, placement, poison)
        with checker.watch(fill, self.kernel.implementation), checker.arena.tripwire:
            self.kernel.run(stage.buffers)
        return stage.inspect(has_infinities=fill is Fill.EDGE or bool(self.trial.case.golden))

    def _explain(self, role: str, tally: Tally, inputs: Inputs) -> Failure:
        """Run again on other poison, to tell what was never written from what was miscomputed."""
        fill, places = self.trial.fill, tuple(tally.places.T)
        count = f"{tally.wrong} of {tally.got.size} elements of {role}"
        details = [str(miss) for miss in tally.worst]
        grid = tuple(tuple(map(int, row)) for row in tally.grid)
        poison, other = POISONS[fill], POISONS[Fill.EXACT if fill is Fill.EDGE else Fill.EDGE]
        first = tally.got[places]
        outputs, _ = self._run(inputs, other)
        second = outputs[role][places] if role in outputs else first
        held = holds(first, poison, tally.format)
        held_twice = held & holds(second, other, tally.format)
        # One that has now lost its poison was computed from it, unless a byte matched by chance.
        chance = len(first) // 32 + 1 if tally.format.bits <= 8 else 0
        if role not in inputs and held_twice.any() and (held & ~held_twice).sum() <= chance:
            what = "were never written" if held_twice.all() else "are wrong or were never written"
            return Failure(Fault.UNWRITTEN, f"{count} {what}, in {tally.extent}", fill, grid=grid)
        if (as_bits(first) != as_bits(second)).any():
            details.append("a second run, over other old output, gave other values there")
        how = "are wrong" + " (all NaN)" * (tally.wrong_nans == tally.wrong)
        return Failure(Fault.MISMATCH, f"{count} {how}, in {tally.extent}", fill, (*details,), grid)

    def _confirm_bias(self, role: str, biases: Mapping[str, float]) -> list[Failure]:
        """Even perfect rounding is biased on some data, so fresh data must show the same bias."""
        fresh = replace(self, trial=replace(self.trial, repeat=1))
        answers = Answers(self.reference, fresh.trial, is_shared=False)
        again, failures = fresh._judge(answers, *fresh._compute(answers))
        for way, share in () if failures else again[role].bias.biases().items():
            if way in biases:
                reason = f"{role} is biased {way}, by {share:.0%} of its error bound on average"
                error = again[role].bias_error
                return [Failure(Fault.MISMATCH, reason, self.trial.fill, error=error)]
        return failures
