from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional
from opval.ops.embedding import Embedding

KEYS = "axis index_dtype"


def forward(case: Embedding, call: Call) -> Tensor:
    call.keep_type()
    src, indices = call["src"], call.given["indices"]
    if (src.ndim, case.axis) == (2, 0):
        return functional.embedding(indices, src)
    return src.index_select(case.axis, indices.flatten()).reshape(case.dst_shape)
