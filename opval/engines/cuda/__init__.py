"""`cuda`: an NVIDIA card through its driver, cuBLASLt, cuDNN and NVRTC, by ctypes."""

from opval.engines.common.protocol import Engine, EngineOptions
from opval.engines.cuda.device import Device
from opval.engines.cuda.loader import Loader
lazy from opval.engines.cuda.engine import CudaEngine


def open_engine(options: EngineOptions) -> Engine:
    # NumPy comes after the card: without one, `gpu` goes on to oneDNN, which must load before it.
    device = Device(Loader(options.library), options.device)
    return CudaEngine(device)
