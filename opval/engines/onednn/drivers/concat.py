from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.ops.concat import Concat

KEYS = "axis"


def describe(case: Concat, build: Builder) -> Handle:
    sources = build.sources(case.sources)
    return build.primitive_descriptor(
        "concat", build.tensor("dst"), len(sources), case.axis, sources
    )
