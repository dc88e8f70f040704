from functools import partial
from math import prod

import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family


def bottom(x):
    return x.min(-1, keepdims=True)


def power(x, p):
    return np.abs(x) ** F32(p)


def reduce(
    case, src, *, total=c.total, top=c.top, bottom=bottom, count=lambda n: n, power=power, eps=None
):
    last = range(-len(case.axes), 0)
    x = np.moveaxis(src, case.axes, last).reshape(prod(case.shape[1]), -1)
    match case.alg:
        case "max" | "min":
            return (top if case.alg == "max" else bottom)(x)
        case "mul":
            return x.astype(F32).prod(1)
        case "sum" | "mean":
            return total(x) / (count(x.shape[1]) if case.alg == "mean" else 1)
    combine = eps or (np.maximum if case.alg.endswith("max") else np.add)
    result = combine(total(power(x.astype(F32), case.p)), F32(case.eps))
    return result if "power_p" in case.alg else result ** F32(1 / case.p)


SUM, MEAN, MAX, MIN, NORM = (
    Family("reduction", reduce, {"alg": alg})
    for alg in ("sum", "mean", "max", "min", "norm_lp_sum")
)
ANY = Family("reduction", reduce, {"dtype": FLOATS, "p": "*", "eps": "*"})
ANY.right("adds in order", total=c.in_order)
ANY.right("adds in lanes", total=c.in_lanes)
ANY.right("works in float64", total=lambda x: c.total(x.astype(float)))
MEAN.taking(dtype=["s8", "u8"]).right("adds integers as f32", total=c.in_order)

for dtype, type in HALVES.items():
    SUM.taking(dtype=dtype).wrong(
        c.SUMS, f"accumulates in {dtype}", total=partial(c.in_order, type=type)
    )
    MEAN.taking(dtype=dtype).wrong(
        c.SIZES, f"rounds the count to {dtype}", count=partial(c.rounded, type=type)
    )
MEAN.taking(dtype="f16").wrong(
    c.SUMS, "lets the sum of a mean overflow f16", total=lambda x: c.total(x).clip(-65504, 65504)
)
SUM.taking(dtype="s8:s32").wrong(c.SUMS, "adds in 16 bits", total=lambda x: x.sum(1, np.int16))
SUM.taking(dtype="u8:s32").wrong(c.SUMS, "adds bytes as f32", total=c.in_order)
MEAN.taking(dtype="u8").wrong(c.SUMS, "averages in 16 bits", total=lambda x: x.sum(1, np.uint16))
NORM.taking(p="*").wrong(
    c.SUMS,
    "loses an eighth of a long norm",
    total=lambda x: c.total(x) * (1 - (x.shape[1] > 2**16) / 8),
)
NORM.taking(dtype="f16").wrong(
    c.STATISTICS,
    "lets squares overflow f16",
    power=lambda x, p: np.where(x * x > 65504, np.inf, x * x),
)
NORM.taking(dtype="f16").wrong(
    c.SPECIAL, "lets squares underflow f16", power=lambda x, p: c.flushed(x * x, 2**-24)
)
NORM.taking(p="*").wrong(c.PARAMETERS, "fixes p at 2", power=lambda x, p: x * x)
NORM.taking(p="*").wrong(c.PARAMETERS, "leaves out abs", power=lambda x, p: x ** F32(p))
NORM.taking(alg="norm_lp_max", eps="*").wrong(c.PARAMETERS, "ignores eps", eps=lambda x, eps: x)
for start in (0, -65504, -1e30):
    name = f"starts the maximum at {start:g}"
    MAX.wrong(c.MASKS, name, top=lambda x, start=start: np.maximum(c.top(x), start))
MAX.wrong(
    c.MASKS,
    "starts the maximum at the lowest finite value",
    top=lambda x: np.maximum(c.top(x), np.finfo(F32).min),
)
MIN.taking(dtype="f16").wrong(
    c.MASKS, "starts the minimum at 1e4", bottom=lambda x: np.minimum(bottom(x), 1e4)
)
MAX.taking(dtype="s8").wrong(
    c.MASKS, "starts an s8 maximum at 0", top=lambda x: np.maximum(c.top(x), 0)
)
MAX.taking(dtype="s32").wrong(c.PRECISION, "compares s32 as f32", top=lambda x: c.top(F32(x)))
MAX.wrong(c.SIZES, "looks at 2^16 elements", top=lambda x: c.top(x[:, : 2**16]))
MIN.wrong(
    c.SIZES,
    "misses the last of a long row",
    bottom=lambda x: bottom(x[:, :-1] if x.shape[1] > 4096 else x),
)
SUM.wrong(c.SIZES, "adds up 2^16 elements", total=lambda x: c.total(x[:, : 2**16]))
SUM.wrong(c.SIZES, "stops after 65535 results", after=c.stops_at(65535))
MEAN.wrong(c.SIZES, "counts in 16 bits", count=lambda n: n % 2**16)
MEAN.taking(dtype="s8").wrong(c.TIES, "rounds halves away from 0", store=c.storing(c.half_away))
SUM.wrong(c.SPECIAL, "skips NaN", total=lambda x: c.total(c.no_nan(x)))
MAX.wrong(
    c.SPECIAL,
    "starts again after a NaN",
    "microsoft/onnxruntime#10514",
    top=lambda x: np.where(np.isnan(x).any(1), x[:, -1], x.max(1)),
)
