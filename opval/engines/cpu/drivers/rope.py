from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import f32
from opval.numerics.formats import Array
from opval.ops.rope import Rope


def compute(case: Rope, inputs: Mapping[str, Array]) -> dict[str, Array]:
    pairs = case.pairs
    if case.base is None:
        cos, sin = (f32(inputs[role])[:, None] for role in ("cos", "sin"))
    else:
        frequencies = np.float32(case.base) ** (np.arange(pairs, dtype=np.float32) / -pairs)
        angles = f32(inputs["positions"])[:, None, :, None] * frequencies
        cos, sin = np.cos(angles), np.sin(angles)
    source, result = ("diff_dst", "diff_src") if case.is_backward else ("src", "dst")
    sin = -sin if case.is_backward else sin
    turned = inputs[source].astype(np.float32)
    if case.pairing == "half":
        x, y = turned[..., :pairs], turned[..., pairs : 2 * pairs]
    else:
        x, y = turned[..., 0 : 2 * pairs : 2], turned[..., 1 : 2 * pairs : 2]
    x[...], y[...] = x * cos - y * sin, y * cos + x * sin
    return {result: turned}
