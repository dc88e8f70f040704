from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional, torch
from opval.engines.torch.windows import padded, refuse_empty_images
from opval.errors import Unsupported
from opval.ops.pool import Pool

KEYS = "alg dilation kernel pad pad_end stride"


def forward(case: Pool, call: Call) -> Tensor:
    refuse_empty_images(case.shape)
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
