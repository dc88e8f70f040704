from collections.abc import Sequence

from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional, torch
from opval.errors import Unsupported
from opval.ops.lrn import Lrn
from opval.ops.pool import Pool
from opval.ops.resampling import Resampling

_LINEAR = {3: "linear", 4: "bilinear", 5: "trilinear"}


def padded(image: Tensor, padding: Sequence[tuple[int, int]], value: float = 0) -> Tensor:
    """Negative padding cuts."""
    amounts = [amount for ends in reversed(padding) for amount in ends]
    return functional.pad(image, amounts, value=value) if any(amounts) else image


def _refuse_empty_images(shape: Sequence[int]) -> None:
    if 0 in shape[1:]:
        raise Unsupported("PyTorch takes only an empty batch here, no other empty axis")


def pool(case: Pool, call: Call) -> Tensor:
    _refuse_empty_images(case.shape)
    window, is_max, axes = case.window, case.alg == "max", len(case.kernel)
    if not is_max and set(window.dilation) != {1}:
        raise Unsupported("PyTorch has no average pooling with dilation")
    # The operators pad both ends alike, by at most half of a kernel that fits the image.
    sizes = zip(window.padding, window.kernel, window.image, strict=True)
    is_regular = all(a == b <= k // 2 and k <= n for (a, b), k, n in sizes)
    if not is_regular and case.alg == "avg_np":
        raise Unsupported("PyTorch cannot leave such padding out of an average")
    src, pad = call["src"], case.pad
    if not is_regular:
        src, pad = padded(src, window.padding, -torch.inf if is_max else 0), (0,) * axes
    operator = getattr(functional, f"{case.alg[:3]}_pool{axes}d")
    options = {"dilation": window.dilation} if is_max else {}
    counting = {} if is_max else {"count_include_pad": case.alg == "avg_p"}
    result: Tensor = operator(src, window.kernel, window.stride, pad, **options, **counting)
    return result


def lrn(case: Lrn, call: Call) -> Tensor:
    if case.alg != "across":
        raise Unsupported("PyTorch's lrn works only across channels")
    call.widen()  # PyTorch builds it from several operators
    size = case.size - 1 + case.size % 2  # in a case, an even size covers one channel less
    src = call["src"].unsqueeze(-1).flatten(2)
    result = functional.local_response_norm(
        src, size, case.alpha * size / case.size, case.beta, case.k
    )
    return result.reshape(case.shape)


def resampling(case: Resampling, call: Call) -> Tensor:
    src, dst = case.shape
    _refuse_empty_images(src)
    mode = "nearest-exact" if case.alg == "nearest" else _LINEAR[len(src)]
    return functional.interpolate(call["src"], dst[2:], mode=mode)
