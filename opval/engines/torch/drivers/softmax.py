from collections.abc import Callable

from opval.engines.torch.call import Call, saving
from opval.engines.torch.epilogue import scaled
from opval.engines.torch.library import Tensor, torch
from opval.ops.softmax import Softmax

KEYS = "alg axis relaxed"  # relaxed allows, and demands nothing


def forward(case: Softmax, call: Call) -> Tensor:
    operator: Callable[..., Tensor] = torch.softmax if case.alg == "softmax" else torch.log_softmax
    if case.is_backward:
        with saving(call["dst"]):
            return operator(call["src"], case.axis)
    out = None if case.inplace else call.out()
    return scaled(case, call, operator(call["src"], case.axis, out=out), "src")
