from opval.engines.cuda.api import CONSTANTS
from opval.engines.cuda.dnn import ONE, ZERO, Dnn, geometry
from opval.engines.cuda.plan import Plan
from opval.errors import require
from opval.ops.pool import Pool

KEYS = "alg dilation dir kernel pad pad_end stride"

_MODES = {
    "max": "MAX",
    "avg_p": "AVERAGE_COUNT_INCLUDE_PADDING",
    "avg_np": "AVERAGE_COUNT_EXCLUDE_PADDING",
}


def describe(case: Pool, plan: Plan) -> None:
    require(set(case.dilation) == {1}, "cuDNN's pooling has no dilation")
    is_narrow = all(pad < size for pad, size in zip(case.pad, case.kernel, strict=True))
    require(is_narrow, "cuDNN's pooling has no windows that hold only padding")
    dnn, window = Dnn(plan), geometry(case.window)
    dnn.settle_order()
    mode = "MAX_DETERMINISTIC" if case.is_backward and case.alg == "max" else _MODES[case.alg]
    pooling = dnn.descriptor(
        "Pooling",
        "PoolingNd",
        CONSTANTS[f"CUDNN_POOLING_{mode}"],
        CONSTANTS["CUDNN_PROPAGATE_NAN"],
        *(window[name] for name in ("rank", "kernel", "pad", "stride")),
    )
    # The backward pass takes both tensors of the forward pass, and reads them for a maximum.
    for role, tensor in case.operands().items():
        if role not in case.tensors:
            plan.scratch(role, tensor.shape, tensor.format)
    src, dst = map(dnn.operand, ("src", "dst"))
    if not case.is_backward or case.alg == "max":
        dnn.call("cudnnPoolingForward", pooling, ONE, *src, ZERO, *dst)
    if case.is_backward:
        diff_dst, diff_src = map(dnn.operand, ("diff_dst", "diff_src"))
        dnn.call("cudnnPoolingBackward", pooling, ONE, *dst, *diff_dst, *src, ZERO, *diff_src)
        plan.implementation = "cudnnPoolingBackward"
