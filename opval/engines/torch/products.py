"""What matmul, ip and conv share."""

from opval.engines.torch.call import Call
from opval.engines.torch.epilogue import centred, scaled
from opval.engines.torch.library import Tensor, torch
from opval.errors import Unsupported
from opval.ops.conv import Conv
from opval.ops.ip import InnerProduct
from opval.ops.matmul import Matmul

Product = Matmul | InnerProduct | Conv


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
