"""What matmul, ip and conv share."""

from opval.engines.torch.call import Call
from opval.engines.torch.epilogue import centred, scaled
from opval.engines.torch.library import Tensor, torch
from opval.errors import Unsupported
from opval.numerics.formats import S8, U8
from opval.ops.conv import Conv
from opval.ops.ip import InnerProduct
from opval.ops.matmul import Matmul

Product = Matmul | InnerProduct | Conv


def suits_int_mm(case: Matmul | InnerProduct) -> bool:
    """Whether the sums are those of PyTorch's int8 kernel, which has no zero points."""
    sources = (S8, U8) if torch.__version__ >= "2.16" else (S8,)
    changes = [case.is_folded(role) or f"{role}_zero" in case.tensors for role in ("src", "wei")]
    return case.dtype[0] in sources and case.dtype[1] is S8 and not any(changes)


def multiply_int8(call: Call, src: Tensor, wei: Tensor) -> Tensor:
    (rows, depth), columns = src.shape, wei.shape[1]
    is_tiled = rows > 16 and all(size > 0 and size % 8 == 0 for size in (depth, columns))
    is_plain = src.dtype is torch.int8 and src.is_contiguous() and wei.T.is_contiguous()
    if call.device.type != "cpu" and not (is_tiled and is_plain):
        raise Unsupported(
            "off the CPU, _int_mm needs s8, over 16 rows, other sizes in 8s, and wei transposed"
        )
    call.keep_factors(torch.int8)
    return torch._int_mm(src, wei)


def factors(case: Product, call: Call) -> tuple[Tensor, Tensor]:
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


def own_bias(case: Product, call: Call) -> Tensor | None:
    """The bias, if the operator can add it: nothing scales the sums first."""
    return call["bias"] if "bias" in call and not (case.is_integral or case.scales) else None


def scale_and_add_bias(case: Product, call: Call, sums: Tensor, has_bias: bool) -> Tensor:
    for role in ("src", "wei"):
        sums = sums if case.is_folded(role) else scaled(case, call, sums, role)
    return sums.float() + call.given["bias"].float() if "bias" in call and not has_bias else sums
