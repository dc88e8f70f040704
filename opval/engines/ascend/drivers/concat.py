from opval.engines.ascend.plan import FLOATS, Plan
from opval.numerics.formats import S8, S16, S32, U8
from opval.ops.concat import Concat

KEYS = "axis"


def describe(case: Concat, plan: Plan) -> None:
    plan.require_one_type(integers=True)
    plan.documented_formats = FLOATS | {S8, U8, S16, S32}
    sources = [plan.view(role) for role in case.sources]
    plan.call("Cat", sources, case.axis, plan.view("dst").contiguous("Cat"))
