"""cast, where, reorder, concat and shuffle."""

import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family

BF16 = HALVES["bf16"]


def cast(case, src, f=None):
    format = case.dtype[1]
    if f:
        return f(src).astype(format.dtype)
    if format.is_float or not case.dtype[0].is_float:
        return src.astype(format.dtype)
    return c.store(src, format, np.rint if case.mode == "rint" else np.trunc)


def conversion(dtype, **takes):
    return Family("cast", cast, {"dtype": dtype, **takes}, widens=False)


def bf16_by_bits(x, bias):
    bits = x.view(np.uint32)
    return ((bits + bias(bits)) >> 16).astype(np.uint16).view(BF16)


TO_F16, TO_BF16 = conversion("f32:f16"), conversion("f32:bf16")
TO_S8 = conversion("f32:s8", rounding="rint", saturate="true")
conversion(["f32:f16", "f32:bf16", "f16:f32", "f64:f16", "s64:f32"]).right("NumPy's conversions")
TO_S8.right("rounds, then clamps")
TO_F16.wrong(c.SPECIAL, "flushes subnormal results", f=lambda x: c.flushed(x, 2**-14))
TO_F16.wrong(
    c.MASKS, "overflows from 65504 on", f=lambda x: np.where(abs(x) > 65504, x * np.inf, x)
)
TO_F16.wrong(c.SIZES, "stops after 2^16 elements", after=c.stops_at(2**16))
TO_BF16.wrong(
    c.TIES,
    "rounds halves away from 0",
    f=lambda x: np.where(np.isnan(x), x, bf16_by_bits(x, lambda bits: 0x8000)),
)
TO_BF16.wrong(
    c.SPECIAL,
    "rounds a NaN as a number",
    f=lambda x: bf16_by_bits(x, lambda bits: 0x7FFF + (bits >> 16 & 1)),
)
conversion("f64:f16").wrong(c.TIES, "rounds f64 by way of f32", f=F32)
conversion("s64:f32").wrong(c.TIES, "rounds s64 by way of f64", f=np.float64)
conversion("f32:f8_e4m3").wrong(c.TIES, "rounds to FP8 by way of f16", f=np.float16)
TO_S8.wrong(c.MASKS, "clamps at -127", f=lambda x: np.rint(c.no_nan(x)).clip(-127, 127))
TO_S8.wrong(
    c.TIES, "adds a half and floors", f=lambda x: np.floor(c.no_nan(x) + 0.5).clip(-128, 127)
)
conversion("f32:s32", rounding="rint", saturate="true").wrong(
    c.MASKS, "clamps in f32", f=lambda x: np.rint(c.no_nan(x)).clip(-(2**31), 2**31 - 128)
)


def where(case, cond, src0, src1, f=np.where, is_true=lambda cond: cond != 0):
    return f(is_true(cond), src0, src1).astype(src0.dtype)


WHERE = Family("where", where, widens=False)
WHERE.taking(dtype=[*FLOATS, "s8", "s64"], sources="*").right("NumPy's where")
WHERE.wrong(c.SPECIAL, "blends by arithmetic", f=lambda m, x, y: x * m + y * ~m)
WHERE.wrong(c.FORMULA, "takes only positive bytes as true", is_true=lambda cond: cond > 0)
WHERE.wrong(c.SIZES, "indexes in 16 bits", before=c.on("cond", c.index_wraps(2**16)))
WHERE.taking(dtype="s64").wrong(
    c.PRECISION, "moves s64 as f64", f=lambda m, x, y: np.where(m, x, y).astype(float)
)


def reorder(case, src, src_scale=None, dst_scale=None, src_zero=None, dst_zero=None, add=np.add):
    values = src if src_zero is None else F32(src) - F32(src_zero)
    values = values if src_scale is None else F32(values) * src_scale
    values = values if dst_scale is None else F32(values) / dst_scale
    return values if dst_zero is None else add(F32(values), F32(dst_zero))


REORDER = Family("reorder", reorder, {"layout": "*"})
QUANTISE = REORDER.taking(dtype="f32:s8", scales="*")
REORDER.taking(dtype="*", scales="*", zero_points="*").right("scales step by step")
REORDER.wrong(c.SIZES, "indexes in 16 bits", before=c.on("src", c.index_wraps(2**16)))
REORDER.taking(dtype="s32").wrong(c.PRECISION, "moves s32 as f32", after=F32)
REORDER.taking(dtype="f32:bf16").wrong(c.PRECISION, "truncates to bf16", store=c.truncating)
QUANTISE.wrong(c.TIES, "rounds halves away from 0", store=c.storing(c.half_away))
QUANTISE.wrong(c.MASKS, "clamps at -127", after=lambda x: np.maximum(x, -127))
QUANTISE.wrong(
    c.SIZES,
    "indexes scales with a byte",
    before=lambda inputs: {
        r: c.index_wraps(256)(x) if r != "src" else x for r, x in inputs.items()
    },
)
QUANTISE.taking(zero_points="*").wrong(
    c.MASKS, "saturates before the zero point", add=lambda x, zero: x.clip(-128, 127) + zero
)


def concat(case, join=np.concatenate, **sources):
    return join([sources[role] for role in case.sources], case.axis)


def some_sources(parts, axis, count):
    return np.concatenate([*parts[:count], *map(np.zeros_like, parts[count:])], axis)


CONCAT = Family("concat", concat)
CONCAT.taking(dtype=[*FLOATS, "s8", "s32"], axis="*", layout="*").right("NumPy's concatenate")
CONCAT.wrong(c.SIZES, "takes 32 sources", join=lambda x, axis: some_sources(x, axis, 32))
CONCAT.wrong(c.SIZES, "keeps offsets in a byte", after=c.index_wraps(256, 1))
CONCAT.wrong(c.SIZES, "keeps offsets in 16 bits", after=c.index_wraps(2**16, 1))
CONCAT.taking(dtype="s32").wrong(c.PRECISION, "moves s32 as f32", after=F32)
CONCAT.wrong(
    c.FORMULA,
    "stops at an empty source",
    join=lambda x, axis: some_sources(x, axis, [*(p.size for p in x), 0].index(0)),
)


def shuffle(case, src, order=lambda places: places):
    places = np.arange(case.shape[case.axis]).reshape(-1, case.group).T.ravel()
    return src.take(order(places), case.axis)


SHUFFLE = Family("shuffle", shuffle)
SHUFFLE.taking(dtype=[*FLOATS, "s8", "s32"], axis="*", layout="*").right("takes by a table")
SHUFFLE.wrong(c.FORMULA, "applies the inverse", order=np.argsort)
SHUFFLE.wrong(c.SIZES, "keeps its table in bytes", order=np.uint8)
SHUFFLE.wrong(c.SIZES, "keeps its table in 16 bits", order=np.uint16)
SHUFFLE.wrong(c.SPECIAL, "flushes subnormals", after=lambda x: c.flushed(x, 2**-126))
