"""Cases for products, norms, softmax, attention, pooling and resampling."""

from collections.abc import Iterator

from opval.capture.torch.draft import (
    Arguments,
    Draft,
    Source,
    argument,
    described,
    shapes,
    translates,
    type_name,
    unexpanded,
    with_rank,
)
from opval.engines.torch.library import Tensor, torch
from opval.errors import require
from opval.ops.common.text import show_shape

_ATTENTION = [
    f"_scaled_dot_product_{name}"
    for name in (
        "flash_attention_for_cpu",
        "flash_attention",
        "efficient_attention",
        "cudnn_attention",
    )
]
_POOLS = "max_pool{0}d_with_indices avg_pool{0}d _adaptive_avg_pool{0}d adaptive_max_pool{0}d"
_UPSAMPLING = "upsample_nearest{0}d _upsample_nearest_exact{0}d upsample_{1}linear{0}d"


def _with_backward(names: str) -> list[str]:
    return [name + suffix for name in names.split() for suffix in ("", "_backward")]


@translates("mm bmm addmm baddbmm _addmm_activation _int_mm mv dot")
def matmul(a: Arguments) -> Iterator[Draft]:
    *biases, src, wei = (
        vars(a)[key]
        for key in ("self", "mat1", "mat2", "batch1", "batch2", "vec", "tensor")
        if key in vars(a)
    )
    src, wei = with_rank(src, 2), wei[:, None] if wei.ndim == 1 else wei
    dst = a.result.reshape(*src.shape[:-1], wei.size(-1))
    text = f"matmul shape={shapes(src, wei)} {described(src, wei, dst)}"
    alpha, beta = getattr(a, "alpha", 1), getattr(a, "beta", 0)
    require(beta in (0, 1), "with a beta other than 0 or 1")
    inputs = {"src": src, "wei": wei, "src_scale": torch.tensor(alpha)}
    if alpha != 1:
        text += f" scales=src:common:{alpha}"
    if hasattr(a, "use_gelu"):
        text += " post_ops=" + (
            "relu" if not a.use_gelu else "gelu_tanh" if src.is_cuda else "gelu_erf"
        )
    if beta:
        inputs["bias"] = bias = unexpanded(with_rank(biases[0], dst.ndim))
        mask = sum(1 << axis for axis, size in enumerate(bias.shape) if size > 1)
        is_usual = mask == 1 << dst.ndim - 1
        text += f" bias={type_name(bias.dtype)} bias_mask={'per_oc' if is_usual else mask}"
    yield Draft(text, inputs)


@translates("convolution _convolution convolution_backward")
def conv(a: Arguments) -> Iterator[Draft]:
    src, wei = a.input, a.weight.unflatten(0, (a.groups, -1))
    wei = wei.transpose(1, 2) if a.transposed else wei
    wei_shape = show_shape((a.groups * wei.size(1), *wei.shape[2:]))
    wei, dst = wei.squeeze(0), getattr(a, "grad_output", a.result)
    text = (
        f"{'deconv' if a.transposed else 'conv'} shape={shapes(src)}:{wei_shape} groups={a.groups} "
        f"stride={show_shape(a.stride)} dilation={show_shape(a.dilation)} "
        f"pad={show_shape(a.padding)} {described(src, wei, dst)}"
    )
    if any(a.output_padding):
        ends = torch.tensor(a.padding) - torch.tensor(a.output_padding)
        text += f" pad_end={show_shape(ends.tolist())}"
    inputs, biased = {"src": src, "wei": wei, "diff_dst": dst}, f" bias={type_name(wei.dtype)}"
    if dst is a.result:
        yield Draft(text + biased * (a.bias is not None), inputs | {"bias": a.bias})
        return
    if a.output_mask[0]:
        yield Draft(f"{text} dir=bwd_data", inputs)
    if any(a.output_mask[1:]):
        yield Draft(f"{text} dir=bwd_weights" + biased * a.output_mask[2], inputs)


