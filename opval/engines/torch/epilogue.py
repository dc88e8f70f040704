"""Zero points, scales and post-ops, each an operator of its own in f32."""

from opval.engines.torch.call import Call
from opval.engines.torch.functions import OPERATORS, apply, leak
from opval.engines.torch.library import Tensor
from opval.ops.common.attributes import FusedCase, Operation, Sum


def quantity(case: FusedCase, call: Call, role: str) -> Tensor:
    """A scale or a zero point, repeated over its groups."""
    values = call.given[role].float()
    if case.quantities[role].mask == "host":  # any device takes a CPU tensor that has no axes
        return values.cpu().reshape(())
    for axis, size in zip((-2, -1), case.quantities[role].groups, strict=False):
        values = values.repeat_interleave(size, axis) if values.shape[axis] > 1 else values
    return values


def centred(case: FusedCase, call: Call, role: str) -> Tensor:
    """An input less its zero point."""
    if f"{role}_zero" not in call:
        return call[role]
    return call[role] - quantity(case, call, f"{role}_zero").to(call.dtype)


def _scale(case: FusedCase, call: Call, role: str) -> Tensor:
    scale = quantity(case, call, f"{role}_scale")
    return scale if case.takes_groups or not scale.ndim else scale.reshape(case.scale_shape(role))


def scaled(case: FusedCase, call: Call, values: Tensor, role: str) -> Tensor:
    return values.float() * _scale(case, call, role) if f"{role}_scale" in call else values


def finish(case: FusedCase, call: Call, values: Tensor) -> Tensor:
    for position, step in enumerate(case.post_ops):
        values = values.float()
        if isinstance(step, Sum):
            values = values + step.scale * (call.given["dst"].float() - step.zero_point)
        elif isinstance(step, Operation):
            operate = leak if step.name == "prelu" else OPERATORS[step.name]
            values = operate(values, call.given[f"post{position}"].float())
        else:
            values = apply(step, values)
    if "dst_scale" in call:
        values = values.float() / _scale(case, call, "dst")
    if "dst_zero" in call:
        values = values.float() + quantity(case, call, "dst_zero")
    return values
