from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional
from opval.engines.torch.products import (
    factors,
    multiply_int8,
    own_bias,
    scale_and_add_bias,
    suits_int_mm,
)
from opval.ops.ip import InnerProduct

KEYS = "bias fpmath"


def forward(case: InnerProduct, call: Call) -> Tensor:
    if suits_int_mm(case):
        sums = multiply_int8(call, call.given["src"].flatten(1), call.given["wei"].flatten(1).T)
        return scale_and_add_bias(case, call, sums, has_bias=False)
    src, wei = factors(case, call)
    bias = own_bias(case, call)
    sums = functional.linear(src.flatten(1), wei.flatten(1), None if bias is None else bias[0])
    return scale_and_add_bias(case, call, sums, bias is not None)