def _norm(a: Arguments, head: str, src: Tensor, flags: str = "") -> Draft:
    gradient = getattr(a, "grad_out", None)
    dst = (a.result[0] if gradient is None else gradient).reshape(src.shape)
    scale, shift = a.weight, getattr(a, "bias", None)
    has_shift = shift is not None
    if gradient is not None:
        wanted = a.output_mask[1:]
        head += " dir=bwd" if any(wanted) else " dir=bwd_data"
        has_shift = any(wanted[1:])
        shift = lambda: torch.zeros(a.result[2].shape)  # noqa: E731  No gradient depends on it.
    flags += "C" * (scale is not None) + "H" * has_shift
    inputs: dict[str, Source] = {"src": src, "diff_dst": dst, "scale": scale, "shift": shift}
    # A backward pass is not told eps, only 1 / sqrt(variance + eps), which its case reproduces.
    if (eps := argument(a, "eps epsilon")) is None:
        eps = torch.finfo(torch.float32).eps if gradient is None else 1e-5
    if "G" in flags:
        inputs |= {"mean": a.running_mean, "variance": a.running_var}
    elif gradient is not None:
        inputs["mean"] = argument(a, "mean save_mean")
        inverse = argument(a, "rstd save_invstd save_var")
        inputs["variance"] = lambda: (inverse.double() ** -2 - eps).clamp(min=0)
    text = f"{head} shape={shapes(src)} flags={flags or 'none'} eps={eps} {described(src, dst)}"
    return Draft(text, inputs)


@translates(
    "native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training "
    "cudnn_batch_norm native_batch_norm_backward cudnn_batch_norm_backward"
)
def bnorm(a: Arguments) -> Iterator[Draft]:
    if is_cudnn_backward := a.operator == "cudnn_batch_norm_backward":
        a.grad_out, a.output_mask = a.grad_output, [True] * 3
    is_training = getattr(a, "training", getattr(a, "train", is_cudnn_backward))
    yield _norm(a, "bnorm", a.input, "" if is_training else "G")


@translates(_with_backward("native_layer_norm _fused_rms_norm"))
def lnorm(a: Arguments) -> Iterator[Draft]:
    src = with_rank(a.input.flatten(-len(a.normalized_shape)), 2)
    src = src.flatten(0, max(src.ndim - 5, 0))
    head = "lnorm" if a.weight is None else f"lnorm param_dtype={type_name(a.weight.dtype)}"
    yield _norm(a, head, src, "M" * ("rms" in a.operator))


@translates(_with_backward("native_group_norm"))
def gnorm(a: Arguments) -> Iterator[Draft]:
    src = a.input if a.input.ndim > 2 else a.input[..., None]
    yield _norm(a, f"gnorm groups={a.group}", src)


@translates("_softmax _safe_softmax _log_softmax _softmax_backward_data _log_softmax_backward_data")
def softmax(a: Arguments) -> Iterator[Draft]:
    alg = "logsoftmax" if "log" in a.operator else "softmax"
    text = f"softmax shape={shapes(a.result)} alg={alg} axis={a.dim}"
    if hasattr(a, "grad_output"):
        inputs = {"dst": a.output, "diff_dst": a.grad_output}
        yield Draft(f"{text} dir=bwd_data {described(a.result, a.output)}", inputs)
    else:
        yield Draft(f"{text} {described(a.self, a.result)}", {"src": a.self})


