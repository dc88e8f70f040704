from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.compensation import describe_compensated
from opval.errors import Unsupported
from opval.ops.reorder import Reorder

KEYS = "runtime s8s8_comp zp_comp"


def describe(case: Reorder, build: Builder) -> Handle:
    # oneDNN calls this invalid rather than unimplemented (reorder.cpp in its source).
    if any(case.tensors[zero.role].format.is_float for zero in case.zero_points):
        raise Unsupported("oneDNN defines no zero point of a float tensor")
    varies = any(s.role == "src" and s.mask not in ("common", "host") for s in case.scales)
    if case.scales and not varies and case.dtype[0].name in ("s4", "u4"):
        raise Unsupported("oneDNN scales a 4-bit source only along an axis")
    is_compensated = case.s8s8_comp or case.zp_comp
    return build.reorder_descriptor(describe_compensated(case, build) if is_compensated else None)
