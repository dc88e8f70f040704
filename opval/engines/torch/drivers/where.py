from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.ops.where import Where

KEYS = "cond sources"


def forward(case: Where, call: Call) -> Tensor:
    call.keep_type()
    cond, dst = call.given["cond"].bool(), call.given["dst"]
    return torch.where(cond, call["src0"], call["src1"], out=dst)