@translates(_with_backward(" ".join(_ATTENTION)))
def sdpa(a: Arguments) -> Iterator[Draft]:
    require(not a.dropout_p, "with dropout")
    mask = argument(a, "attn_mask attn_bias")
    require(mask is None or not a.is_causal, "with a mask beside the causal one")
    gradient = argument(a, "grad_out grad_out_")
    tensors = [a.query, a.key, a.value, a.result[0] if gradient is None else gradient]
    if mask is not None:
        mask = unexpanded(with_rank(mask, 4))
        if mask.size(1) > 1:  # a case has one mask for all heads, so each head becomes a sequence
            require(a.query.size(1) == a.key.size(1), "with grouped heads and a mask for each")
            mask = mask.expand(*a.query.shape[:2], -1, -1)
            *tensors, mask = (each.flatten(0, 1)[:, None] for each in (*tensors, mask))
        mask = mask.expand(tensors[0].size(0), 1, a.query.size(2), a.key.size(2))
    kind = "additive" if mask is not None else "causal" if a.is_causal else "none"
    text = f"sdpa shape={shapes(*tensors[:3])} mask={kind} scale={a.scale} {described(*tensors)}"
    inputs = dict(zip(("query", "key", "value", "diff_dst", "mask"), (*tensors, mask), strict=True))
    yield Draft(text + " dir=bwd" * (gradient is not None), inputs)


def _images(a: Arguments) -> tuple[Tensor, Tensor, str]:
    """src and dst, or their gradients, each with a batch axis; and the words that describe them."""
    rank = 2 + int(next(filter(str.isdigit, a.operator)))
    result = a.result if isinstance(a.result, Tensor) else a.result[0]
    src = with_rank(getattr(a, "self", result), rank)
    dst = with_rank(getattr(a, "grad_output", result), rank)
    return src, dst, described(src, dst) + " dir=bwd_data" * hasattr(a, "grad_output")


@translates(_with_backward(f"{_POOLS.format(2)} {_POOLS.format(3)}"))
def pool(a: Arguments) -> Iterator[Draft]:
    src, dst, words = _images(a)
    image, places = torch.tensor(src.shape[2:]), torch.tensor(dst.shape[2:])
    require(getattr(a, "divisor_override", None) is None, "with a divisor of its own")
    if "adaptive" in a.operator:
        require(not (image % places).any(), "with windows of several sizes")
        a.kernel_size, a.stride, a.padding = (image // places).tolist(), [], [0]
    kernel, stride, pad, dilation = (
        torch.tensor(sizes).expand(image.shape)
        for sizes in (
            a.kernel_size,
            a.stride or a.kernel_size,
            a.padding,
            getattr(a, "dilation", 1),
        )
    )
    # With ceil_mode, the last window may reach beyond the padding.
    pad_end = pad.maximum((places - 1) * stride + (kernel - 1) * dilation + 1 - image - pad)
    alg = (
        "max" if "max" in a.operator else "avg_p" if vars(a).get("count_include_pad") else "avg_np"
    )
    require(alg == "max" or pad_end.equal(pad), "with a last window that ceil_mode cuts short")
    window = {
        "kernel": kernel,
        "stride": stride,
        "dilation": dilation,
        "pad": pad,
        "pad_end": pad_end,
    }
    words += "".join(f" {key}={show_shape(sizes.tolist())}" for key, sizes in window.items())
    yield Draft(f"pool shape={shapes(src)} alg={alg} {words}", {"src": src, "diff_dst": dst})


@translates(
    _with_backward(" ".join(_UPSAMPLING.format(*each) for each in enumerate(("", "bi", "tri"), 1)))
)
def resampling(a: Arguments) -> Iterator[Draft]:
    src, dst, words = _images(a)
    require(not getattr(a, "align_corners", False), "with aligned corners")
    factors = [value for key, value in vars(a).items() if key.startswith("scales")]
    sizes = zip(factors, src.shape[2:], dst.shape[2:], strict=True)
    require(
        all(not by or by * m == n for by, m, n in sizes), "by a factor other than that of the sizes"
    )
    is_whole = not any(b % a for a, b in zip(src.shape[2:], dst.shape[2:], strict=True))
    # PyTorch's `nearest` rounds down, which picks the nearest only at a whole factor.
    require(
        is_whole or not a.operator.startswith("upsample_nearest"), "by a factor that is not whole"
    )
    alg = "nearest" if "nearest" in a.operator else "linear"
    yield Draft(
        f"resampling shape={shapes(src, dst)} alg={alg} {words}", {"src": src, "diff_dst": dst}
    )
