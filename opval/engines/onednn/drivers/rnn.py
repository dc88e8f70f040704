from ctypes import c_float
from typing import Any

from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.ops.rnn import OUTPUTS, Rnn

KEYS = (
    "accumulate activation alpha bias cell cell_dtype data_scale data_shift direction fpmath gap "
    "hidden layers peephole projection state_channels states wei_scales"
)
_PER_OC = {"wei": 0b11000, "wei_projection": 0b1000}


def _roles(case: Rnn) -> list[str]:
    """In the order in which the cell's function takes them."""
    if case.cell == "lstm":
        weights = ["wei", "wei_iter", "wei_peephole", "wei_projection", "bias"]
        return ["src", "src_iter", "src_iter_c", *weights, *OUTPUTS]
    attention = ["attention"] * case.cell.endswith("augru")
    return ["src", "src_iter", *attention, "wei", "wei_iter", "bias", "dst", "dst_iter"]


def describe(case: Rnn, build: Builder) -> Handle:
    if not case.bias:
        raise Unsupported("oneDNN documents that it needs a bias")
    if case.projection and case.dtype[2].bits == 16:
        raise Unsupported("oneDNN documents that it has no projection in 16 bits")
    overwrites = case.is_backward and not case.accumulate
    if overwrites and build.version < (3, 1):
        raise Unsupported("this release of oneDNN always adds to old gradients")
    is_vanilla, roles = case.cell == "vanilla", _roles(case)
    way = "bi" if len(case.reversals) == 2 else "uni"
    arguments: list[Any] = [build.propagation]
    arguments += [CONSTANTS[f"eltwise_{case.activation}"]] * is_vanilla
    arguments.append(CONSTANTS[f"{way}directional_{case.direction}"])
    if case.is_backward:
        hint = build.hint()
        arguments += [(build.forward_output if r in OUTPUTS else build.tensor)(r) for r in roles]
    arguments += [build.tensor("diff_" * case.is_backward + role) for role in roles]
    arguments.append(CONSTANTS["rnn_flags_diff_weights_overwrite"] * overwrites)
    arguments += [case.alpha, 0] * is_vanilla + ([hint] if case.is_backward else [])
    kind = f"{case.cell}{'_rnn' * is_vanilla}_{'backward' if case.is_backward else 'forward'}"
    if case.is_quantized:
        _quantize(case, build, build.attributes)
        build.packing_attributes = build.new("primitive_attr", "primitive_attr_create")
        _quantize(case, build, build.packing_attributes)
    return build.primitive_descriptor(kind, *arguments)


def _quantize(case: Rnn, build: Builder, attributes: Handle) -> None:
    build.api.primitive_attr_set_rnn_data_qparams(attributes, case.data_scale, case.shift)
    for role, kind in zip(_PER_OC, case.wei_scales, strict=True):
        if role in case.tensors:
            scales, name = case.weight_scales(role), role.replace("wei", "weights")
            mask, array = _PER_OC[role] * (kind == "per_oc"), (c_float * len(scales))(*scales)
            getattr(build.api, f"primitive_attr_set_rnn_{name}_qparams")(
                attributes, len(scales), mask, array
            )
