from opval.engines.ascend.plan import FLOATS, Plan
from opval.errors import Unsupported
from opval.numerics.formats import S8, S16, S32, U8
from opval.ops.reduction import Reduction

KEYS = "alg"
_EXTREMES = {"max": "Amax", "min": "Amin"}
_OPERATORS = {"sum": "ReduceSum", "mean": "Mean"} | _EXTREMES


def describe(case: Reduction, plan: Plan) -> None:
    if case.alg not in _OPERATORS:
        raise Unsupported(f"the ascend engine has no reduction by {case.alg}")
    format = plan.require_one_type(integers=case.alg in _EXTREMES)
    plan.documented_formats = FLOATS | {S8, U8, S16, S32}
    keeps_axes, dtype = True, [] if case.alg in _EXTREMES else [format]
    src, dst = plan.view("src"), plan.view("dst")
    plan.call(_OPERATORS[case.alg], src, case.axes, keeps_axes, *dtype, dst)
