"""A reorder. It rounds to nearest even (to e8m0, toward zero), and saturates only integers."""

from opval.engines.onednn.api import Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.numerics.formats import E8M0
from opval.ops.cast import Cast

KEYS = "rounding saturate tile"  # the library chooses its own tiles


def describe(case: Cast, build: Builder) -> Handle:
    target = case.dtype[1]
    descriptor = build.reorder_descriptor()
    if case.can_round and case.mode != ("trunc" if target is E8M0 else "rint"):
        raise Unsupported(f"oneDNN has no rounding mode {case.mode}")
    if target.has_nan and case.saturate:
        raise Unsupported("oneDNN has no saturating conversion")
    if not target.is_float and case.can_overflow and not case.saturate:
        raise Unsupported("oneDNN has no conversion without saturation")
    return descriptor
