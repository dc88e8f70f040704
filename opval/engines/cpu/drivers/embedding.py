from collections.abc import Mapping
from typing import Any

import numpy as np

from opval.engines.cpu.epilogue import f32
from opval.numerics.formats import Array
from opval.ops.embedding import Embedding


def compute(case: Embedding, inputs: Mapping[str, Array]) -> dict[str, Array]:
    if not case.is_backward:
        return {"dst": inputs["src"].take(inputs["indices"], case.axis)}
    sums = np.zeros(case.shape[0], np.float32)
    places: Any = (*[slice(None)] * case.axis, inputs["indices"])
    np.add.at(sums, places, f32(inputs["diff_dst"]))
    return {"diff_src": sums}
