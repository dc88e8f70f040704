from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.ops.binary import Binary

KEYS = "alg alg:select"


def describe(case: Binary, build: Builder) -> Handle:
    tensors = [build.tensor("src0", may_choose=False), build.tensor("src1"), build.tensor("dst")]
    if is_select := case.alg == "select":
        tensors.insert(2, build.tensor("cond", may_choose=False))
    algorithm = CONSTANTS[f"binary_{case.alg}"]
    return build.primitive_descriptor("binary", algorithm, *tensors, suffix="_v2" * is_select)
