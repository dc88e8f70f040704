"""PyTorch itself, which is optional, and its names for our types."""

from opval.errors import EngineUnavailable, Unsupported
from opval.numerics.formats import FORMATS, Format

try:
    import torch  # type: ignore[import-not-found, unused-ignore]
    from torch import Tensor
    from torch.nn import attention, functional  # type: ignore[import-not-found, unused-ignore]
    from torch.utils._python_dispatch import (  # type: ignore[import-not-found, unused-ignore]
        TorchDispatchMode,
    )
    from torch.utils._pytree import tree_leaves  # type: ignore[import-not-found, unused-ignore]
except (ImportError, OSError) as error:
    raise EngineUnavailable(
        f"PyTorch cannot be imported ({error}); install it with pip install 'opval[torch]'"
    ) from None

__all__ = [
    "Tensor",
    "TorchDispatchMode",
    "attention",
    "dtype_of",
    "functional",
    "torch",
    "tree_leaves",
]


def dtype_of(format: Format) -> torch.dtype:
    if format is FORMATS["bool"]:
        return torch.bool
    # PyTorch names 4-bit types too, but cannot address their elements.
    if not (format.is_native and format.bits >= 8 and hasattr(torch, format.storage)):
        raise Unsupported(f"PyTorch has no tensors of {format}")
    dtype: torch.dtype = getattr(torch, format.storage)
    return dtype
