"""Batch, group and layer normalisation."""

from opval.engines.torch.call import Call
from opval.engines.torch.epilogue import scaled
from opval.engines.torch.library import Tensor, functional, torch
from opval.errors import Unsupported
from opval.ops.bnorm import BatchNorm
from opval.ops.gnorm import GroupNorm
from opval.ops.lnorm import LayerNorm

Norm = BatchNorm | GroupNorm | LayerNorm


def forward(case: Norm, call: Call) -> Tensor:
    if case.is_empty:
        raise Unsupported("PyTorch has no statistics of an empty tensor")
    is_rms, is_given = "M" in case.flags, "G" in case.flags
    is_composed = (is_given and not isinstance(case, BatchNorm)) or (is_rms and "shift" in call)
    # Only the CPU takes f32 parameters with 16-bit data in every norm.
    parameters = {call.given[role].dtype for role in ("scale", "shift") if role in call}
    takes_f32 = not is_rms and (call.device.type == "cpu" or isinstance(case, BatchNorm))
    if is_composed or "src1" in call or parameters - {call.dtype, *[torch.float32] * takes_f32}:
        call.widen()
    # With f32 parameters, PyTorch keeps its statistics in f32, as the case does.
    dtype = torch.float32 if takes_f32 else call.dtype
    src, channels = call["src"], case.shape[case.channel_axis]
    scale = call.read("scale", dtype) if "scale" in call else src.new_ones(channels, dtype=dtype)
    shift = call.read("shift", dtype) if "shift" in call else None
    if is_composed:
        dst = _compose(case, call, src, scale, shift)
    elif is_rms:
        dst = functional.rms_norm(src, (channels,), scale, case.eps)
    else:
        dst = _by_operator(case, call, src, scale, shift)
    if not (case.is_backward or is_given) and "variance" in call:
        call.extras = _statistics(case, src.float())
    dst = dst + call["src1"] if "src1" in call else dst
    return scaled(case, call, dst.relu() if case.has_relu else dst, "src")


def _compose(case: Norm, call: Call, src: Tensor, scale: Tensor, shift: Tensor | None) -> Tensor:
    def given(role: str) -> Tensor:
        values = call.given[role].reshape(case.statistics_view)
        if isinstance(case, GroupNorm):
            return values.repeat_interleave(case.shape[1] // case.groups, 1)
        return values

    if "G" in case.flags:
        centred = src - given("mean") if "mean" in call else src
        unit = centred * (given("variance") + case.eps).rsqrt()
    else:
        unit = functional.rms_norm(src, case.shape[-1:], eps=case.eps)
    dst = unit * scale.reshape(case.parameter_view)
    return dst if shift is None else dst + shift.reshape(case.parameter_view)


def _by_operator(
    case: Norm, call: Call, src: Tensor, scale: Tensor, shift: Tensor | None
) -> Tensor:
    if isinstance(case, BatchNorm):
        given = [call.given[role] if "G" in case.flags else None for role in ("mean", "variance")]
        dst = torch.batch_norm(
            src, scale, shift, given[0], given[1], "G" not in case.flags, 0, case.eps, True
        )
    elif isinstance(case, LayerNorm):
        dst = torch.layer_norm(src, case.shape[-1:], scale, shift, case.eps)
    else:
        dst = torch.group_norm(src, case.groups, scale, shift, case.eps)
    if case.is_backward and "G" not in case.flags:
        # The case's statistics take the place of those that the operator saved for autograd.
        statistics = call.given["mean"], (call.given["variance"] + case.eps).rsqrt()
        for number, values in enumerate(statistics, 1):
            saved = getattr(dst.grad_fn, f"_saved_result{number}")
            saved.data.copy_(values.reshape(saved.shape))
    return dst


def _statistics(case: Norm, src: Tensor) -> dict[str, Tensor]:
    """The operators keep no variance, only 1 / sqrt(variance + eps)."""
    shape = case.tensors["variance"].shape
    rows = (src.transpose(0, 1) if isinstance(case, BatchNorm) else src).reshape(*shape, -1)
    if "M" in case.flags:
        return {"variance": rows.square().mean(-1)}
    variance, mean = torch.var_mean(rows, -1, correction=0)
    return {"mean": mean, "variance": variance}
