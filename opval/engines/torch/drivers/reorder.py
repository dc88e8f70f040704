from opval.engines.torch.call import Call
from opval.engines.torch.epilogue import centred, scaled
from opval.engines.torch.library import Tensor
from opval.ops.reorder import Reorder

KEYS = "runtime"  # every size comes at run time


def forward(case: Reorder, call: Call) -> Tensor:
    call.keep_type()
    if not call.is_fused:
        return call.given["src"]  # storing it is the copy
    return scaled(case, call, centred(case, call, "src"), "src")
