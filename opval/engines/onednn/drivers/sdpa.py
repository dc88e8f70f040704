"""The patterns of oneDNN's SDPA and GQA pages."""

from contextlib import ExitStack

import numpy as np

from opval.engines.common.protocol import Kernel
from opval.engines.onednn.api import LogicalTensor
from opval.engines.onednn.device import Device
from opval.engines.onednn.graph import Graph
from opval.engines.onednn.partitions import Partitions
from opval.errors import Unsupported
from opval.numerics.formats import BOOL, S32
from opval.numerics.layout import Shape
from opval.ops.sdpa import Attention

KEYS = "mask scale window softcap"


def prepare(case: Attention, device: Device, owner: ExitStack) -> Kernel:
    if case.is_backward:
        raise Unsupported("opval runs only the forward pass of oneDNN's attention")
    if len(set(case.dtype)) > 1:
        raise Unsupported("oneDNN's attention has one type")
    graph = Graph(device, case, owner)
    query, key, value = (_by_key_head(case, graph, role) for role in ("query", "key", "value"))
    shape = (*query.dims[: query.ndims - 1], case.shape[1][2])

    def times(scores: LogicalTensor, factor: float) -> LogicalTensor:
        return graph.apply("multiply", scores, graph.constant(np.array([factor])))

    scores = graph.apply("matmul", query, key, into=graph.step(shape), transpose_b=True)
    scores = times(scores, case.factor / (case.softcap or 1))
    if case.softcap:
        scores = times(graph.apply("tanh", scores), case.softcap)
    if case.mask == "additive":
        scores = graph.apply("add", scores, _by_key_head(case, graph, "mask"))
    elif case.mask != "none":
        is_visible, hidden = _visible(case, graph, scores, shape), np.array([-np.inf])
        scores = graph.apply("select", is_visible, scores, graph.constant(hidden))
    weights = graph.apply("softmax", scores, into=graph.step(shape, case.dtype[2]), axis=-1)
    graph.apply("matmul", weights, value, into=_by_key_head(case, graph, "dst"))
    return Partitions(device, graph, owner).kernel()


def _by_key_head(case: Attention, graph: Graph, role: str) -> LogicalTensor:
    """If query heads share a key head, they get an axis of their own after it."""
    (_, heads, _, _), (_, key_heads, _, _), _ = case.shape
    if heads == key_heads:
        return graph.tensor(role)
    (batch, own, *rest), strides = case.tensors[role].shape, case.tensors[role].layout.strides
    sharing = max(1, own // key_heads)
    shape = batch, own // sharing, sharing, *rest
    return graph.tensor(role, shape, (strides[0], strides[1] * sharing, *strides[1:]))


def _visible(case: Attention, graph: Graph, scores: LogicalTensor, shape: Shape) -> LogicalTensor:
    queries, keys = shape[-2:]
    if case.window or case.softcap:  # which oneDNN fuses only with a mask that is given
        own = np.arange(queries)[:, None] + (keys - queries) * (case.mask == "causal_end")
        behind = (own - np.arange(keys)).reshape(*[1] * (len(shape) - 2), queries, keys)
        return graph.constant((behind >= 0) & (behind < (case.window or np.inf)), BOOL)
    row, column = (
        graph.apply("gen_index", scores, into=graph.step(shape, S32), axis=axis)
        for axis in (-2, -1)
    )
    for kind, count in (("add", keys), ("subtract", queries)) * (case.mask == "causal_end"):
        amount = graph.constant(np.array([count]), S32)
        row = graph.apply(kind, row, amount, into=graph.step(shape, S32))
    return graph.apply("greater_equal", row, column, into=graph.step(shape, BOOL))
