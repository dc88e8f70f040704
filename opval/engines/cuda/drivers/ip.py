from opval.engines.cuda.gemm import Gemm, Matrix, merged
from opval.engines.cuda.plan import Plan
from opval.errors import require
from opval.numerics.layout import ANY
from opval.ops.common.passes import Direction
from opval.ops.ip import InnerProduct

KEYS = "bias dir fpmath post_ops scales"


def describe(case: InnerProduct, plan: Plan) -> None:
    roles = [role if role in case.tensors else f"diff_{role}" for role in ("src", "wei", "dst")]
    for role, other in (roles[:2], roles[1::-1]):
        if (tag := case.tensors[other].tag) != ANY and tag.text.isalpha():
            plan.prefer(role, tag)
    first, second, third = map(plan.layout, roles)
    strides = zip(first.strides[1:], second.strides[1:], strict=True)
    axes = sorted(zip(first.shape[1:], strides, strict=True), key=lambda axis: -axis[1][0])
    (depth, steps), *more = merged(axes) or [(1, (1, 1))]
    require(not more, "cuBLASLt needs the summed axes of src and wei in one order, with no gaps")
    src = Matrix(roles[0], (first.shape[0], depth), (first.strides[0], steps[0]))
    wei = Matrix(roles[1], (second.shape[0], depth), (second.strides[0], steps[1]))
    dst = Matrix(roles[2], third.shape, third.strides)
    backward = {
        Direction.BWD_DATA: (dst, wei, src),
        Direction.BWD_WEIGHTS: (dst.transposed, src, wei),
    }
    Gemm(case, plan, backward.get(case.dir, (src, wei.transposed, dst))).add()
