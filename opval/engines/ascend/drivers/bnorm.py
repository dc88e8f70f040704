from opval.engines.ascend.plan import Plan
from opval.errors import Unsupported
from opval.numerics.formats import F32
from opval.ops.bnorm import BatchNorm

KEYS = "dir eps flags"
_MOMENTUM = 0.1  # of running statistics, which are never both given and updated


def describe(case: BatchNorm, plan: Plan) -> None:
    if case.has_relu:
        raise Unsupported("aclnnBatchNorm has no fused ReLU")
    plan.require_one_type("src", "dst")
    is_training, roles = "G" not in case.flags, ("mean", "variance")
    if is_training and "variance" in case.tensors and plan.family not in ("A2", "first"):
        raise Unsupported(f"on {plan.soc}, aclnnBatchNorm does not give the variance")
    statistics = [plan.optional(r) or plan.temporary(r, case.shape[1:2], F32) for r in roles]
    given, saved = ([None, None], statistics) if is_training else (statistics, [None, None])
    plan.call(
        "BatchNorm",
        plan.view("src").with_channels(),
        plan.optional("scale"),
        plan.optional("shift"),
        *given,
        is_training,
        _MOMENTUM,
        case.eps,
        plan.view("dst").with_channels(),
        *saved,
    )
