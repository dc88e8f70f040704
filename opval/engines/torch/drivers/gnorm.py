from opval.engines.torch.norms import forward

KEYS = "eps flags groups"

__all__ = ["KEYS", "forward"]
