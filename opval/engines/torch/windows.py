"""What operators on images share."""

from collections.abc import Sequence

from opval.engines.torch.library import Tensor, functional
from opval.errors import Unsupported


def padded(image: Tensor, padding: Sequence[tuple[int, int]], value: float = 0) -> Tensor:
    """Negative padding cuts."""
    amounts = [amount for ends in reversed(padding) for amount in ends]
    return functional.pad(image, amounts, value=value) if any(amounts) else image


def refuse_empty_images(shape: Sequence[int]) -> None:
    if 0 in shape[1:]:
        raise Unsupported("PyTorch takes only an empty batch here, no other empty axis")
