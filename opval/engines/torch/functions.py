"""Element-wise functions and operators, by PyTorch's own operator wherever it has one."""

from collections.abc import Callable
from typing import Any

from opval.engines.torch.library import Tensor, torch
from opval.ops.common.functions import Function

_RENAMED = {"logistic": "sigmoid", "gelu_erf": "gelu"}
_SIXTH = torch.tensor(1 / 6, dtype=torch.float32).item()

OPERATORS: dict[str, Callable[..., Tensor]] = {
    name: getattr(torch, name)
    for name in ("add", "sub", "mul", "div", "eq", "ge", "gt", "le", "lt", "ne")
} | {"max": torch.maximum, "min": torch.minimum}


def operator_of(function: Function) -> tuple[str, dict[str, Any]] | None:
    """The name and arguments of the one ATen operator that computes it, if there is one."""
    name, alpha, beta = function.name, function.alpha, function.beta
    match name:
        case "relu" if alpha:
            return "leaky_relu", {"negative_slope": alpha}
        case "clip":
            return "clamp", {"min": alpha, "max": beta}
        case "clip_v2":
            return "hardtanh", {"min_val": alpha, "max_val": beta}
        case "elu":
            return "elu", {"alpha": alpha}
        case "gelu_tanh":
            return "gelu", {"approximate": "tanh"}
        case "soft_relu":
            return "softplus", {"beta": alpha}
        case "hardsigmoid" | "hardswish":
            return (name, {}) if (alpha, beta) == (_SIXTH, 0.5) else None
        case "pow":
            return ("pow", {"exponent": beta}) if alpha == 1 else None
        case "swish":
            return ("silu", {}) if alpha == 1 else None
        case "linear":
            return None
    return _RENAMED.get(name, name), {}


def apply(function: Function, x: Tensor, in_place: bool = False) -> Tensor:
    if operator := operator_of(function):
        name, arguments = operator
        result: Tensor = getattr(torch.ops.aten, name + "_" * in_place)(x, **arguments)
        return result
    alpha, beta = function.alpha, function.beta
    if function.name == "pow":
        return alpha * x.pow(beta)
    if function.name == "swish":
        return x * (alpha * x).sigmoid()
    line = alpha * x + beta
    if function.name == "linear":
        return line
    return line.clamp(0, 1) * (x if function.name == "hardswish" else 1)


def leak(x: Tensor, slopes: Tensor) -> Tensor:
    return x * torch.where(x > 0, 1, slopes)
