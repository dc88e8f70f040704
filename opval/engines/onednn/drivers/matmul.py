from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.sparse import describe_sparse
from opval.errors import Unsupported
from opval.numerics.layout import ANY
from opval.ops.matmul import Matmul

KEYS = "bias bias_mask fpmath runtime sparse"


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
    return build.primitive_descriptor("matmul", *tensors)
