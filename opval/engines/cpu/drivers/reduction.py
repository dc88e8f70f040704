from collections.abc import Callable, Mapping

import numpy as np

from opval.engines.cpu.epilogue import (
    f32,
    finish,
)
from opval.numerics.formats import Array
from opval.ops.reduction import Reduction

_PLAIN: dict[str, Callable[..., Array]] = {
    "max": np.max,
    "min": np.min,
    "sum": np.sum,
    "mul": np.prod,
    "mean": np.mean,
}


def compute(case: Reduction, inputs: Mapping[str, Array]) -> dict[str, Array]:
    src = inputs["src"]
    if case.alg in ("max", "min", "sum") and not case.dtype[0].is_float:
        src = src.astype(np.int64)
    else:
        src = f32(src)
    if case.alg in _PLAIN:
        result = _PLAIN[case.alg](src, case.axes, keepdims=True, out=inputs.get("out"))
        return finish(case, inputs, result)
    total = np.sum(np.abs(src) ** case.p, case.axes, keepdims=True)
    total = np.maximum(total, case.eps) if case.alg.endswith("max") else total + case.eps
    return finish(case, inputs, total if "power_p" in case.alg else total ** (1 / case.p))
