"""Reading the layout that oneDNN chose for a tensor."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase
from typing import Any

from opval.engines.onednn.api import CONSTANTS, Api, Dims, Handle, Owned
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
    for candidate in _descriptors(device, tensor, layout):
        with candidate as rebuilt:
            if api.memory_desc_equal(rebuilt, descriptor):
                return layout
    return None


def _descriptors(device: Device, tensor: Tensor, layout: Layout) -> Iterator[Owned]:
    """Blocks can be had only by name, and axes of size 1 leave open which name it is."""
    api, shape, format = device.api, tensor.shape, tensor.format.name
    if not layout.blocks:
        yield device.plain(shape, format, layout.strides)
        return
    blocks = "".join(f"{size}{ascii_lowercase[axis]}" for axis, size in layout.blocks)
    for tag in _tags_by_blocks(api).get((len(shape), blocks), ()):
        arguments = len(shape), Dims(*shape), CONSTANTS[format], tag
        yield api.created("memory_desc", "memory_desc_create_with_tag", *arguments)


@cache
def _tags_by_blocks(api: Api) -> dict[tuple[int, str], list[int]]:
    tags = defaultdict(list)
    for name, number in api.format_tags.items():
        blocks = name.lstrip(ascii_lowercase + ascii_lowercase.upper())
        tags[len(name) - len(blocks), blocks].append(number)
    return tags
