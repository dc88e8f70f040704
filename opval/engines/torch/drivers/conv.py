from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.engines.torch.products import factors, own_bias, scale_and_add_bias
from opval.engines.torch.windows import padded
from opval.errors import Unsupported
from opval.ops.conv import Conv

KEYS = "alg bias dilation fpmath group_axis groups pad pad_end stride"


def forward(case: Conv, call: Call) -> Tensor:
    if 0 in (*case.shape[0][1:], *case.shape[1]):
        raise Unsupported("PyTorch's convolutions take only an empty batch, no other empty axis")
    src, wei = factors(case, call)
    bias, window = own_bias(case, call), case.window
    wei = wei.transpose(-src.ndim, 1 - src.ndim) if case.transposed else wei
    # The operator pads both ends alike. The rest is added to src, or cut from dst.
    shared = [max(0, min(ends)) for ends in window.padding]
    rest = [(a - n, b - n) for (a, b), n in zip(window.padding, shared, strict=True)]
    beyond = [max(0, -after) * case.transposed for _, after in rest]
    sums = torch.convolution(
        src if case.transposed else padded(src, rest),
        wei.flatten(0, 1) if case.is_grouped else wei,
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
    return scale_and_add_bias(case, call, sums, bias is not None)
