from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.ops.rope import Rope

KEYS = "pairing rotary base table_dtype"


def forward(case: Rope, call: Call) -> Tensor:
    call.widen()  # PyTorch has no one operator for it
    src, pairs = call["src"], case.pairs
    if case.base is None:
        cos, sin = call["cos"][:, None], call["sin"][:, None]
    else:
        frequencies = 1 / case.base ** (torch.arange(pairs, device=call.device) / pairs)
        angles = call["positions"][:, None, :, None] * frequencies
        cos, sin = angles.cos(), angles.sin()
    axis, shape = (-2, (2, pairs)) if case.pairing == "half" else (-1, (pairs, 2))
    x, y = torch.unflatten(src[..., : 2 * pairs], -1, shape).unbind(axis)
    turned = torch.stack([x * cos - y * sin, y * cos + x * sin], axis).flatten(-2)
    return torch.cat([turned, src[..., 2 * pairs :]], -1)
