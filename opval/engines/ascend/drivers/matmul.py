from opval.engines.ascend.api import KEEP_DTYPE
from opval.engines.ascend.plan import Plan
from opval.ops.matmul import Matmul


def describe(case: Matmul, plan: Plan) -> None:
    plan.require_one_type()
    plan.is_within_limits = len(case.shape[0]) <= 6
    dst = plan.view("dst").contiguous("Matmul")
    plan.call("Matmul", plan.view("src"), plan.view("wei"), dst, KEEP_DTYPE)
