from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_pair
from opval.ops.lrn import Lrn

KEYS = "alg alpha beta k size"


def describe(case: Lrn, build: Builder) -> Handle:
    algorithm = CONSTANTS["lrn_across_channels" if case.alg == "across" else "lrn_within_channel"]
    return describe_pair(
        case, build, "lrn", [algorithm], [case.size, case.alpha, case.beta, case.k]
    )
