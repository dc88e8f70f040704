from math import prod

from opval.engines.torch.call import Call
from opval.engines.torch.functions import leak
from opval.engines.torch.library import Tensor, functional
from opval.ops.prelu import Prelu


def forward(case: Prelu, call: Call) -> Tensor:
    slopes = case.shape[1]
    has_operator = prod(slopes) in (1, *slopes[1:2])  # with one slope, or one for each channel
    if case.is_backward or not has_operator:  # a second operator sums the slopes' gradient
        call.widen()
    src, wei = call["src"], call["wei"]
    return functional.prelu(src, wei.flatten()) if has_operator else leak(src, wei)
