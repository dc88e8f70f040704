from opval.engines.ascend.plan import Plan
from opval.ops.softmax import Softmax

KEYS = "alg axis dir"


def describe(case: Softmax, plan: Plan) -> None:
    plan.require_one_type()
    operator = "Softmax" if case.alg == "softmax" else "LogSoftmax"
    plan.call(operator, plan.view("src"), case.axis, plan.view("dst"))
