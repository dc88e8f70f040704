from opval.engines.torch.attention import attend
from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.ops.sdpa import Attention

KEYS = "mask scale window softcap cache page"


def forward(case: Attention, call: Call) -> Tensor:
    if case.softcap:  # PyTorch's operator has none
        call.widen()
    query, key, value = call["query"], _cached(case, call, "key"), _cached(case, call, "value")
    is_causal = case.mask == "causal" or (case.mask, case.shape[0][2]) == (
        "causal_end",
        key.size(2),
    )
    is_causal &= not (case.window or case.softcap) and case.cache == "none"
    mask = call["mask"] if case.mask == "additive" else None if is_causal else _visible(case, call)
    if case.softcap:
        return _soft_capped(case, case.softcap, query, key, value, mask)
    return attend(
        call,
        query,
        key,
        value,
        mask,
        is_causal=is_causal,
        scale=case.scale,
        enable_gqa=query.shape[1] != key.shape[1],
    )


def _cached(case: Attention, call: Call, role: str) -> Tensor:
    if case.cache != "paged":
        return call[role]
    pages = call[role][call.given["pages"]]
    return pages.transpose(1, 2).flatten(2, 3)[:, :, : case.shape[1][2]]


def _visible(case: Attention, call: Call) -> Tensor | None:
    queries, keys = case.shape[0][2], case.shape[1][2]
    place = torch.arange(keys, device=call.device)
    length = call.given["lengths"].view(-1, 1, 1, 1) if "lengths" in call else keys
    if case.mask == "none":
        return place < length if "lengths" in call else None
    own = torch.arange(queries, device=call.device)[:, None]
    own = own + (length - queries) if case.mask == "causal_end" else own
    return (place <= own) & (place > own - (case.window or queries + keys))


def _soft_capped(
    case: Attention, cap: float, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None
) -> Tensor:
    key, value = (each.repeat_interleave(query.size(1) // key.size(1), 1) for each in (key, value))
    scores = (query @ key.mT * case.factor / cap).tanh() * cap
    if mask is not None:
        scores = scores.where(mask, -torch.inf) if mask.dtype == torch.bool else scores + mask
    return scores.softmax(-1) @ value
