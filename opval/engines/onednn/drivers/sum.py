from ctypes import c_float

from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.ops.sum import WeightedSum

KEYS = "weights"


def describe(case: WeightedSum, build: Builder) -> Handle:
    sources, weights = build.sources(case.sources), (c_float * len(case.weights))(*case.weights)
    return build.primitive_descriptor("sum", build.tensor("dst"), len(sources), weights, sources)
