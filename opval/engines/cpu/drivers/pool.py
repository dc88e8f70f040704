from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import f32, finish
from opval.engines.cpu.taps import taps
from opval.numerics.formats import Array
from opval.ops.pool import Pool


def _global(case: Pool, inputs: Mapping[str, Array]) -> dict[str, Array]:
    """One window for each plane, whose taps are too many to walk."""
    flat = (*case.shape[:2], case.window.taps)
    if not case.is_backward:
        planes = f32(inputs["src"]).reshape(flat)
        dst = planes.max(2) if case.alg == "max" else planes.sum(2) / case.window.taps
        return finish(case, inputs, dst.reshape(*case.shape[:2], *case.window.places))
    gradient = f32(inputs["diff_dst"]).reshape(*case.shape[:2], 1)
    if case.alg == "max":
        planes = f32(inputs["src"]).reshape(flat)
        is_largest = planes == planes.max(2, keepdims=True)
        result = np.where(is_largest & (is_largest.cumsum(2) == 1), gradient, 0)
    else:
        result = np.repeat(gradient / case.window.taps, case.window.taps, 2)
    return {"diff_src": result.reshape(case.shape)}


def compute(case: Pool, inputs: Mapping[str, Array]) -> dict[str, Array]:
    if case.window.kernel == case.window.image == case.window.padded:
        return _global(case, inputs)
    shape = (*case.shape[:2], *case.window.places)
    walk = [(pixels, places) for _, pixels, places in taps(case.window)]
    count = np.zeros((1, 1, *case.window.places), np.float32)
    for _, places in walk:
        count[places] += 1
    divisor = np.maximum(count, 1) if case.alg == "avg_np" else case.window.taps
    if "src" in inputs:
        src = f32(inputs["src"])
        combine = np.maximum if case.alg == "max" else np.add
        dst = np.full(shape, -np.inf if case.alg == "max" else 0, np.float32)
        for pixels, places in walk:
            combine(dst[places], src[pixels], out=dst[places])
        if not case.is_backward:
            return finish(case, inputs, dst if case.alg == "max" else dst / divisor)
    gradient, result = f32(inputs["diff_dst"]), np.zeros(case.shape, np.float32)
    is_open = np.ones(shape, bool)
    for pixels, places in walk:
        if case.alg == "max":
            wins = is_open[places] & (src[pixels] == dst[places])
            is_open[places] &= ~wins
            result[pixels] += np.where(wins, gradient[places], 0)
        else:
            result[pixels] += (gradient / divisor)[places]
    return {"diff_src": result}
