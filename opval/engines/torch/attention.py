"""Attention has several back ends, of which PyTorch picks one unless it is told."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, attention, functional, torch
from opval.errors import Unsupported

BACK_ENDS = {
    name.lower().removesuffix("_attention"): back_end
    for name, back_end in attention.SDPBackend.__members__.items()
    if name != "ERROR"
}


def only(back_end: str) -> AbstractContextManager[object]:
    """Without a name, PyTorch chooses."""
    return attention.sdpa_kernel(BACK_ENDS[back_end]) if back_end else nullcontext()


def attend(call: Call, *tensors: Tensor | None, **options: Any) -> Tensor:
    """`scaled_dot_product_attention`, with its back end noted in the call."""
    arguments: Any = tensors
    try:
        choice = torch._fused_sdp_choice(*arguments, **options)
    except NotImplementedError:  # a device that offers no choice
        pass
    except RuntimeError as error:
        if "No viable backend" in str(error) or "No available kernel" in str(error):
            raise Unsupported("this back end of attention does not take the case") from None
        raise
    else:
        call.kernels += [name for name, back_end in BACK_ENDS.items() if back_end.value == choice]
    return functional.scaled_dot_product_attention(*arguments, **options)
