"""Describing a case's post-ops, scales, zero points and math mode to oneDNN."""

from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.device import HostScalar
from opval.errors import Unsupported
from opval.ops.common.attributes import FusedCase, Operation, Sum, mask_bits
from opval.ops.common.products import ProductCase
from opval.ops.softmax import Softmax
lazy from opval.engines.onednn.builder import Builder


def describe_attributes(build: Builder) -> Handle:
    api, case = build.api, build.case
    attributes = build.new("primitive_attr", "primitive_attr_create")
    # So that the scratchpad is poisoned and guarded like any buffer.
    api.primitive_attr_set_scratchpad_mode(attributes, CONSTANTS["scratchpad_mode_user"])
    mode = case.texts.get("fpmath", "strict")
    if isinstance(case, ProductCase) and case.decompresses:
        mode = case.dtype[0].name if case.dtype[0].bits == 16 else mode
        api.primitive_attr_set_fpmath_mode_v2(attributes, CONSTANTS[f"fpmath_mode_{mode}"], 1)
    elif mode != "strict":
        api.primitive_attr_set_fpmath_mode(attributes, CONSTANTS[f"fpmath_mode_{mode}"])
    if isinstance(case, Softmax) and case.relaxed:
        api.primitive_attr_set_accumulation_mode(attributes, CONSTANTS["accumulation_mode_relaxed"])
    if isinstance(case, FusedCase):
        for role in case.quantities:
            _add_quantity(build, case, attributes, role)
        if case.post_ops:
            api.primitive_attr_set_post_ops(attributes, _post_ops(build, case))
    return attributes


def _add_quantity(build: Builder, case: FusedCase, attributes: Handle, role: str) -> None:
    quantity, kind = case.quantities[role], "scales" if role.endswith("scale") else "zero_points"
    rank = len(case.tensors[quantity.role].shape)
    mask = mask_bits(quantity.mask, rank, case.channel_axes(quantity.role, rank))
    target = build.number_of(quantity.role)
    number = CONSTANTS[f"ARG_ATTR_{kind.upper()}"] | target
    format = build.type_of(case.tensors[role].format)
    detail = len(quantity.groups), Dims(*quantity.groups), format
    if quantity.mask == "host":
        getattr(build.api, f"primitive_attr_set_{kind}_v2")(attributes, target, mask, *detail, 1)
        scalar = build.new("memory_desc", "memory_desc_create_host_scalar", format)
        build.arguments[role] = number, HostScalar(scalar.value)
        return
    if quantity.format or quantity.groups:
        getattr(build.api, f"primitive_attr_set_{kind}")(attributes, target, mask, *detail)
    else:
        getattr(build.api, f"primitive_attr_set_{kind}_mask")(attributes, target, mask)
    build.tensor(role, flat=True, argument=number)


def _post_ops(build: Builder, case: FusedCase) -> Handle:
    api, chain = build.api, build.new("post_ops", "post_ops_create")
    for position, step in enumerate(case.post_ops):
        base = CONSTANTS["ARG_ATTR_MULTIPLE_POST_OP_BASE"] * (position + 1)
        if isinstance(step, Sum):
            api.post_ops_append_sum(chain, step.scale, step.zero_point, 0)
        elif not isinstance(step, Operation):
            algorithm = CONSTANTS[f"eltwise_{step.name}"]
            api.post_ops_append_eltwise(chain, algorithm, step.alpha, step.beta)
        elif step.name == "prelu":
            if (rank := len(case.tensors["dst"].shape)) > 5:
                raise Unsupported("oneDNN defines no prelu post-op on more than 5 axes")
            build.tensor(f"post{position}", argument=base | CONSTANTS["ARG_WEIGHTS"])
            api.post_ops_append_prelu(
                chain, mask_bits(step.mask, rank, case.channel_axes("dst", rank))
            )
        else:
            operand = build.tensor(f"post{position}", argument=base | CONSTANTS["ARG_SRC_1"])
            api.post_ops_append_binary(chain, CONSTANTS[f"binary_{step.name}"], operand)
    return chain
