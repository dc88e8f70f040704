import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mutants import common as c
from mutants.common import F32, FLOATS, Family


def window_sum(case, values, mode="constant"):
    half = (case.size - 1) // 2
    for axis in case.window_axes:
        padding = [(half, half) if at == axis else (0, 0) for at in range(values.ndim)]
        values = sliding_window_view(np.pad(values, padding, mode), 2 * half + 1, axis).sum(-1)
    return values


def by_prefix_sums(case, values):
    half, length = (case.size - 1) // 2, values.shape[1]
    sums = np.insert(values.cumsum(1), 0, 0, axis=1)
    ends = [np.clip(np.arange(length) + shift, 0, length) for shift in (half + 1, -half)]
    return sums[:, ends[0]] - sums[:, ends[1]]


def lrn(case, src, diff_dst=None, *, square=np.square, window_sum=window_sum, **constants):
    alpha, beta, k = (F32(constants.get(key, getattr(case, key))) for key in ("alpha", "beta", "k"))
    share = alpha / case.size ** len(case.window_axes)
    base = k + share * window_sum(case, square(src))
    if diff_dst is None:
        return src * base**-beta
    direct = diff_dst * base**-beta
    return direct - 2 * share * beta * src * window_sum(case, direct * src / base)


LRN = Family("lrn", lrn)
ANY = LRN.taking(size="*", alpha="*", beta="*", k="*")
ANY.taking(dtype=FLOATS, alg="*", dir="*").right("adds up each window")
ANY.wrong(c.PARAMETERS, "fixes beta", beta=0.75)
ANY.wrong(c.PARAMETERS, "fixes k", k=1)
ANY.taking(dir="bwd_data").wrong(c.PARAMETERS, "fixes k in the gradient", k=1)
LRN.wrong(
    c.FORMULA, "wraps around the channels", window_sum=lambda case, x: window_sum(case, x, "wrap")
)
LRN.wrong(c.SUMS, "subtracts prefix sums", window_sum=by_prefix_sums)
LRN.taking(dtype="f16").wrong(
    c.STATISTICS,
    "lets squares overflow f16",
    square=lambda x: np.where(x * x > 65504, np.inf, x * x),
)
LRN.wrong(
    c.SIZES,
    "cuts windows at every 256th channel",
    window_sum=lambda case, x: np.concatenate(
        [window_sum(case, x[:, at : at + 256]) for at in range(0, x.shape[1], 256)], 1
    ),
)
LRN.wrong(c.SIZES, "stops after 2^16 elements", after=c.stops_at(2**16))
