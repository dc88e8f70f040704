from opval.engines.torch.norms import forward

KEYS = "eps flags"

__all__ = ["KEYS", "forward"]
