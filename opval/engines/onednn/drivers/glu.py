from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.ops.glu import Glu

KEYS = "alg"


def describe(case: Glu, build: Builder) -> Handle:
    """The activation, with the product as its post-op."""
    if case.is_backward:
        raise Unsupported("oneDNN has no backward pass with a post-op")
    gate = build.tensor("gate", may_choose=False, argument=CONSTANTS["ARG_SRC_0"])
    operand = CONSTANTS["ARG_ATTR_MULTIPLE_POST_OP_BASE"] | CONSTANTS["ARG_SRC_1"]
    chain, up = build.new("post_ops", "post_ops_create"), build.tensor("up", argument=operand)
    build.api.post_ops_append_binary(chain, CONSTANTS["binary_mul"], up)
    build.api.primitive_attr_set_post_ops(build.attributes, chain)
    algorithm, constants = CONSTANTS[f"eltwise_{case.alg.name}"], (case.alg.alpha, case.alg.beta)
    tensors = gate, build.tensor("dst")
    return build.primitive_descriptor(
        "eltwise_forward", build.propagation, algorithm, *tensors, *constants
    )
