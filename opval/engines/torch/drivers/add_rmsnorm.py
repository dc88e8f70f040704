from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional
from opval.ops.add_rmsnorm import AddRmsNorm

KEYS = "eps residual_dtype param_dtype"


def forward(case: AddRmsNorm, call: Call) -> Tensor:
    if call.given["scale"].dtype != call.dtype:
        call.widen()
    call.extras["sum"] = total = call["src"] + call["residual"]
    return functional.rms_norm(total, case.shape[-1:], call["scale"], case.eps)
