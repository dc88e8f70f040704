"""Reading the layout that oneDNN chose for a tensor."""

import ctypes
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.device import Device
from opval.numerics.buffer import byte_size
from opval.numerics.layout import Layout
from opval.ops.common.case import Tensor


def proven_layout(device: Device, descriptor: Handle, tensor: Tensor) -> Layout | None:
    """None unless strides and blocks are all that there is to the descriptor.

    No query shows the rest, such as int8 compensation or halved weights. So the proof is that
    oneDNN finds it equal to a descriptor that was made from the strides and blocks alone.
    """
    api = device.api

    def query(what: str, kind: Any) -> Any:
        value = kind()
        api.memory_desc_query(descriptor, CONSTANTS[f"query_{what}"], ctypes.byref(value))
        return value

    def dims(what: str, count: int) -> tuple[int, ...]:
        return tuple(query(what, ctypes.POINTER(Dims)).contents[:count])

    if query("format_kind", ctypes.c_int).value != CONSTANTS["blocked"]:
        return None
    count = query("inner_nblks_s32", ctypes.c_int32).value
    blocks = tuple(zip(dims("inner_idxs", count), dims("inner_blks", count), strict=True))
    layout = Layout(tensor.shape, dims("strides", len(tensor.shape)), blocks)
    if byte_size(tensor.format, layout) != api.memory_desc_get_size(descriptor):
        return None
    shape, format = tensor.shape, tensor.format.name
    with (
        device.tagged(shape, format, _name(layout))
        if blocks
        else device.plain(shape, format, layout.strides)
    ) as rebuilt:
        return layout if api.memory_desc_equal(rebuilt, descriptor) else None


def _name(layout: Layout) -> str:
    """Of two axes with one stride, the inner is the one that has a single block."""
    counts = [n // block for n, block in zip(layout.padded_shape, layout.block_shape, strict=True)]
    order = sorted(range(len(counts)), key=lambda axis: (-layout.strides[axis], -counts[axis]))
    blocked = {axis for axis, _ in layout.blocks}
    outer = [(ascii_uppercase if axis in blocked else ascii_lowercase)[axis] for axis in order]
    return "".join(outer + [f"{size}{ascii_lowercase[axis]}" for axis, size in layout.blocks])
