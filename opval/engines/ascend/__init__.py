"""`ascend`: Huawei's CANN runtime and aclnn operators, through ctypes."""

from opval.engines.ascend.loader import load_libraries
from opval.engines.common.protocol import Engine, EngineOptions
lazy from opval.engines.ascend.engine import AscendEngine


def open_engine(options: EngineOptions) -> Engine:
    api = load_libraries(options.library)
    return AscendEngine(api, options)
