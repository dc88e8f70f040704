from collections.abc import Callable, Iterator

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.arithmetic import IEEE
from opval.numerics.blocks import Index, blocks
from opval.numerics.codes import as_bits, every_value
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import fit
from opval.numerics.threads import for_each, in_order
from opval.ops.eltwise import Eltwise
from opval.reference.common.ball import Ball
from opval.reference.common.derivatives import gradient
from opval.reference.common.dropout import with_mask
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_elementwise, draw_summed
from opval.reference.common.functions import evaluate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# Ties, the ends of exp's range in f32 and f16, and where squares and cubes overflow.
_HARD = [0.5, 1.5, 2.5, 1, 1 - 2**-24, 1 + 2**-23, 11.1, 20, 44.5, 87, 88.5, 89, 104, 7e12, 2e19]
_RANGES = {"exp": (0, np.inf), "logistic": (0, 1), "tanh": (-1, 1)}


def draw(trial: Trial[Eltwise]) -> dict[str, Array]:
    case, function = trial.case, trial.case.alg
    role = next(iter(case.tensors))
    format = case.tensors[role].format
    hard = [*_HARD, 3e38] if format.is_float else []
    specials = [sign * value for value in hard if value < format.max for sign in (1, -1)]
    src = draw_elementwise(trial, role, specials)
    needs_positive = function.name in ("log", "sqrt") or (
        function.name == "pow" and function.beta % 1
    )
    is_result = case.is_backward and case.use_dst
    held = np.empty(src.shape, format.dtype) if is_result else src

    def restrict(index: Index) -> None:
        part = src[index]
        if needs_positive and format.is_float:
            # The edge fill keeps its specials, and a few ordinary values, outside the domain.
            is_ordinary = (np.abs(part) > 2**-3) & (np.abs(part) < 2**16)
            np.abs(part, out=part, where=is_ordinary if trial.fill is Fill.EDGE else True)
        if is_result:  # only what the function can give
            results = evaluate(function, Interval.point(part), IEEE).low
            held[index] = fit(results.clip(*_RANGES.get(function.name, (-np.inf, np.inf))), format)

    if needs_positive or is_result:
        for_each(restrict, blocks(src.shape))
    if not case.is_backward:
        return {"src": src} | draw_attributes(trial, magnitude=2)
    return {role: held, "diff_dst": draw_summed(trial, "diff_dst", terms=4)}


def _tabulated(trial: Trial[Eltwise]) -> Callable[[Array], Interval] | None:
    """The function by a table of every value, if src has few enough of them for that to pay."""
    case, format = trial.case, trial.case.dtype[0]
    if case.is_backward or format.bits not in (8, 16) or not format.is_native:
        return None
    if case.tensors["src"].size < 2 ** (format.bits + 1):
        return None
    x = trial.load({"src": every_value(format)}, "src", (slice(None),))
    table = evaluate(case.alg, x, trial.arithmetic)

    def look_up(src: Array) -> Interval:
        codes = as_bits(src).astype(np.intp)
        ends = [end.take(codes) for end in table.ends]
        value = Interval(ends[0], ends[-1])
        return value if table.nan_allowed is None else value.or_nan(table.nan_allowed.take(codes))

    return look_up


def expect(trial: Trial[Eltwise], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    role = "diff_src" if case.is_backward else "dst"
    look_up = _tabulated(trial)

    def of_block(index: Index) -> Expectation:
        epilogue = Epilogue(trial, inputs, index, role)
        if look_up:
            return role, index, epilogue.finish(look_up(inputs["src"][index]))
        source = next(iter(case.tensors))
        x = epilogue.load(source)
        if case.tensors[source].format.precision > F32.precision:
            x = x.maybe_rounded()
        if case.is_backward:
            incoming = Ball.load(trial, inputs, "diff_dst", index)
            value = gradient(case.alg, x, incoming, case.use_dst, trial.arithmetic)
        else:
            value = evaluate(case.alg, x, trial.arithmetic)
        return role, index, epilogue.finish(value)

    return with_mask(case, in_order(of_block, blocks(case.shape)))
