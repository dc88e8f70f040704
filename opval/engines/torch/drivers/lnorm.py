from opval.engines.torch.norms import forward

KEYS = "eps flags param_dtype stat_layout"

__all__ = ["KEYS", "forward"]
