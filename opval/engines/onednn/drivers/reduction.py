from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.ops.reduction import NORMS, Reduction

KEYS = "alg eps p"


def describe(case: Reduction, build: Builder) -> Handle:
    # oneDNN calls this invalid rather than unimplemented (reduction_desc_init in its source).
    if case.alg in NORMS and not case.dtype[0].is_float:
        raise Unsupported("oneDNN defines no norm of integers")
    tensors = build.tensor("src", may_choose=False), build.tensor("dst")
    algorithm = CONSTANTS[f"reduction_{case.alg}"]
    return build.primitive_descriptor("reduction", algorithm, *tensors, case.p, case.eps)
