from opval.engines.torch.drivers.conv import KEYS, forward

__all__ = ["KEYS", "forward"]
