from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import f32
from opval.numerics.formats import Array
from opval.ops.sdpa import Attention


def _for_each_head(case: Attention, inputs: Mapping[str, Array], role: str) -> Array:
    (batch, heads, _, _), (_, key_heads, keys, _), _ = case.shape
    values = f32(inputs[role])
    if "pages" in inputs:
        pages = values[inputs["pages"]].swapaxes(1, 2)
        values = pages.reshape(batch, key_heads, -1, values.shape[3])[:, :, :keys]
    return np.repeat(values, heads // key_heads, axis=1)


def _visible(case: Attention, length: int) -> Array:
    queries, keys = case.shape[0][2], case.shape[1][2]
    if not case.mask.startswith("causal"):
        return np.tile(np.arange(keys) < length, (queries, 1))
    diagonal = length - queries if case.mask == "causal_end" else 0
    visible = np.tri(queries, keys, diagonal, bool)
    return np.triu(visible, diagonal - case.window + 1) if case.window else visible


def compute(case: Attention, inputs: Mapping[str, Array]) -> dict[str, Array]:
    query = f32(inputs["query"])
    key, value = (_for_each_head(case, inputs, role) for role in ("key", "value"))
    scores = query @ key.mT * case.factor
    slope: Array | float = case.factor
    if case.softcap:
        bent = np.tanh(scores / case.softcap)
        scores, slope = bent * case.softcap, (1 - bent * bent) * case.factor
    if "mask" in inputs:
        scores += f32(inputs["mask"])
    lengths = inputs.get("lengths", [key.shape[2]])
    visible = np.stack([_visible(case, int(length)) for length in lengths])
    scores = np.where(visible[:, None], scores, -np.inf)
    weights = np.exp(scores - scores.max(3, keepdims=True))
    total = weights.sum(3, keepdims=True)
    if not case.is_backward:
        return {"dst": weights @ value / total}

    def over_shared_heads(gradient: Array) -> Array:
        return gradient.reshape(*case.shape[1][:2], -1, *gradient.shape[2:]).sum(2)

    incoming, weights = f32(inputs["diff_dst"]), weights / total
    of_weights = incoming @ value.mT
    of_scores = weights * (of_weights - (weights * of_weights).sum(3, keepdims=True)) * slope
    return {
        "diff_query": of_scores @ key,
        "diff_key": over_shared_heads(of_scores.mT @ query),
        "diff_value": over_shared_heads(weights.mT @ incoming),
    }
