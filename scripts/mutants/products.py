"""matmul, ip, conv and deconv, which all come down to one product of matrices."""

from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

import opval
from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family, window_sources


def dot(a, b):
    return a @ b if a.dtype == F32 else a.astype(float) @ b.astype(float)


def in_blocks(a, b, block=64, hold=lambda sums: sums):
    sums = F32(0) * (a[..., :0] @ b[..., :0, :])
    for at in range(0, a.shape[-1], block):
        sums = hold(sums + dot(a[..., at : at + block], b[..., at : at + block, :]))
    return sums


def relu(x, slope):
    return np.where(x > 0, x, x * F32(slope)) if slope else np.maximum(x, 0)


def finish(case, sums, *, bias=None, dst=None, relu=relu, add=np.add, quantise=None, **quantities):
    for role in ("src", "wei"):
        if (scale := quantities.get(f"{role}_scale")) is not None:
            sums = F32(sums) * scale.reshape(case.scale_shape(role))
    sums = sums if bias is None else add(F32(sums), bias)
    for step in case.post_ops:
        if isinstance(step, opval.Sum):
            sums = F32(sums) + F32(step.scale) * (F32(dst) - step.zero_point)
        else:
            sums = relu(F32(sums), step.alpha)
    if quantities.keys() & {"dst_scale", "dst_zero"}:
        scaled, zero = F32(sums) / quantities.get("dst_scale", 1), quantities.get("dst_zero", 0)
        return quantise(scaled, zero) if quantise else scaled + F32(zero)
    return sums


def centred(values, zero):
    return values if zero is None else values.astype(np.int32) - zero


def matmul(case, src, wei, *, dot=dot, src_zero=None, wei_zero=None, **rest):
    if case.driver == "ip":
        src, wei = src.reshape(len(src), -1), wei.reshape(len(wei), -1).T
    return finish(case, dot(centred(src, src_zero), centred(wei, wei_zero)), **rest)


def conv(case, src, wei, *, dot=dot, sources=window_sources, src_zero=None, pads_raw=False, **rest):
    places, groups = sources(case.window), case.groups
    src, kernels = (
        centred(src, src_zero),
        wei.reshape(groups, -1, case.shape[1][1], places.shape[1]),
    )
    if case.transposed:
        columns = src.reshape(len(src), groups, -1, len(places)).swapaxes(2, 3)
        terms = dot(columns, kernels.swapaxes(1, 2).reshape(groups, kernels.shape[2], -1))
        terms = terms.reshape(*terms.shape[:3], -1, places.shape[1]).swapaxes(2, 3)
        sums = c.scatter(
            terms.reshape(len(src), -1, *places.shape), places, prod(case.window.image)
        )
    else:
        seen = c.gather(src, places, -src_zero.item() if pads_raw and src_zero is not None else 0)
        seen = seen.reshape(len(src), groups, -1, *places.shape).swapaxes(2, 3)
        rows = kernels.reshape(*kernels.shape[:2], -1)
        sums = dot(seen.reshape(*seen.shape[:3], -1), rows.swapaxes(1, 2)).swapaxes(2, 3)
    return finish(case, sums.reshape(case.tensors["dst"].shape), **rest)


def weights_gradient(case, src, diff_dst, *, dot=dot, total=c.total):
    rows = diff_dst.swapaxes(0, 1).reshape(diff_dst.shape[1], -1)
    if case.driver == "conv":
        src = c.gather(src, window_sources(case.window)).swapaxes(1, 2)
    return {"diff_wei": dot(rows, src.reshape(rows.shape[1], -1)), "diff_bias": total(rows)}


def first_terms(a, b, count):
    return dot(a[..., :count], b[..., :count, :])


def cut_short(a, b, mask):
    return c.masked_bits(a, mask) @ c.masked_bits(b, mask)


def skipping_zeros(a, b):
    terms = a[..., None] * b[..., None, :, :]
    return np.where(b[..., None, :, :] == 0, 0, terms).sum(-2)


def saturating_pairs(a, b):
    return sum(
        dot(a[..., at : at + 2], b[..., at : at + 2, :]).clip(-(2**15), 2**15 - 1)
        for at in range(0, a.shape[-1], 2)
    )


