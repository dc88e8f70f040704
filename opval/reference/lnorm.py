from opval.reference.common.norm_fills import draw
from opval.reference.common.norms import expect

__all__ = ["draw", "expect"]
