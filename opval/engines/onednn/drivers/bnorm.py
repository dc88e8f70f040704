from opval.engines.onednn.norms import describe

KEYS = "eps flags"

__all__ = ["KEYS", "describe"]
