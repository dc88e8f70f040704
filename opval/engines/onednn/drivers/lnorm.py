from opval.engines.onednn.norms import describe

KEYS = "eps flags param_dtype stat_layout"

__all__ = ["KEYS", "describe"]
