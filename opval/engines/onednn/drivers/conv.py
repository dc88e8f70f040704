from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_layer, window_dims
from opval.errors import Unsupported
from opval.ops.conv import Conv

KEYS = "alg bias dilation fpmath group_axis groups pad pad_end stride"


def describe(case: Conv, build: Builder) -> Handle:
    kind = "deconvolution" if case.transposed else "convolution"
    if f"{kind}_{case.alg}" not in CONSTANTS:
        raise Unsupported(f"oneDNN defines no algorithm {case.alg}")
    geometry = [Dims(*case.stride), *window_dims(case.window)]
    return describe_layer(case, build, kind, [CONSTANTS[f"{kind}_{case.alg}"]], geometry)
