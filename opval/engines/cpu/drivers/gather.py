from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import f32
from opval.numerics.formats import Array
from opval.ops.gather import Gather


def compute(case: Gather, inputs: Mapping[str, Array]) -> dict[str, Array]:
    indices = inputs["indices"]
    if not case.is_backward:
        part = [slice(None if axis == case.axis else n) for axis, n in enumerate(indices.shape)]
        return {"dst": np.take_along_axis(inputs["src"][*part], indices, case.axis)}
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    sums = np.zeros(case.shape[0], np.float32)
    places[case.axis] = indices
    np.add.at(sums, tuple(places), f32(inputs["diff_dst"]))
    return {"diff_src": sums}
