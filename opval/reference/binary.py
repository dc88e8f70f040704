from collections.abc import Iterator

from opval.numerics.blocks import Index, blocks
from opval.numerics.draw import extremes
from opval.numerics.formats import Array
from opval.numerics.threads import in_order
from opval.ops.binary import Binary
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_attributes, draw_condition, draw_elementwise
from opval.reference.common.operators import operate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

_SOURCES = ("src0", "src1")


def _draw_source(trial: Trial[Binary], role: str) -> Array:
    format, pool = trial.case.tensors[role].format, []
    is_ordering = trial.case.alg in ("ge", "gt", "le", "lt")
    if trial.case.alg in ("eq", "ne") or (is_ordering and trial.fill is Fill.EDGE):
        # Random values would never be equal; these are equal, or as near to it as can be.
        pool = [1, -1, 1 + 2.0 ** (1 - format.precision)] if format.is_float else extremes(format)
    return draw_elementwise(trial, role, specials=[1], pool=[1, *pool] if pool else ())


def draw(trial: Trial[Binary]) -> dict[str, Array]:
    sources = {role: _draw_source(trial, role) for role in _SOURCES}
    if trial.case.alg == "select":
        sources["cond"] = draw_condition(trial, "cond")
    return sources | draw_attributes(trial, magnitude=2 if trial.case.dtype[0].is_float else 16)


def expect(trial: Trial[Binary], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    in_floats = case.alg == "div" or case.scales or any(f.is_float for f in case.dtype[:2])

    def of_block(index: Index) -> Expectation:
        epilogue = Epilogue(trial, inputs, index)
        left, right = (epilogue.scale(epilogue.load(role), [role]) for role in _SOURCES)
        if in_floats:
            left, right = epilogue.rounded(left), epilogue.rounded(right)
        if case.alg == "select":
            value = epilogue.choose("cond", left, right)
        else:
            value = operate(case.alg, left, right, trial.arithmetic)
        integral = not (in_floats or trial.arithmetic.integers_in_f32)
        return "dst", index, epilogue.finish(value, integral=integral)

    return in_order(of_block, blocks(case.tensors["dst"].shape))
