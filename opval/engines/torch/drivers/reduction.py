from collections.abc import Callable

from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.ops.reduction import Reduction

KEYS = "alg eps p"

_REDUCTIONS: dict[str, Callable[..., Tensor]] = {
    "max": torch.amax,
    "min": torch.amin,
    "sum": torch.sum,
    "mean": torch.mean,
}


def forward(case: Reduction, call: Call) -> Tensor:
    axes, alg = case.axes, case.alg
    if alg in ("max", "min") and not case.dtype[0].is_float:
        call.widen(call.given["src"].dtype)
    if alg == "sum" and not any(format.is_float for format in case.dtype):
        call.widen(torch.int64)  # in which PyTorch adds up integers
    if alg in _REDUCTIONS:
        return _REDUCTIONS[alg](call["src"], axes, keepdim=True, out=call.out())
    if alg == "mul":  # which takes one axis
        lined_up = call["src"].movedim(axes, tuple(range(len(axes)))).flatten(0, len(axes) - 1)
        return lined_up.prod(0).reshape(case.shape[1])
    if "power_p" not in alg and not case.eps:
        norm: Tensor = torch.linalg.vector_norm(call["src"], case.p, axes, keepdim=True)
        return norm
    call.widen()
    total = call["src"].abs().pow(case.p).sum(axes, keepdim=True)
    total = total.clamp(min=case.eps) if alg.endswith("max") else total + case.eps
    return total if "power_p" in alg else total.pow(1 / case.p)
