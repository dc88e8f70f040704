from ctypes import byref, c_float, c_size_t

from opval.engines.common.library import Declined
from opval.engines.common.protocol import NoneAccepted
from opval.engines.cuda.api import CONSTANTS
from opval.engines.cuda.dnn import ONE, ZERO, Dnn, geometry, integers, is_same, planar
from opval.engines.cuda.plan import At, Plan, split_sum
from opval.errors import require
from opval.numerics.formats import F32
from opval.numerics.layout import ROW_MAJOR, Tag
from opval.ops.common.functions import Function
from opval.ops.common.passes import Direction
from opval.ops.conv import Conv

KEYS = "alg bias dilation dir fpmath group_axis groups pad pad_end post_ops stride"

# Each function's algorithms that are plain sums, unlike FFT and Winograd.
_ALGORITHMS = {
    "Forward": ("FWD_ALGO_", ["IMPLICIT_PRECOMP_GEMM", "IMPLICIT_GEMM", "GEMM"]),
    "BackwardData": ("BWD_DATA_ALGO_", ["1", "0"]),
    "BackwardFilter": ("BWD_FILTER_ALGO_", ["1", "0"]),
}
# The function and its operands, by the role of the result.
_CALLS = {
    "conv": {
        "dst": "Forward src wei dst",
        "diff_src": "BackwardData wei diff_dst diff_src",
        "diff_wei": "BackwardFilter src diff_dst diff_wei",
    },
    "deconv": {
        "dst": "BackwardData wei src dst",
        "diff_src": "Forward diff_dst wei diff_src",
        "diff_wei": "BackwardFilter diff_dst src diff_wei",
    },
}
# The layouts of wei that cuDNN calls NCHW and NHWC: without groups, and with.
_FILTER_TAGS = {
    "conv": (("abx", "axb"), ("abx", "abxc")),
    "deconv": (("bax", "bxa"), ("acbx", "acxb")),
}


def describe(case: Conv, plan: Plan) -> None:
    dnn = Dnn(plan)
    dnn.settle_order()
    beta, steps = split_sum(case.post_ops)
    require(steps in [(), (Function("relu"),)], "cuDNN's post-ops are sum, then relu")
    has_bias = case.bias and case.dir is not Direction.BWD_DATA
    require(not has_bias or case.bias is dnn.format, f"cuDNN needs a {dnn.format} bias")

    way, *roles = _CALLS[case.driver][case.product_roles[2]].split()
    family, algorithms = _ALGORITHMS[way]
    if way != "Forward" and dnn.format is not F32:  # algorithm 0 adds atomically, in the result
        algorithms = algorithms[:1]
    first, second, result = (
        _filter(case, dnn, role) if "wei" in role else dnn.operand(role) for role in roles
    )
    convolution = _convolution(case, dnn)
    query = plan.device.dnn_handle, first[0], second[0], convolution, result[0]
    name, algorithm, size = _choose(dnn, way, [family + each for each in algorithms], query)
    dnn.call(
        f"cudnnConvolution{way}",
        *(ONE, *first, *second, convolution, algorithm, plan.workspace(size), size),
        *(byref(c_float(beta)), *result),
    )
    plan.implementation += f":{name}"
    if "bias" in case.tensors:
        dnn.call("cudnnAddTensor", ONE, *dnn.operand("bias"), ONE, *result)
    if "diff_bias" in case.tensors:
        gradient, total = dnn.operand("diff_dst"), dnn.operand("diff_bias")
        dnn.call("cudnnConvolutionBackwardBias", ONE, *gradient, ZERO, *total)
    if steps:
        dnn.relu(result)


def _choose(dnn: Dnn, way: str, names: list[str], query: tuple[int, ...]) -> tuple[str, int, int]:
    """An algorithm's name and number, and the size of its workspace."""
    is_offered = False
    for name in names:
        algorithm = CONSTANTS[f"CUDNN_CONVOLUTION_{name}"]
        try:
            function = f"cudnnGetConvolution{way}WorkspaceSize"
            size = dnn.library.ask(function, *query, algorithm, kind=c_size_t)
        except Declined:
            if name == names[-1] and not is_offered:
                raise
            continue
        if dnn.plan.accepts(f"cudnnConvolution{way}:{name}"):
            return name, algorithm, size
        is_offered = True
    raise NoneAccepted


def _filter(case: Conv, dnn: Dnn, role: str) -> tuple[int, At]:
    first, last = map(Tag, _FILTER_TAGS[case.driver][case.is_grouped])
    tags = {"NCHW": first, "NHWC": last}
    names = sorted(tags, reverse=dnn.order != ROW_MAJOR)  # that of the images first
    dnn.plan.prefer(role, tags[names[0]])
    layout = dnn.plan.layout(role)
    names = [name for name in names if is_same(layout, tags[name].layout(layout.shape))]
    require(names, f"cuDNN's weights are dense, as {first} or {last}")
    outputs, inputs, *kernel = case.shape[1]
    if case.transposed:
        outputs, inputs = inputs * case.groups, outputs // case.groups
    shape, order = planar((outputs, inputs, *kernel)), CONSTANTS[f"CUDNN_TENSOR_{names[0]}"]
    arguments = dnn.type, order, len(shape), integers(shape)
    return dnn.descriptor("Filter", "FilterNd", *arguments), At(role)


def _convolution(case: Conv, dnn: Dnn) -> int:
    window = geometry(case.window)
    convolution = dnn.descriptor(
        "Convolution",
        "ConvolutionNd",
        *(window[name] for name in ("rank", "pad", "stride", "dilation")),
        CONSTANTS["CUDNN_CROSS_CORRELATION"],
        CONSTANTS["CUDNN_DATA_FLOAT"],
    )
    dnn.library.cudnnSetConvolutionGroupCount(convolution, case.groups)
    # cuDNN's default would round f32 to TF32.
    math = "FMA" if dnn.format is F32 and case.fpmath == "strict" else "TENSOR_OP"
    dnn.library.cudnnSetConvolutionMathType(convolution, CONSTANTS[f"CUDNN_{math}_MATH"])
    return convolution
