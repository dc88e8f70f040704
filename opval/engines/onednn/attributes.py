"""Describing a case's post-ops, scales, zero points and math mode to oneDNN."""

import ctypes

from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.numerics.formats import E8M0, F8_E4M3, F8_E5M2, F32, S32, S64
from opval.ops.common.attributes import FusedCase, Operation, Quantity, Sum, mask_bits
from opval.ops.common.dropout import Dropout, DropoutCase
from opval.ops.common.products import ProductCase
from opval.ops.conv import Conv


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
    if "relaxed" in case.given:
        api.primitive_attr_set_accumulation_mode(attributes, CONSTANTS["accumulation_mode_relaxed"])
    if isinstance(case, ProductCase) and case.stochastic is not None:
        rounding = CONSTANTS["rounding_mode_stochastic"]
        api.primitive_attr_set_rounding(attributes, CONSTANTS["ARG_DST"], rounding)
        signed_seed = ctypes.c_int32(case.stochastic).value
        build.scalar("rounding_seed", signed_seed, S32, on_host=False)
    if isinstance(case, DropoutCase) and case.dropout:
        _add_dropout(build, case, attributes, case.dropout)
    if not isinstance(case, FusedCase):
        return attributes
    if case.deterministic:
        api.primitive_attr_set_deterministic(attributes, 1)
    for role, quantity in case.quantities.items():
        _add_quantity(build, attributes, role, build.number_of(quantity.role), case, quantity)
    if case.post_ops or "dw" in case.given:
        chain = build.new("post_ops", "post_ops_create")
        _append(build, chain, case)
        if isinstance(case, Conv) and case.dw:
            _append_depthwise(build, attributes, chain, case)
        api.primitive_attr_set_post_ops(attributes, chain)
    return attributes


def _add_dropout(build: Builder, case: DropoutCase, attributes: Handle, dropout: Dropout) -> None:
    on_host, mask = case.dropout_on_host, build.tensor("dropout_mask")
    mask = mask or build.new("memory_desc", "memory_desc_create_with_tag", 0, None, 0, 0)
    details = build.type_of(S64), bool(dropout.offset), on_host
    build.api.primitive_attr_set_dropout_v2(attributes, mask, *details)
    build.scalar("dropout_probability", dropout.probability, F32, on_host)
    build.scalar("dropout_seed", dropout.seed, S64, on_host)
    if dropout.offset:
        build.scalar("dropout_offset", dropout.offset, S64, on_host)


def _add_quantity(
    build: Builder, attributes: Handle, role: str, target: int, stage: FusedCase, quantity: Quantity
) -> None:
    """`role` is the tensor that holds it, and `target` the argument that it belongs to."""
    kind = "scales" if role.endswith("scale") else "zero_points"
    rank, format = len(stage.tensors[quantity.role].shape), build.case.tensors[role].format
    mask = mask_bits(quantity.mask, rank, stage.channel_axes(quantity.role, rank))
    number = CONSTANTS[f"ARG_ATTR_{kind.upper()}"] | target
    detail = len(quantity.groups), Dims(*quantity.groups), build.type_of(format)
    if build.version >= (3, 13) and (format is F8_E5M2 or (format in (E8M0, F8_E4M3) and not mask)):
        # It calls these invalid, not unimplemented (primitive_attr.cpp).
        raise Unsupported(f"from 3.13, oneDNN takes no such scale in {format}")
    if quantity.mask == "host":
        getattr(build.api, f"primitive_attr_set_{kind}_v2")(attributes, target, mask, *detail, 1)
        build.arguments[role] = number, build.host_scalar(format)
        return
    if quantity.format or quantity.groups:
        getattr(build.api, f"primitive_attr_set_{kind}")(attributes, target, mask, *detail)
    else:
        getattr(build.api, f"primitive_attr_set_{kind}_mask")(attributes, target, mask)
    build.tensor(role, flat=True, argument=number)


def _append(
    build: Builder, chain: Handle, stage: FusedCase, prefix: str = "", first: int = 0
) -> None:
    """The post-ops of a stage, whose tensors the case has with `prefix`, at places from `first`."""
    api = build.api
    for position, step in enumerate(stage.post_ops):
        base = CONSTANTS["ARG_ATTR_MULTIPLE_POST_OP_BASE"] * (first + position + 1)
        role = f"{prefix}post{position}"
        if isinstance(step, Sum):
            format = build.type_of(step.format) if step.format else 0
            api.post_ops_append_sum(chain, step.scale, step.zero_point, format)
        elif not isinstance(step, Operation):
            algorithm = CONSTANTS[f"eltwise_{step.name}"]
            api.post_ops_append_eltwise(chain, algorithm, step.alpha, step.beta)
        elif step.name == "prelu":
            if (rank := len(stage.tensors["dst"].shape)) > 5:
                raise Unsupported("oneDNN defines no prelu post-op on more than 5 axes")
            build.tensor(role, argument=base | CONSTANTS["ARG_WEIGHTS"])
            api.post_ops_append_prelu(
                chain, mask_bits(step.mask, rank, stage.channel_axes("dst", rank))
            )
        else:
            algorithm = CONSTANTS[f"binary_{step.name}"]
            operand = build.tensor(role, argument=base | CONSTANTS["ARG_SRC_1"])
            if condition := build.tensor(f"{role}_cond", argument=base | CONSTANTS["ARG_SRC_2"]):
                api.post_ops_append_binary_v2(chain, algorithm, operand, condition)
            else:
                api.post_ops_append_binary(chain, algorithm, operand)


def _append_depthwise(build: Builder, attributes: Handle, chain: Handle, case: Conv) -> None:
    assert case.dw
    stage, own = case.stages[1], CONSTANTS["ARG_ATTR_POST_OP_DW"]
    formats = (
        build.type_of(it) if it else 0 for it in (stage.dtype[1], stage.bias, stage.dtype[2])
    )
    build.api.post_ops_append_dw(chain, *formats, *case.dw[:3])
    _append(build, chain, stage, "dw_", first=len(case.post_ops) + 1)
    build.tensor("dw_wei", argument=own | CONSTANTS["ARG_WEIGHTS"])
    build.tensor("dw_bias", flat=True, argument=own | CONSTANTS["ARG_BIAS"])
    for scale in case.dw_scales:
        target = own | build.number_of(scale.role)
        _add_quantity(build, attributes, f"dw_{scale.role}_scale", target, stage, scale)
