from functools import partial

import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family, top


def softmax(case, src, peak=top, exp=np.exp, total=c.total, log=None, statistics=None):
    x = np.moveaxis(src, case.axis, -1)
    high, norm = statistics(x) if statistics else (high := peak(x), total(exp(x - high)))
    if case.alg == "softmax":
        return np.moveaxis(exp(x - high) / norm, -1, case.axis)
    return np.moveaxis(log(x, high, norm) if log else x - high - np.log(norm), -1, case.axis)


def online(x, block, start=-np.inf, is_guarded=True, rescales=True):
    high, norm = (np.full((*x.shape[:-1], 1), value, F32) for value in (start, 0))
    for at in range(0, x.shape[-1], block):
        part = x[..., at : at + block]
        new = np.maximum(high, top(part))
        safe = np.where(np.isneginf(new) & is_guarded, 0, new)
        norm = norm * (np.exp(high - safe) if rescales else 1) + c.total(np.exp(part - safe))
        high = new
    return high, norm


def backward(case, dst, diff_dst, total=c.total):
    y, dy = np.moveaxis(dst, case.axis, -1), np.moveaxis(diff_dst, case.axis, -1)
    dx = y * (dy - total(y * dy)) if case.alg == "softmax" else dy - np.exp(y) * total(dy)
    return np.moveaxis(dx, -1, case.axis)


PLAIN = Family("softmax", softmax)
LOG = PLAIN.taking(alg="logsoftmax")
BACKWARD = Family("softmax", backward, {"dir": "bwd_data"})

ANY = PLAIN.taking(dtype=FLOATS, axis="*", alg="*")
ANY.right("adds in order", total=c.in_order)
ANY.right("works in float64", before=c.on("src", lambda x: x.astype(float)))
ANY.right("is online, in blocks of 128", statistics=partial(online, block=128))
ANY.right("uses exp2", exp=lambda x: np.exp2(x * F32(np.log2(np.e))))
BACKWARD.taking(dtype=FLOATS, axis="*", alg="*").right("adds gradients in order", total=c.in_order)

PLAIN.wrong(c.MASKS, "does not subtract the maximum", peak=lambda x: 0)
for start in (0, -1e4, -1e9, -1e30):
    name = f"starts the maximum at {start:g}"
    PLAIN.wrong(c.MASKS, name, peak=lambda x, start=start: np.maximum(top(x), start))
PLAIN.taking(dtype="f16").wrong(
    c.MASKS, "starts an f16 maximum at -1e4", peak=lambda x: np.maximum(top(x), -1e4)
)
for block in (32, 1024):
    PLAIN.wrong(
        c.MASKS,
        f"gives NaN after a masked first block of {block}",
        statistics=partial(online, block=block, is_guarded=False),
    )
PLAIN.wrong(c.MASKS, "masks with -1e4", before=c.on("src", lambda x: np.maximum(x, -1e4)))
PLAIN.wrong(c.MASKS, "masks with -1e9", before=c.on("src", lambda x: np.maximum(x, -1e9)))
PLAIN.wrong(c.MASKS, "clamps the exponent at -80", exp=lambda x: np.exp(np.maximum(x, -80)))
LOG.wrong(c.MASKS, "takes the log of softmax", log=lambda x, m, n: np.log(np.exp(x - m) / n))
PLAIN.wrong(c.SIZES, "takes the maximum of 1024 elements", peak=lambda x: top(x[..., :1024]))
PLAIN.wrong(c.SIZES, "takes the maximum of 2^16 elements", peak=lambda x: top(x[..., : 2**16]))
PLAIN.wrong(
    c.SIZES,
    "leaves the tail out of the maximum",
    peak=lambda x: top(x[..., : x.shape[-1] // 16 * 16 or None]),
)
PLAIN.wrong(c.SIZES, "adds up 4096 elements", total=lambda x: c.total(x[..., :4096]))
PLAIN.wrong(c.SIZES, "stops after 65535 rows", after=c.stops_at(65535, 0))
PLAIN.wrong(
    c.SIZES,
    "does not rescale between blocks of 2048",
    statistics=partial(online, block=2048, rescales=False),
)
for dtype, type in HALVES.items():
    PLAIN.taking(dtype=dtype).wrong(
        c.SUMS, f"accumulates in {dtype}", total=partial(c.in_order, type=type)
    )
PLAIN.taking(dtype="f16").wrong(
    c.SUMS, "lets its sum saturate at 65504", total=lambda x: np.minimum(c.total(x), 65504)
)
PLAIN.wrong(
    c.SPECIAL, "flushes logits below 1e-4", before=c.on("src", lambda x: c.flushed(x, 1e-4))
)
PLAIN.wrong(c.SPECIAL, "flushes results below 1e-20", after=lambda y: c.flushed(y, 1e-20))
PLAIN.wrong(c.SPECIAL, "flushes subnormal results", after=lambda y: c.flushed(y, 2**-126))
PLAIN.wrong(c.SPECIAL, "turns NaN into 0", after=c.no_nan)
PLAIN.wrong(
    c.SPECIAL,
    "reads NaN as masked",
    before=c.on("src", lambda x: np.where(np.isnan(x), -np.inf, x)),
)
PLAIN.wrong(c.PRECISION, "holds exponentials in f16", exp=lambda x: c.rounded(np.exp(x), "e"))
PLAIN.wrong(c.PRECISION, "adds 1e-5 to the sum", total=lambda x: c.total(x) + F32(1e-5))
LOG.wrong(c.PRECISION, "adds the log to the maximum", log=lambda x, m, n: x - (m + np.log(n)))
BACKWARD.wrong(c.SIZES, "adds up 1024 gradients", total=lambda x: c.total(x[..., :1024]))
BACKWARD.taking(dtype="f16", alg="logsoftmax").wrong(
    c.SUMS, "accumulates gradients in f16", total=partial(c.in_order, type=np.float16)
)
