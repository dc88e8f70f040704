from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_pair, window_dims
from opval.errors import Unsupported
from opval.ops.common.windows import reach
from opval.ops.pool import Pool

KEYS = "relaxed pad_end:-stride alg dilation kernel pad pad_end stride"

_ALGORITHMS = {"max": "max", "avg_np": "avg_exclude_padding", "avg_p": "avg_include_padding"}


def describe(case: Pool, build: Builder) -> Handle:
    window = case.window
    axes = zip(
        window.padding, reach(case.kernel, case.dilation), case.dilation, window.image, strict=True
    )
    # oneDNN calls these invalid rather than unimplemented (pooling_desc_init in its source).
    if case.alg == "avg_np" and any(
        max(pad) >= span or gap > size for pad, span, gap, size in axes
    ):
        raise Unsupported("oneDNN defines no average of a window that may hold only padding")
    geometry = [Dims(*case.stride), Dims(*case.kernel), *window_dims(window)]
    return describe_pair(
        case, build, "pooling", [CONSTANTS[f"pooling_{_ALGORITHMS[case.alg]}"]], geometry
    )
