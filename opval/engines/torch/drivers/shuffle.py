from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional, torch
from opval.ops.shuffle import Shuffle

KEYS = "axis group"


def forward(case: Shuffle, call: Call) -> Tensor:
    if not any(format.is_float for format in case.dtype):
        call.widen(torch.int64)
    call.keep_type()
    src, axis = call["src"], case.axis
    rows = case.shape[axis] // case.group
    if axis == 1 and src.ndim > 2 and not case.is_empty:
        return functional.channel_shuffle(src, rows)
    matrices: Tensor = torch.unflatten(src, axis, (rows, case.group))
    return matrices.transpose(axis, axis + 1).flatten(axis, axis + 1)
