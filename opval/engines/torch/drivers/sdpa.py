from opval.engines.torch.attention import attend
from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.ops.sdpa import Attention

KEYS = "mask scale"


def forward(case: Attention, call: Call) -> Tensor:
    query, key = call["query"], call["key"]
    mask = call["mask"] if case.mask == "additive" else None
    if case.lookahead:
        everything = query.new_ones(query.shape[2], key.shape[2], dtype=torch.bool)
        mask = everything.tril(case.lookahead)
    return attend(
        call,
        query,
        key,
        call["value"],
        mask,
        is_causal=case.lookahead == 0,
        scale=case.scale,
        enable_gqa=query.shape[1] != key.shape[1],
    )
