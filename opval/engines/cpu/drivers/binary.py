from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import finish, scaled
from opval.engines.cpu.functions import OPERATORS
from opval.numerics.formats import Array
from opval.ops.binary import Binary


def compute(case: Binary, inputs: Mapping[str, Array]) -> dict[str, Array]:
    in_floats = case.alg == "div" or case.scales or case.dtype[0].is_float or case.dtype[1].is_float
    work = np.float32 if in_floats else np.int64
    left = scaled(case, inputs, inputs["src0"].astype(work, copy=False), "src0")
    right = scaled(case, inputs, inputs["src1"].astype(work, copy=False), "src1")
    if case.alg == "select":
        return finish(case, inputs, np.where(inputs["cond"], left, right))
    return finish(case, inputs, OPERATORS[case.alg](left, right, out=inputs.get("out")))
