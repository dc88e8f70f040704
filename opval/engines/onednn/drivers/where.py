from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.numerics.formats import S8
from opval.ops.where import Where

KEYS = "cond sources"


def describe(case: Where, build: Builder) -> Handle:
    if build.version < (3, 7):
        raise Unsupported("this release of oneDNN has no select")
    if case.cond is not S8:
        raise Unsupported("oneDNN has only s8 conditions")
    if "tensor" not in case.sources:
        raise Unsupported("oneDNN has no select between two scalars")
    return build.primitive_descriptor(
        "binary",
        CONSTANTS["binary_select"],
        build.tensor("src0", may_choose=False),
        build.tensor("src1"),
        build.tensor("cond", may_choose=False),
        build.tensor("dst"),
        suffix="_v2",
    )
