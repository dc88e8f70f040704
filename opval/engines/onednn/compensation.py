"""A reorder whose dst is followed in memory by the sums that int8 kernels need."""

import ctypes
from collections.abc import Mapping

from opval.engines.onednn.api import CONSTANTS, Extra, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.numerics.buffer import Buffer, byte_size
from opval.ops.reorder import COMPENSATIONS, Reorder

# Only the library's own kernels ask for such a dst, so its flags are in no header.
_FLAGS = {"s8s8_comp": 1, "zp_comp": 8}
_RELEASES = (3, 11), (3, 14)  # from the first that `Extra` was checked against, to before this
_WHOLE = "dst with compensation"


def describe_compensated(case: Reorder, build: Builder) -> Handle:
    if not _RELEASES[0] <= build.version < _RELEASES[1]:
        raise Unsupported("opval cannot ask this release of oneDNN for compensation")
    api, plain, length = build.api, build.exact(case.tensors["dst"]), ctypes.c_size_t()
    roles = [role for role in COMPENSATIONS if role in case.tensors]
    api.memory_desc_get_blob(None, ctypes.byref(length), plain)
    blob = ctypes.create_string_buffer(length.value)
    api.memory_desc_get_blob(blob, ctypes.byref(length), plain)
    extra = Extra.from_buffer(blob, len(blob) - ctypes.sizeof(Extra))
    extra.flags = sum(_FLAGS[role] for role in roles)
    extra.compensation_mask, extra.asymm_compensation_mask = case.s8s8_comp, case.zp_comp
    descriptor = build.new("memory_desc", "memory_desc_create_with_blob", blob)
    starts, end = {}, 0
    for role in ("dst", *roles):
        tensor = case.tensors[role]
        starts[role] = end + -end % tensor.format.byte_size(1)
        end = starts[role] + byte_size(tensor.format, tensor.layout)
    size = api.memory_desc_get_size(descriptor)
    assert size == end or case.is_empty, f"oneDNN gives {_WHOLE} {size} bytes, not {end}"

    def split(buffers: Mapping[str, Buffer]) -> None:
        for role, start in starts.items():
            own = buffers[role].bytes
            own[...] = buffers[_WHOLE].bytes[start : start + own.size]

    build.after.append(split)
    return build.stage(CONSTANTS["ARG_DST"], descriptor, {_WHOLE: end})
