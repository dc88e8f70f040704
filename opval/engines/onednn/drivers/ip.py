from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_layer
from opval.ops.ip import InnerProduct

KEYS = "bias fpmath"


def describe(case: InnerProduct, build: Builder) -> Handle:
    return describe_layer(case, build, "inner_product", [], [])
