from opval.engines.onednn.norms import describe

KEYS = "eps flags groups"

__all__ = ["KEYS", "describe"]
