from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.convert import convert
from opval.engines.cpu.epilogue import f32, factor, finish_product
from opval.numerics.formats import Array
from opval.ops.matmul import DYNAMIC_SCALES, Matmul


def compute(case: Matmul, inputs: Mapping[str, Array]) -> dict[str, Array]:
    src, wei = factor(case, inputs, "src"), factor(case, inputs, "wei")
    results = finish_product(case, inputs, np.matmul(src, wei, out=inputs.get("out")))
    if not case.dynamic_scale:
        return results
    (format, size), top = DYNAMIC_SCALES[case.dynamic_scale], np.float32(case.dtype[2].max)
    groups = f32(results["dst"]).reshape(*case.tensors["group_scale"].shape, size)
    largest = np.abs(groups).max(-1)
    if case.dynamic_scale == "mx":
        scales = np.ldexp(np.float32(1), np.frexp(largest)[1] - np.frexp(top)[1])
    else:
        scales = f32(convert(largest / top, format))
    quotients = (groups / scales[..., None]).clip(-top, top)
    return results | {"dst": quotients.reshape(results["dst"].shape), "group_scale": scales}
