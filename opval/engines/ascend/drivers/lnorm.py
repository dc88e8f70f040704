from opval.engines.ascend.plan import Plan
from opval.errors import Unsupported
from opval.numerics.formats import F32
from opval.ops.lnorm import LayerNorm

KEYS = "dir eps flags param_dtype"


def describe(case: LayerNorm, plan: Plan) -> None:
    if "variance" in case.tensors:
        raise Unsupported("aclnn's layer and RMS norms neither take nor give a variance")
    format = plan.require_one_type("src", "dst")
    if case.param_dtype not in (format, F32):
        raise Unsupported("aclnn's norms take scale and shift in f32, or in the type of src")
    src, dst = plan.view("src"), plan.view("dst")
    scale, shift = plan.optional("scale"), plan.optional("shift")
    if "M" not in case.flags:
        plan.call("LayerNorm", src, case.shape[-1:], scale, shift, case.eps, dst, None, None)
    elif scale and not shift:
        inverse = plan.temporary("inverse deviation", case.statistics_view, F32)
        plan.call("RmsNorm", src, scale, case.eps, dst, inverse)
    else:
        raise Unsupported("aclnnRmsNorm needs a scale, and takes no shift")
