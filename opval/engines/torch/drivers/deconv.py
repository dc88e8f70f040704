from opval.engines.torch.drivers.conv import forward

__all__ = ["forward"]
