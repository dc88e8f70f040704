"""bnorm, gnorm and lnorm, on rows that each share one mean."""

from functools import partial
from math import prod

import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family


def as_rows(case, values):
    values = np.broadcast_to(values, case.shape)
    values = values.swapaxes(0, 1) if case.driver == "bnorm" else values
    return values.reshape(prod(case.statistics_view), -1)


def from_rows(case, rows):
    if case.driver == "bnorm":
        return rows.reshape(case.shape[1], case.shape[0], *case.shape[2:]).swapaxes(0, 1)
    return rows.reshape(case.shape)


def average(x, total=c.total, count=F32):
    return total(x) / count(x.shape[-1])


def two_passes(x, average=average):
    mean = average(x)
    return mean, average(np.square(x - mean))


def one_pass(x):
    mean = average(x)
    return mean, np.maximum(average(x * x) - mean * mean, 0)


def merged(x, block=64, is_weighted=True):
    """Chan's update, of a running mean and variance by those of one block at a time."""
    seen, mean, squares = 0, F32(0), F32(0)
    for at in range(0, x.shape[1], block):
        part = x[:, at : at + block]
        size = part.shape[1] if is_weighted or not at else block
        part_mean, part_variance = two_passes(part)
        step, share = part_mean - mean, size / (seen + size)
        squares = squares + part_variance * size + step * step * (seen * share)
        seen, mean = seen + size, mean + step * share
    return mean, squares / seen


def inverse(variance, eps):
    return 1 / np.sqrt(variance + eps)


def affine(x, mean, factor, scale, shift):
    return (x - mean) * factor * scale + shift


def folded(x, mean, factor, scale, shift):
    return x * (factor * scale) + (shift - mean * (factor * scale))


def parameter(case, values, default):
    return default if values is None else as_rows(case, values.reshape(case.parameter_view))


def norm(
    case, src, mean=None, variance=None, scale=None, shift=None, *,
    statistics=two_passes, squares=np.square, inverse=inverse, affine=affine,
):  # fmt: skip
    x = as_rows(case, src)
    if variance is None:
        mean, variance = (0, average(squares(x))) if "M" in case.flags else statistics(x)
    mean, variance = np.reshape(F32(0) if mean is None else mean, (-1, 1)), variance.reshape(-1, 1)
    scale, shift = parameter(case, scale, 1), parameter(case, shift, 0)
    dst = affine(x, mean.astype(x.dtype), inverse(variance, case.eps), scale, shift)
    return {"dst": from_rows(case, dst), "mean": mean, "variance": variance}


def backward(
    case, src, mean, variance, diff_dst, scale=None, shift=None, *,
    inverse=inverse, average=average, total=c.total, scale_terms=None,
):  # fmt: skip
    x, dy, mean = as_rows(case, src), as_rows(case, diff_dst), mean.reshape(-1, 1)
    factor = inverse(variance.reshape(-1, 1), case.eps)
    unit, weighted = (x - mean) * factor, dy * parameter(case, scale, 1)
    dx = (weighted - average(weighted) - unit * average(weighted * unit)) * factor

    def per_channel(rows):
        channels = np.moveaxis(from_rows(case, rows), case.channel_axis, 0)
        return total(channels.reshape(len(channels), -1))

    terms = scale_terms(x, mean, factor, dy) if scale_terms else dy * unit
    sums = {"diff_scale": per_channel(terms), "diff_shift": per_channel(dy)}
    return {"diff_src": from_rows(case, dx)} | sums


def by_fma(x, mean, factor, dy):
    return dy * (x.astype(float) * factor - mean * factor).astype(F32)


def averaging(**changes):
    return partial(two_passes, average=partial(average, **changes))


def on_dst(change):
    return lambda results: results | {"dst": change(results["dst"])}


