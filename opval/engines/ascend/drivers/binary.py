from opval.engines.ascend.plan import FLOATS, Plan
from opval.numerics.formats import S8, S16, S32, U8
from opval.numerics.function_names import COMPARISONS
from opval.ops.binary import ROLES, Binary

KEYS = "alg"
_EXACT = {"max": "Maximum", "min": "Minimum"} | {n: f"{n.title()}Tensor" for n in COMPARISONS}


def describe(case: Binary, plan: Plan) -> None:
    plan.require_one_type(integers=case.alg in _EXACT)
    plan.documented_formats = FLOATS | {S8, U8, S16, S32}
    first, second, dst = map(plan.view, ROLES)
    alpha = [1.0] if case.alg in ("add", "sub") else []
    plan.call(_EXACT.get(case.alg, case.alg.title()), first, second, *alpha, dst)
