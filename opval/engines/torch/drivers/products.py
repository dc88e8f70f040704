from opval.engines.torch.call import Call
from opval.engines.torch.drivers.windows import padded
from opval.engines.torch.epilogue import centred, scaled
from opval.engines.torch.library import Tensor, functional, torch
from opval.errors import Unsupported
from opval.ops.conv import Conv
from opval.ops.ip import InnerProduct
from opval.ops.matmul import Matmul
from opval.ops.sdpa import Attention

Product = Matmul | InnerProduct | Conv


def _factors(case: Product, call: Call) -> tuple[Tensor, Tensor]:
    if case.is_integral and not (case.is_folded("src") or case.is_folded("wei")):
        if call.device.type != "cpu":
            raise Unsupported("PyTorch sums products of integers only on the CPU")
        call.widen(torch.int64)
    src, wei = (
        scaled(case, call, centred(case, call, role), role)
        if case.is_folded(role)
        else centred(case, call, role)
        for role in ("src", "wei")
    )
    return src, wei


def _own_bias(case: Product, call: Call) -> Tensor | None:
    """The bias, if the operator can add it: nothing scales the sums first."""
    return call["bias"] if "bias" in call and not (case.is_integral or case.scales) else None


def _finish(case: Product, call: Call, sums: Tensor, has_bias: bool) -> Tensor:
    for role in ("src", "wei"):
        sums = sums if case.is_folded(role) else scaled(case, call, sums, role)
    return sums.float() + call.given["bias"].float() if "bias" in call and not has_bias else sums


def matmul(case: Matmul, call: Call) -> Tensor:
    shapes = case.shape
    can_add = len(shapes[0]) <= 3 and shapes[0][:-2] == shapes[1][:-2]
    if case.bias and not can_add:
        call.widen()
    src, wei = _factors(case, call)
    if can_add and (bias := _own_bias(case, call)) is not None:
        return (torch.addmm if src.ndim == 2 else torch.baddbmm)(bias, src, wei, out=call.out())
    sums = torch.matmul(src, wei, out=None if case.bias else call.out())
    return _finish(case, call, sums, has_bias=False)


def ip(case: InnerProduct, call: Call) -> Tensor:
    src, wei = _factors(case, call)
    bias = _own_bias(case, call)
    sums = functional.linear(src.flatten(1), wei.flatten(1), None if bias is None else bias[0])
    return _finish(case, call, sums, bias is not None)


def conv(case: Conv, call: Call) -> Tensor:
    if 0 in (*case.shape[0][1:], *case.shape[1]):
        raise Unsupported("PyTorch's convolutions take only an empty batch, no other empty axis")
    src, wei = _factors(case, call)
    bias, window = _own_bias(case, call), case.window
    wei = wei.transpose(-src.ndim, 1 - src.ndim) if case.transposed else wei
    # The operator pads both ends alike. The rest is added to src, or cut from dst.
    shared = [max(0, min(ends)) for ends in window.padding]
    rest = [(a - n, b - n) for (a, b), n in zip(window.padding, shared, strict=True)]
    beyond = [max(0, -after) * case.transposed for _, after in rest]
    # In f32, cuDNN may choose FFT or Winograd, whose errors are not those of a sum of products.
    torch.backends.cudnn.enabled = src.dtype != torch.float32 or case.fpmath != "strict"
    sums = torch.convolution(
        src if case.transposed else padded(src, rest),
        wei.flatten(0, 1) if case.groups > 1 else wei,
        None if bias is None else bias.flatten(),
        window.stride,
        shared,
        window.dilation,
        case.transposed,
        beyond,
        case.groups,
    )
    if case.transposed:
        sums = padded(sums, [(-before, -max(after, 0)) for before, after in rest])
    return _finish(case, call, sums, bias is not None)


def sdpa(case: Attention, call: Call) -> Tensor:
    query, key = call["query"], call["key"]
    mask = call["mask"] if case.mask == "additive" else None
    if case.lookahead:
        everything = query.new_ones(query.shape[2], key.shape[2], dtype=torch.bool)
        mask = everything.tril(case.lookahead)
    return functional.scaled_dot_product_attention(
        query,
        key,
        call["value"],
        mask,
        is_causal=case.lookahead == 0,
        scale=case.scale,
        enable_gqa=query.shape[1] != key.shape[1],
    )
