from opval.engines.torch.call import Call
from opval.engines.torch.functions import apply
from opval.engines.torch.library import Tensor
from opval.ops.glu import Glu

KEYS = "alg packed"


def forward(case: Glu, call: Call) -> Tensor:
    call.widen()  # as two operators, it would round in between
    gate, up = call["src"].tensor_split(2, -1) if case.packed else (call["gate"], call["up"])
    return apply(case.alg, gate) * up
