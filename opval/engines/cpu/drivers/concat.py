from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import scaled
from opval.numerics.formats import Array
from opval.ops.concat import Concat


def compute(case: Concat, inputs: Mapping[str, Array]) -> dict[str, Array]:
    if "out" in inputs:
        sources = [inputs[role] for role in case.sources]
        return {"dst": np.concatenate(sources, case.axis, out=inputs["out"])}
    # float64 holds every source unchanged.
    parts = [scaled(case, inputs, inputs[role], role).astype(np.float64) for role in case.sources]
    return {"dst": np.concatenate(parts, case.axis)}
