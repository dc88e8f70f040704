from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.passes import describe_pair
from opval.errors import Unsupported
from opval.numerics.formats import F32
from opval.ops.eltwise import Eltwise

KEYS = "alg use_dst"


def describe(case: Eltwise, build: Builder) -> Handle:
    function, format = case.alg, case.dtype[0]
    # oneDNN calls these invalid rather than unimplemented (is_eltwise_ok in its source).
    for_integers = ["relu", "linear", *["clip"] * (build.version >= (3, 6))]
    is_defined = format.is_float or function.name in for_integers
    if not is_defined or (function.name == "round" and format is not F32):
        raise Unsupported(f"oneDNN defines no {function.name}")
    algorithm = CONSTANTS[f"eltwise_{function.name}" + "_use_dst_for_bwd" * case.use_dst]
    return describe_pair(case, build, "eltwise", [algorithm], [function.alpha, function.beta])
