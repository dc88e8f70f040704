"""`torch`: PyTorch, on any device that it has a back end for."""

from opval.engines.common.protocol import Engine, EngineOptions
lazy from opval.engines.torch.engine import TorchEngine


def open_engine(options: EngineOptions) -> Engine:
    return TorchEngine(options)
