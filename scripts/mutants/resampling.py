import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family


def centres(size, new_size):
    return (np.arange(new_size, dtype=F32) + F32(0.5)) * size / new_size


def blend(left, right, share):
    return left * (1 - share) + right * share


def resample(case, src, *, centres=centres, blend=blend, nearest=np.floor, hold=F32):
    values = F32(src)
    for axis in range(2, src.ndim):
        size, lines = src.shape[axis], np.moveaxis(values, axis, -1)
        at = centres(size, case.shape[1][axis])
        if case.alg == "nearest":
            lines = lines.take(nearest(at).astype(int), -1, mode="clip")
        else:
            at = np.clip(at - F32(0.5), 0, size - 1)
            left, right = (lines[..., end(at).astype(int)] for end in (np.floor, np.ceil))
            lines = hold(blend(left, right, F32(at % 1)))
        values = np.moveaxis(lines, -1, axis)
    return values


def backward(case, diff_dst, add=np.add.at):
    values = diff_dst
    for axis in range(2, values.ndim):
        lines, size = np.moveaxis(values, axis, 0), case.shape[0][axis]
        sums = np.zeros((size, *lines.shape[1:]), F32)
        add(sums, centres(size, len(lines)).astype(int), lines)
        values = np.moveaxis(sums, 0, axis)
    return values


NEAREST = Family("resampling", resample)
LINEAR = NEAREST.taking(alg="linear")
GRADIENT = Family("resampling", backward, {"dir": "bwd_data"})
ANY = NEAREST.taking(alg="*", dtype=[*FLOATS, "s8", "u8"])
ANY.right("multiplies, then divides coordinates")
ANY.right("rounds the ratio first", centres=lambda n, m: centres(m, m) * F32(n / m))
GRADIENT.taking(dtype=FLOATS).right("adds gradients in order")

NEAREST.wrong(c.FORMULA, "leaves out the half pixel", centres=lambda n, m: np.arange(m) * n / m)
NEAREST.wrong(c.TIES, "takes the lower pixel at a tie", nearest=lambda at: np.ceil(at) - 1)
NEAREST.wrong(c.SIZES, "holds coordinates in 16 bits", nearest=lambda at: at.astype(int) % 2**16)
NEAREST.wrong(
    c.SIZES,
    "steps in 16.16 fixed point",
    centres=lambda n, m: (np.arange(m) + 0.5) * -(-(n << 16) // m) / 2**16,
)
NEAREST.wrong(c.SIZES, "stops after 65535 channels", after=c.stops_at(65535, 1))
for dtype, type in HALVES.items():
    NEAREST.taking(dtype=dtype).wrong(
        c.SIZES,
        f"holds an index in {dtype}",
        "pytorch/pytorch#89210",
        nearest=lambda at, type=type: np.nan_to_num(c.rounded(np.floor(at), type), posinf=0),
    )
LINEAR.wrong(c.FORMULA, "aligns corners", centres=lambda n, m: np.linspace(0.5, n - 0.5, m))
LINEAR.taking(dtype="u8").wrong(c.TIES, "rounds halves up", store=c.storing(c.half_away))
LINEAR.taking(dtype="u8").wrong(c.PRECISION, "rounds between the axes", hold=np.rint)
LINEAR.taking(dtype="f16").wrong(
    c.PRECISION,
    "holds weights in f16",
    blend=lambda a, b, share: blend(a, b, c.rounded(share, "e")),
)
GRADIENT.wrong(c.FORMULA, "overwrites gradients", add=np.ndarray.__setitem__)
GRADIENT.taking(dtype="bf16").wrong(c.SUMS, "accumulates in bf16", add=c.add_in_bf16)