GEOMETRY = {"stride": "*", "pad": "*"}
FAMILIES = {
    "matmul": Family("matmul", matmul),
    "ip": Family("ip", matmul),
    "conv": Family("conv", conv, GEOMETRY),
    "deconv": Family("deconv", conv, GEOMETRY),
}
for driver, plain in FAMILIES.items():
    int8 = plain.taking(dtype="u8:s8:s32")
    every = plain.taking(dtype=[*FLOATS, "u8:s8:s32", "s8:s8:s32"], bias="*")
    if driver in ("conv", "deconv"):
        every = every.taking(groups="*", dilation="*", pad_end="*")
    every.right("adds up blocks of 64", dot=in_blocks)
    every.right("adds backwards", dot=lambda a, b: dot(a[..., ::-1], b[..., ::-1, :]))

    plain.wrong(
        c.PRECISION,
        "cuts its factors to TF32",
        "triton-lang/triton#4574",
        dot=partial(cut_short, mask=0xFFFFE000),
    )
    for dtype, type in HALVES.items():
        plain.taking(dtype=dtype).wrong(
            c.SUMS,
            f"holds sums in {dtype} between blocks of 1024",
            "pytorch/pytorch#188998",
            dot=lambda a, b, type=type: (
                in_blocks(a, b, 1024, partial(c.rounded, type=type))
                if a.shape[-1] > 1024
                else a @ b
            ),
        )
    int8.wrong(c.SUMS, "adds int8 products as f32", dot=partial(in_blocks, hold=F32))
    int8.taking(dtype="s8:s8:s32").wrong(
        c.SUMS, "passes an s32 result through f32", "uxlfoundation/oneDNN#3435", after=F32
    )
    int8.wrong(c.SUMS, "saturates pairs of products at 16 bits", dot=saturating_pairs)
    plain.wrong(c.SIZES, "adds up 2^16 terms", dot=partial(first_terms, count=2**16))
    plain.wrong(c.SIZES, "stops after 65535 rows or images", after=c.stops_at(65535, 0))
    plain.wrong(c.SIZES, "stops after 2^16 columns", after=c.stops_at(2**16, -1))
    plain.taking(bias="f32").wrong(
        c.SIZES, "indexes the bias with a byte", before=c.on("bias", c.index_wraps(256))
    )
    plain.wrong(c.SPECIAL, "skips weights of 0, even against Inf", dot=skipping_zeros)
    plain.taking(dtype="f16").wrong(
        c.SPECIAL, "flushes f16 subnormals", before=c.on("src", lambda x: c.flushed(x, 2**-14))
    )
    plain.taking(dtype="bf16", bias="*").wrong(
        c.PRECISION,
        "rounds before the bias",
        add=lambda sums, bias: c.rounded(sums, HALVES["bf16"]) + bias,
    )
    plain.taking(post_ops="relu*", when=lambda case: len(case.post_ops) == 1).wrong(
        c.PARAMETERS,
        "takes leaky ReLU as max(x, slope * x)",
        relu=lambda x, a: np.maximum(x, a * x),
    )
    quantised = plain.taking(dtype=["s8", "u8:s8:u8"], scales="*", bias="*")
    quantised.wrong(c.TIES, "rounds halves away from 0", store=c.storing(c.half_away))
    quantised.wrong(c.MASKS, "wraps instead of saturating", store=c.wrapping)

MATMUL, CONV = FAMILIES["matmul"], FAMILIES["conv"]
TF32 = MATMUL.taking(fpmath="tf32")
TF32.right("cuts its factors to TF32", dot=partial(cut_short, mask=0xFFFFE000))
TF32.wrong(c.PRECISION, "cuts TF32 factors to bf16", dot=partial(cut_short, mask=0xFFFF0000))
MATMUL.wrong(
    c.SIZES,
    "stops after 65535 matrices",
    after=lambda y: c.stops_at(65535, 0)(y) if y.ndim > 2 else y,
)
MATMUL.wrong(
    c.FORMULA,
    "broadcasts the batch of wei by its flat index",
    dot=lambda a, b: (
        a @ np.resize(b, np.broadcast_shapes(a.shape[:-2], b.shape[:-2]) + b.shape[-2:])
    ),
)
MATMUL.taking(dtype=["s8", "u8:s8:u8"], scales="*", zero_points="*").wrong(
    c.TIES,
    "saturates before it adds the zero point",
    quantise=lambda x, zero: x.clip(-128, 127) + F32(zero),
)
CONV.taking(dtype="u8:s8:f32", zero_points="*").wrong(
    c.PARAMETERS, "pads with 0 and not the zero point", pads_raw=True
)
CONV.wrong(
    c.FORMULA,
    "reads the next row for the padding on the right",
    "uxlfoundation/oneDNN#5080",
    sources=lambda w: window_sources(w, lambda at, size: np.where(at == size, 0, at)),
)
for driver in ("conv", "deconv"):
    FAMILIES[driver].taking(dilation="*").wrong(
        c.PARAMETERS,
        "uses the first dilation for every axis",
        sources=lambda w: window_sources(replace(w, dilation=w.dilation[:1] * 3)),
    )
    FAMILIES[driver].taking(pad_end="*").wrong(
        c.PARAMETERS,
        "swaps the padding at the two ends",
        sources=lambda w: window_sources(replace(w, padding=[pair[::-1] for pair in w.padding])),
    )
    FAMILIES[driver].wrong(
        c.SIZES,
        "holds coordinates in 16 bits",
        sources=lambda w: window_sources(w, lambda at, size: at.astype(np.int16).astype(int)),
    )
for driver, takes in (("ip", {}), ("conv", GEOMETRY)):
    gradient = Family(driver, weights_gradient, takes | {"dir": "bwd_weights", "bias": "*"})
    gradient.taking(dtype=FLOATS).right("adds gradients in lanes", dot=in_blocks, total=c.in_lanes)
    gradient.wrong(c.SIZES, "adds up 2^16 gradients", dot=partial(first_terms, count=2**16))
    gradient.taking(dtype="bf16").wrong(
        c.SUMS,
        "accumulates the bias's gradient in bf16",
        total=partial(c.in_order, type=HALVES["bf16"]),
    )
