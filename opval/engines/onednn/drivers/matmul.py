from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.sparse import describe_sparse
from opval.errors import Unsupported
from opval.numerics.layout import ANY
from opval.ops.matmul import DYNAMIC_SCALES, Matmul

KEYS = "bias bias_mask dynamic_scale fpmath runtime sparse"


def describe(case: Matmul, build: Builder) -> Handle:
    # oneDNN calls this invalid rather than unimplemented (matmul.cpp in its source).
    for tensor in (case.tensors["src"], case.tensors["wei"]):
        odd = [stride for stride in tensor.layout.strides if stride % 2]
        is_chosen = tensor.tag == ANY and not any(case.runtime)
        if tensor.format.bits == 4 and not is_chosen and odd not in ([], [1]):
            raise Unsupported("oneDNN needs each row of 4-bit values to start at a byte")
    # With sizes that come at run time, it says so of zero points only when it runs.
    if any(case.runtime) and (zero := case.tensors.get("wei_zero")) and zero.format.bits == 4:
        axes = zip(zero.shape, zero.layout.strides, strict=True)
        if any(size > 1 and stride > 1 and stride % 2 for size, stride in axes):
            raise Unsupported("oneDNN needs each row of 4-bit values to start at a byte")
    tensors = [
        describe_sparse(build, case.sparse)
        if case.sparse and role == case.sparse.role
        else build.tensor(role)
        for role in ("src", "wei", "bias", "dst")
    ]
    if case.dynamic_scale:
        (format, group), target = DYNAMIC_SCALES[case.dynamic_scale], CONSTANTS["ARG_DST"]
        mode = CONSTANTS[f"quantization_mode_dynamic_{case.dynamic_scale}"]
        details = (1 << len(case.shape[0])) - 1, 2, Dims(1, group), build.type_of(format), 0, mode
        build.api.primitive_attr_set_scales_v3(build.attributes, target, *details)
        build.tensor("group_scale", flat=True, argument=CONSTANTS["ARG_ATTR_SCALES"] | target)
    return build.primitive_descriptor("matmul", *tensors)
