from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_pair
from opval.ops.resampling import Resampling

KEYS = "alg"


def describe(case: Resampling, build: Builder) -> Handle:
    # With no factors given, oneDNN takes them from the shapes.
    return describe_pair(case, build, "resampling", [CONSTANTS[f"resampling_{case.alg}"], None], [])
