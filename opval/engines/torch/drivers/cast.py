from itertools import product

from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, dtype_of, torch
from opval.errors import Unsupported
from opval.numerics.formats import FORMATS
from opval.ops.cast import Cast

KEYS = "rounding saturate tile"

_TO_WHOLE = {"rint": torch.round, "floor": torch.floor, "ceil": torch.ceil, "trunc": torch.trunc}


def forward(case: Cast, call: Call) -> Tensor:
    src, dst = call.given["src"], call.given["dst"]
    call.widen(src.dtype)
    modes = ("rint",) if case.dtype[1].is_float else _TO_WHOLE
    if case.can_round and case.mode not in modes:
        raise Unsupported(f"PyTorch has no such conversion with rounding={case.mode}")
    values = _prepared(case, src)
    sizes = zip(case.shape, case.tile or case.shape, strict=True)
    for tile in product(*([slice(i, i + n) for i in range(0, end, n or 1)] for end, n in sizes)):
        dst[tile].copy_(values[tile])
    return dst


def _prepared(case: Cast, src: Tensor) -> Tensor:
    """What `copy_` turns into the result. It rounds floats to nearest, and wraps integers."""
    source, target = case.dtype
    if FORMATS["bool"] in case.dtype:
        return src
    if source.is_float and not target.is_float:
        return _whole(case, src)
    if target is FORMATS["f8_e4m3"] and torch.__version__ >= "2.13":  # older ones give NaN
        if case.can_overflow and not case.saturate:
            raise Unsupported("PyTorch always saturates to f8_e4m3, so it needs saturate=true")
        return src
    if not case.saturate:
        return src
    if source.is_float:
        wide = src.double() if target.bits == 64 else _exact_float(src)
        return wide.clamp(target.min, target.max)
    if source is FORMATS["u64"]:
        raise Unsupported("PyTorch cannot clamp u64")
    return src.long().clamp(int(max(source.min, target.min)), int(min(source.max, target.max)))


def _exact_float(src: Tensor) -> Tensor:
    return src if src.dtype == torch.float64 else src.float()


def _whole(case: Cast, src: Tensor) -> Tensor:
    target = case.dtype[1]
    if not case.saturate:
        raise Unsupported(
            "PyTorch leaves a float beyond an integer's range undefined, so it needs saturate=true"
        )
    whole = _exact_float(src) if case.mode == "trunc" else _TO_WHOLE[case.mode](_exact_float(src))
    is_above = whole >= float(target.max + 1)  # the largest integer itself may be no float
    inside = whole.nan_to_num().clamp(min=float(target.min)).masked_fill(is_above, 0)
    dtype = dtype_of(target)
    largest = torch.tensor(target.max, dtype=dtype, device=src.device)
    return torch.where(is_above, largest, inside.to(dtype))
