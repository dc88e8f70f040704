from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional
from opval.errors import Unsupported
from opval.ops.lrn import Lrn

KEYS = "alg alpha beta k size"


def forward(case: Lrn, call: Call) -> Tensor:
    if case.alg != "across":
        raise Unsupported("PyTorch's lrn works only across channels")
    call.widen()  # PyTorch builds it from several operators
    size = case.size - 1 + case.size % 2  # in a case, an even size covers one channel less
    src = call["src"].unsqueeze(-1).flatten(2)
    result = functional.local_response_norm(
        src, size, case.alpha * size / case.size, case.beta, case.k
    )
    return result.reshape(case.shape)
