from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import f32
from opval.numerics.formats import Array
from opval.ops.add_rmsnorm import AddRmsNorm


def compute(case: AddRmsNorm, inputs: Mapping[str, Array]) -> dict[str, Array]:
    total = np.ascontiguousarray(f32(inputs["src"]) + f32(inputs["residual"]))
    root = np.sqrt(np.square(total).mean(-1, keepdims=True) + case.eps)
    return {"sum": total, "dst": total / root * f32(inputs["scale"])}
