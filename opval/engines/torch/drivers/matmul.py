from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.engines.torch.products import factors, own_bias, scale_and_add_bias
from opval.ops.matmul import Matmul


def forward(case: Matmul, call: Call) -> Tensor:
    shapes = case.shape
    can_add = len(shapes[0]) <= 3 and shapes[0][:-2] == shapes[1][:-2]
    if case.bias and not can_add:
        call.widen()
    src, wei = factors(case, call)
    if can_add and (bias := own_bias(case, call)) is not None:
        return (torch.addmm if src.ndim == 2 else torch.baddbmm)(bias, src, wei, out=call.out())
    sums = torch.matmul(src, wei, out=None if case.bias else call.out())
    return scale_and_add_bias(case, call, sums, has_bias=False)
