from math import prod

from opval.engines.cuda.api import CONSTANTS
from opval.engines.cuda.dnn import ONE, ZERO, Dnn, is_same
from opval.engines.cuda.plan import At, Plan
from opval.errors import require
from opval.numerics.layout import ANY, ROW_MAJOR
from opval.ops.softmax import Softmax

KEYS = "alg axis dir inplace"


def describe(case: Softmax, plan: Plan) -> None:
    dnn = Dnn(plan)
    for role in dnn.roles:
        plan.prefer(role, next((tag for tag in case.layout if tag != ANY), ROW_MAJOR))
    layout, *others = map(plan.layout, dnn.roles)
    is_dense = not layout.has_gaps and all(is_same(layout, other) for other in others)
    require(is_dense, "cuDNN's softmax needs one dense layout for all tensors")
    # In memory, any dense layout is what comes before the axis, the axis, and what comes after.
    length = case.shape[case.axis]
    after = layout.strides[case.axis] if length > 1 else 1
    tensor = dnn.tensor((prod(case.shape) // (length * after), length, after, 1))
    algorithm = CONSTANTS[f"CUDNN_SOFTMAX_{'ACCURATE' if case.alg == 'softmax' else 'LOG'}"]
    head = algorithm, CONSTANTS["CUDNN_SOFTMAX_MODE_CHANNEL"], ONE
    if case.is_backward:
        inputs = tensor, At("dst"), tensor, At("diff_dst")
        dnn.call("cudnnSoftmaxBackward", *head, *inputs, ZERO, tensor, At("diff_src"))
    else:
        dnn.call("cudnnSoftmaxForward", *head, tensor, At("src"), ZERO, tensor, At("dst"))
    plan.implementation += ":strided" * (after > 1)  # for which cuDNN has other kernels
