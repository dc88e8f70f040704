"""Each listed defect of PyTorch, shown with no code of opval's.

A witness gives what PyTorch computes, and the right value. As a script, this prints the names of
those for which the two differ. Its argument is the device.
"""

import os
import subprocess
import sys

import torch
from torch.nn import functional

BF16, F16, INF, NAN = torch.bfloat16, torch.float16, torch.inf, torch.nan


def ones(*shape, dtype=BF16):
    return torch.ones(shape, dtype=dtype)


def gradient(function, x, incoming=None):
    result = function(x.requires_grad_())
    return torch.autograd.grad(
        result, x, torch.ones_like(result) if incoming is None else incoming
    )[0]


def against_f64(function, *tensors):
    """Rounding once is all that 16 bits should cost."""
    got = function(*tensors)
    return got, function(*(tensor.detach().double() for tensor in tensors)).to(got.dtype)


def often_differ(got, right):
    """f32 steps change the last of 16 bits only now and then."""
    return (got != right).float().mean() > 0.1, False


def conv_sums():
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        result = gradient(lambda x: functional.conv1d(x, ones(1, 1, 400)), ones(1, 1, 799))
    return result[0, 0, 399], 400


def sum_by_threads():
    torch.set_num_threads(2)
    x = torch.zeros(2**17, dtype=BF16)
    x[0], x[1], x[-1] = 256, 1, -256
    return x.sum(), 1


def lnorm_sums():
    def of_shift(shift):
        return functional.layer_norm(ones(4000, 2), (2,), ones(2), shift)

    return gradient(of_shift, ones(2)), 4000


def bnorm_strided():
    def of_src(x, incoming):
        return gradient(lambda x: functional.batch_norm(x, None, None, training=True), x, incoming)

    x, incoming = torch.randn(2, 8, 33, 9, dtype=BF16).transpose(2, 3)
    got, right = against_f64(of_src, x, incoming)
    return often_differ(got, right)


def softmax_tail():
    got, right = against_f64(lambda x: x.softmax(0), torch.randn(99, 3, dtype=BF16))
    return often_differ(got, right)


def gnorm_variance():
    x = (2048 + torch.randn(1, 4, 5, 5)).contiguous(memory_format=torch.channels_last)
    got, right = against_f64(lambda x: functional.group_norm(x, 2), x)
    return (got - right).abs().max() > 0.01, False


def attention_sums():
    def of_value(value):
        return functional.scaled_dot_product_attention(
            ones(1, 600, 1, 8), ones(1, 1, 1, 8), value, enable_gqa=True
        )

    return gradient(of_value, ones(1, 1, 1, 8)), 600


def neighbour_leak():
    pixels = ones(2, 3, 12, 12).contiguous(memory_format=torch.channels_last)
    pixels[:, 0, 0, 6] = NAN
    got, right = against_f64(functional.conv2d, pixels, ones(16, 3, 5, 5))
    return got.isnan().sum(), right.isnan().sum()


def attention(query, **options):
    return functional.scaled_dot_product_attention(query, *torch.ones(2, 1, 1, 3, 8), **options)


def lnorm_constant_rows():
    def of_src(x, incoming):
        return gradient(lambda x: functional.layer_norm(x, (5,)), x, incoming)

    got, right = against_f64(of_src, torch.full((99, 5), 1983.0), torch.randn(99, 5))
    return (got - right).abs().max() > 0.1, False


def conv_crash():
    program = """if True:
        import torch
        x = torch.ones(2, 4, 512, 512).contiguous(memory_format=torch.channels_last)
        torch.conv2d(x, torch.ones(8, 4, 1, 1, requires_grad=True), stride=2).sum().backward()
    """
    variables = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "OMP_NUM_THREADS": "1"}
    status = subprocess.run([sys.executable, "-c", program], env=variables).returncode
    return torch.tensor(status < 0), False


