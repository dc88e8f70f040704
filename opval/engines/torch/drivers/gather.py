from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor
from opval.ops.gather import Gather

KEYS = "axis index_dtype"


def forward(case: Gather, call: Call) -> Tensor:
    call.keep_type()
    return call["src"].gather(case.axis, call.given["indices"])
