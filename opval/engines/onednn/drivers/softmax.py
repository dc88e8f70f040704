from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_pair
from opval.ops.softmax import Softmax

KEYS = "alg axis relaxed"


def describe(case: Softmax, build: Builder) -> Handle:
    algorithm = CONSTANTS["softmax_accurate" if case.alg == "softmax" else "softmax_log"]
    return describe_pair(case, build, "softmax", [algorithm], [case.axis % len(case.shape)])
