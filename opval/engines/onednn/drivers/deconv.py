from opval.engines.onednn.drivers.conv import KEYS, describe

__all__ = ["KEYS", "describe"]
