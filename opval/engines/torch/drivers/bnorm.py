from opval.engines.torch.norms import forward

__all__ = ["forward"]