WITNESSES = {
    "conv-1x1-gradient-overrun": conv_crash,
    "lnorm-backward-src-cancels": lnorm_constant_rows,
    "pool-backward-f16-count": lambda: (
        gradient(lambda x: 60000 * functional.avg_pool2d(x, 263), ones(1, 263, 263, dtype=F16)) > 0,
        True,
    ),
    "logsoftmax-f16-overflow": lambda: (ones(70001, dtype=F16).log_softmax(0).isinf(), False),
    "conv-16-bit-sums": conv_sums,
    "pool-backward-16-bit-sums": lambda: (
        gradient(
            lambda x: functional.max_pool1d(x, 400, 1), torch.eye(799, dtype=BF16)[None, 399:400]
        ).max(),
        400,
    ),
    "embedding-backward-16-bit-sums": lambda: (
        gradient(lambda table: functional.embedding(torch.zeros(400).long(), table), ones(1, 1)),
        400,
    ),
    "sdpa-backward-16-bit-sums": attention_sums,
    "lnorm-backward-16-bit-sums": lnorm_sums,
    "lnorm-backward-scale-cancels": lambda: (
        gradient(
            lambda scale: functional.layer_norm(1e6 * torch.rand(99, 1), (1,), scale), torch.ones(1)
        ).abs()
        > 1,
        False,
    ),
    "product-16-bit": lambda: against_f64(lambda x: x.prod(0), ones(300) + 2**-7),
    "sum-16-bit-threads": sum_by_threads,
    "pow-16-bit-steps": lambda: against_f64(lambda x: x**3, torch.arange(256, dtype=BF16)),
    "logistic-backward-f16-steps": lambda: against_f64(
        torch.ops.aten.sigmoid_backward, ones(99, dtype=F16) * 3, torch.rand(99, dtype=F16)
    ),
    "softmax-16-bit-tail": softmax_tail,
    "logsoftmax-16-bit-sum": lambda: (
        torch.tensor([0, -6], dtype=BF16).log_softmax(0)[0] < 0,
        True,
    ),
    "bnorm-backward-16-bit-strided": bnorm_strided,
    "linear-resampling-16-bit": lambda: against_f64(
        lambda x: functional.interpolate(x, 7, mode="linear"),
        torch.tensor([[[0, 243, 0]]], dtype=BF16),
    ),
    "hardswish-overflow": lambda: (functional.hardswish(torch.tensor(2.0**126)), 2.0**126),
    "gelu-erf-overflow": lambda: (functional.gelu(torch.full((16,), INF)), INF),
    "gnorm-channels-last-variance": gnorm_variance,
    "conv-bf16-neighbour-leak": neighbour_leak,
    "sdpa-nan-query": lambda: (attention(torch.full((1, 1, 1, 8), NAN)).isnan(), True),
    "sdpa-causal-scale": lambda: (
        attention(torch.ones(1, 1, 3, 8), is_causal=True, scale=-1).isnan(),
        False,
    ),
    "cast-integer-rounds-twice": lambda: (
        torch.tensor(2**40 + 2**32 + 1).to(BF16),
        2.0**40 + 2.0**33,
    ),
    "cast-f64-rounds-twice": lambda: (
        torch.tensor([1 + 2**-8 + 2**-40] * 99, dtype=torch.float64).to(BF16),
        1 + 2**-7,
    ),
    "cast-e8m0-subnormal": lambda: (
        torch.tensor(1.1 * 2.0**-127).to(torch.float8_e8m0fnu).double(),
        2.0**-127,
    ),
}


def gradients_differ(function, *shape):
    def of_x(x, incoming):
        return gradient(function, x, incoming)

    x = torch.randn(shape, dtype=BF16)
    return often_differ(*against_f64(of_x, x, torch.randn_like(function(x))))


def padded_average():
    def of_x(x):
        return gradient(lambda x: functional.avg_pool2d(x, 3, 1, 1), x, x.detach().clone())

    x = torch.randn(1, 2, 3, 3)
    return torch.isclose(of_x(x.to(memory_format=torch.channels_last)), of_x(x), atol=1e-5), True


def nearest_tie():
    def shrink(x):
        return functional.interpolate(x, 1, mode="nearest-exact")

    x = torch.arange(18.0).view(1, 1, 18)
    return gradient(shrink, x).argmax(), shrink(x)


def shuffle_raises():
    try:
        functional.channel_shuffle(torch.ones(1, 2, 2, 3).transpose(2, 3), 2)
    except RuntimeError:
        return torch.tensor(True), False
    return torch.tensor(False), False


def bnorm_products():
    def of_scale(x, incoming):
        statistics = x.new_zeros(99), x.new_ones(99)
        return gradient(
            lambda scale: functional.batch_norm(x, *statistics, scale), x.new_ones(99), incoming
        )

    return often_differ(*against_f64(of_scale, *torch.randn(2, 2, 99, 3, 5, dtype=BF16)))


def negative_infinity():
    pixels = ones(2, 3, 12, 12, dtype=F16).contiguous(memory_format=torch.channels_last)
    return functional.conv2d(pixels * -INF, ones(16, 3, 5, 5, dtype=F16), padding=1), -INF


def random_pair():
    return torch.randn(99, 33, dtype=BF16), torch.rand(99, 33, dtype=BF16)


WITNESSES |= {
    "cuda-pool-channels-last-padding": padded_average,
    "cuda-nearest-resampling-backward-tie": nearest_tie,
    "cuda-shuffle-needs-a-view": shuffle_raises,
    "cuda-conv-f16-negative-infinity": negative_infinity,
    "cuda-pool-backward-16-bit-sums": lambda: gradients_differ(
        lambda x: functional.avg_pool2d(x, 3, 1), 2, 9, 9, 9
    ),
    "cuda-linear-resampling-backward-16-bit-sums": lambda: gradients_differ(
        lambda x: functional.interpolate(x, scale_factor=2.0, mode="bilinear"), 2, 3, 9, 9
    ),
    "cuda-conv-16-bit-sums": lambda: gradients_differ(
        lambda x: functional.conv2d(x, x.new_ones(4, 25, 3, 1)), 1, 25, 4, 1
    ),
    "cuda-softmax-backward-16-bit-products": lambda: often_differ(
        *against_f64(lambda g, y: torch._softmax_backward_data(g, y, 1, y.dtype), *random_pair())
    ),
    "cuda-activation-backward-16-bit-steps": lambda: often_differ(
        *against_f64(torch.ops.aten.tanh_backward, *random_pair())
    ),
    "cuda-bnorm-backward-16-bit-products": bnorm_products,
    "cuda-gnorm-16-bit-statistics": lambda: often_differ(
        *against_f64(lambda x: functional.group_norm(x, 2), 1 + torch.randn(9, 4, 9, 9, dtype=BF16))
    ),
}


def shows(name):
    torch.manual_seed(0)
    got, right = WITNESSES[name]()
    return bool((got != right).any())


if __name__ == "__main__":
    torch.set_default_device(sys.argv[1])
    print(*filter(shows, WITNESSES), sep="\n")
