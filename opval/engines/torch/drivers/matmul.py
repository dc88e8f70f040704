from itertools import product

from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.engines.torch.products import (
    factors,
    multiply_int8,
    own_bias,
    scale_and_add_bias,
    suits_int_mm,
)
from opval.ops.matmul import Matmul

KEYS = "bias bias_mask fpmath runtime"  # every size comes at run time


def forward(case: Matmul, call: Call) -> Tensor:
    if suits_int_mm(case):
        return scale_and_add_bias(case, call, _int8_sums(case, call), has_bias=False)
    shapes = case.shape
    can_add = len(shapes[0]) <= 3 and shapes[0][:-2] == shapes[1][:-2]
    if case.bias and not can_add:
        call.widen()
    src, wei = factors(case, call)
    if can_add and (bias := own_bias(case, call)) is not None:
        return (torch.addmm if src.ndim == 2 else torch.baddbmm)(bias, src, wei, out=call.out())
    sums = torch.matmul(src, wei, out=None if case.bias else call.out())
    return scale_and_add_bias(case, call, sums, has_bias=False)


def _int8_sums(case: Matmul, call: Call) -> Tensor:
    """PyTorch's kernel takes one pair of matrices at a time."""
    shape = case.tensors["dst"].shape
    src, wei = (call.given[role].expand(*shape[:-2], -1, -1) for role in ("src", "wei"))
    sums = src.new_empty(shape, dtype=torch.int32)
    for index in product(*map(range, shape[:-2])):
        sums[index] = multiply_int8(call, src[index], wei[index])
    return sums
