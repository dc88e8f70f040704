from opval.engines.torch.call import Call
from opval.engines.torch.epilogue import scaled
from opval.engines.torch.functions import OPERATORS
from opval.engines.torch.library import Tensor, torch
from opval.ops.binary import Binary

KEYS = "alg"


def forward(case: Binary, call: Call) -> Tensor:
    if not (case.alg == "div" or case.scales or any(f.is_float for f in case.dtype[:2])):
        call.widen(torch.int64)  # PyTorch's integers wrap, and the case's saturate
        if case.alg not in ("add", "sub", "mul"):
            call.keep_type()
    left, right = (scaled(case, call, call[role], role) for role in ("src0", "src1"))
    return OPERATORS[case.alg](left, right, out=call.out())