for driver in ("bnorm", "gnorm", "lnorm"):
    plain = Family(driver, norm, {"flags": "CH"})
    f16, bf16 = plain.taking(dtype="f16"), plain.taking(dtype="bf16")
    gradient = Family(driver, backward, {"flags": "CH", "dir": "bwd"})

    every = plain.taking(
        dtype=FLOATS, flags=["none", "CH", "GCH", "CM"][: 3 + (driver == "lnorm")], eps="*"
    ).taking(dir=["fwd", "fwd_train"])
    every.right("adds in order", statistics=averaging(total=c.in_order))
    every.right("merges the statistics of blocks", statistics=merged)
    every.right("folds the mean into the shift", affine=folded)
    gradient.taking(dtype=FLOATS, eps="*", flags=["none", "CH"]).right(
        "adds gradients in lanes", total=c.in_lanes, average=partial(average, total=c.in_lanes)
    )

    for family in (plain, f16, bf16):
        name = f"takes the variance of {family.takes.get('dtype', 'f32')} in one pass"
        family.wrong(c.STATISTICS, name, "microsoft/onnxruntime#21935", statistics=one_pass)
    f16.wrong(
        c.STATISTICS,
        "lets squares overflow f16",
        statistics=lambda x: two_passes(x, lambda t: average(np.where(t > 65504, np.inf, t))),
    )
    plain.wrong(
        c.STATISTICS,
        "divides the variance by n - 1 from 1000 elements on",
        statistics=lambda x: (
            average(x),
            x.var(1, ddof=x.shape[1] >= 1000, keepdims=True),
        ),
    )
    plain.wrong(
        c.STATISTICS,
        "merges a short last block as a full one",
        statistics=partial(merged, block=1024, is_weighted=False),
    )
    plain.taking(eps="*").wrong(c.PARAMETERS, "fixes eps", inverse=lambda v, e: inverse(v, 1e-5))
    bf16.taking(eps="*").wrong(
        c.PARAMETERS, "raises eps to 1e-6", inverse=lambda v, e: inverse(v, max(e, 1e-6))
    )
    f16.wrong(c.PARAMETERS, "adds eps outside the root", inverse=lambda v, e: 1 / (v**0.5 + e))
    plain.wrong(
        c.PARAMETERS, "takes eps as a floor", inverse=lambda v, e: inverse(np.maximum(v, e), 0)
    )
    gradient.taking(eps="*").wrong(
        c.PARAMETERS, "fixes eps in the gradient", inverse=lambda v, e: inverse(v, 1e-5)
    )
    for dtype, type in HALVES.items():
        plain.taking(dtype=dtype).wrong(
            c.SIZES,
            f"rounds the count to {dtype}",
            statistics=averaging(count=partial(c.rounded, type=type)),
        )
    plain.wrong(c.SIZES, "counts in 16 bits", statistics=averaging(count=lambda n: F32(n % 2**16)))
    plain.wrong(
        c.SIZES, "reads 8192 elements of a row", statistics=lambda x: two_passes(x[:, :8192])
    )
    plain.wrong(
        c.SIZES,
        "keeps the scales of 1024 channels",
        before=c.on("scale", c.index_wraps(1024)),
    )
    plain.wrong(c.SIZES, "stops after 65535 images", after=on_dst(c.stops_at(65535, 0)))
    gradient.wrong(
        c.SIZES,
        "drops the last block of over 1024 gradients",
        "BobMcDear/attorch#18",
        total=lambda t: c.total(t[:, : t.shape[1] // 8 * 8] if t.shape[1] > 1024 else t),
    )
    gradient.taking(dtype="f16").wrong(
        c.SUMS, "accumulates parameter gradients in f16", total=partial(c.in_order, type="e")
    )
    bf16.wrong(
        c.PRECISION,
        "rounds before the scale",
        affine=lambda x, m, f, scale, shift: c.rounded((x - m) * f, HALVES["bf16"]) * scale + shift,
    )
    plain.wrong(
        c.SPECIAL, "flushes inputs below 1e-6", before=c.on("src", lambda x: c.flushed(x, 1e-6))
    )
    f16.wrong(
        c.SPECIAL, "flushes f16 subnormals", before=c.on("src", lambda x: c.flushed(x, 2**-14))
    )
    plain.wrong(c.SPECIAL, "turns NaN into 0", after=on_dst(c.no_nan))

RMS = Family("lnorm", norm, {"flags": "CM", "dtype": "f16"})
RMS.wrong(
    c.STATISTICS,
    "lets the squares of RMS norm overflow f16",
    "xlite-dev/LeetCUDA#335",
    squares=lambda x: np.where(x * x > 65504, np.inf, x * x),
)
RMS.taking(eps="*").wrong(
    c.PARAMETERS, "fixes RMS norm's eps", inverse=lambda v, e: inverse(v, 1e-5)
)
RMS.taking(dtype="bf16").wrong(
    c.SIZES,
    "reads 16384 elements of a row in RMS norm",
    squares=lambda x: c.stops_at(16384, 1)(x * x),
)
Family("lnorm", backward, {"flags": "CH", "dir": "bwd"}).wrong(
    c.STATISTICS,
    "folds the mean into the gradient of the scale",
    "pytorch/pytorch#188375",
    scale_terms=by_fma,
)
