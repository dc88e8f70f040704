from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.ops.sum import WeightedSum

KEYS = "weights"


def forward(case: WeightedSum, call: Call) -> Tensor:
    if case.weights == (1, 1):
        return torch.add(call["src0"], call["src1"], out=call.out())
    call.widen()
    total = call["src0"] * case.weights[0]
    for role, weight in zip(case.sources[1:], case.weights[1:], strict=True):
        total.add_(call[role], alpha=weight)
    return total
