from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_pair
from opval.ops.shuffle import Shuffle

KEYS = "axis group"


def describe(case: Shuffle, build: Builder) -> Handle:
    return describe_pair(case, build, "shuffle", [], [case.axis, case.group])
