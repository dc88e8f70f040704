from opval.engines.cuda.drivers.conv import KEYS, describe

__all__ = ["KEYS", "describe"]
