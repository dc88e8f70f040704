from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.ops.binary import Binary

KEYS = "alg"


def describe(case: Binary, build: Builder) -> Handle:
    return build.primitive_descriptor(
        "binary",
        CONSTANTS[f"binary_{case.alg}"],
        build.tensor("src0", may_choose=False),
        build.tensor("src1"),
        build.tensor("dst"),
    )
