from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_layer, window_dims
from opval.errors import Unsupported
from opval.ops.conv import Conv

KEYS = "alg bias dilation dw dw_post_ops dw_scales fpmath group_axis groups pad pad_end stride"


def describe(case: Conv, build: Builder) -> Handle:
    kind = "deconvolution" if case.transposed else "convolution"
    if f"{kind}_{case.alg}" not in CONSTANTS:
        raise Unsupported(f"oneDNN defines no algorithm {case.alg}")
    geometry = [Dims(*case.stride), *window_dims(case.window)]
    algorithm = CONSTANTS[f"{kind}_{case.alg}"]
    if not case.dw:
        return describe_layer(case, build, kind, [algorithm], geometry)
    # The descriptor has the first stage's dst, and the argument the second's.
    *tensors, _ = (
        build.tensor(role, flat=role == "bias") for role in ("src", "wei", "bias", "dst")
    )
    between = build.described(case.stages[0].tensors["dst"])
    arguments = build.propagation, algorithm, *tensors, between, *geometry
    return build.primitive_descriptor("convolution_forward", *arguments)
