"""Mistakes written after the fills and batches were tuned to the others, to measure them afresh."""

from functools import partial

import numpy as np
from scipy.special import expit

from mutants import common as c
from mutants import elementwise, llm, movement, norms, pool, products, reduction, sdpa, softmax
from mutants.common import F32, HALVES, Family

F16_SOFTMAX, BF16_SOFTMAX = (softmax.PLAIN.taking(dtype=dtype) for dtype in HALVES)
to_f16, to_bf16 = (partial(c.rounded, type=type) for type in HALVES.values())

BF16_SOFTMAX.wrong(c.PRECISION, "rounds the sum to bf16", total=lambda x: to_bf16(c.total(x)))
F16_SOFTMAX.wrong(
    c.MASKS, "clamps logits to 50000 either way", before=c.on("src", lambda x: x.clip(-5e4, 5e4))
)
softmax.PLAIN.taking(axis="1").wrong(
    c.SIZES,
    "takes 256 channels of an image",
    total=lambda x: c.total(x[..., :256] if x.ndim > 2 else x),
)
softmax.BACKWARD.taking(dtype="bf16").wrong(
    c.SIZES, "adds up 2^15 gradients", total=lambda x: c.total(x[..., : 2**15])
)

LNORM = Family("lnorm", norms.norm, {"flags": "CH"})
LNORM.wrong(
    c.STATISTICS,
    "shifts by the first element, then takes one pass in f16",
    statistics=lambda x: (
        norms.average(x),
        to_f16(norms.one_pass(x - x[:, :1])[1]),
    ),
)
LNORM.taking(dtype="bf16").wrong(
    c.PRECISION,
    "keeps the mean in bf16",
    affine=lambda x, mean, *rest: norms.affine(x, to_bf16(mean), *rest),
)
LNORM.taking(flags="C").wrong(
    c.PARAMETERS, "takes eps as 1e-6", inverse=lambda v, e: norms.inverse(v, 1e-6)
)
Family("bnorm", norms.norm, {"flags": "GCH", "eps": "*"}).wrong(
    c.PARAMETERS, "fixes eps with given statistics", inverse=lambda v, e: norms.inverse(v, 1e-5)
)
Family("gnorm", norms.norm, {"flags": "CH", "dtype": "f16"}).wrong(
    c.SUMS,
    "lets the sum behind a mean overflow f16",
    statistics=norms.averaging(total=lambda x: c.total(x).clip(-65504, 65504)),
)

pool.MAX.taking(dtype="f16").wrong(
    c.SIZES, "indexes a plane in 15 bits", sources=lambda w: np.fmod(c.window_sources(w), 2**15)
)
pool.AVERAGE.taking(alg="avg_np").wrong(
    c.SIZES, "counts taps in a byte", divisor=lambda case, places: pool.divisor(case, places) % 256
)
pool.AVERAGE.taking(dtype="s8").wrong(
    c.TIES, "adds half the count and shifts", store=c.storing(lambda x: np.floor(x + 0.5))
)

reduction.SUM.taking(dtype="bf16").wrong(
    c.SUMS,
    "adds the sums of blocks of 4096 in bf16",
    total=lambda x: c.in_order(np.add.reduceat(x, range(0, x.shape[1], 4096), 1), HALVES["bf16"]),
)
reduction.MIN.taking(dtype="u8").wrong(
    c.MASKS, "starts a u8 minimum at 127", bottom=lambda x: np.minimum(reduction.bottom(x), 127)
)
reduction.NORM.wrong(
    c.PARAMETERS, "always adds 1e-12 under the root", eps=lambda x, eps: x + F32(1e-12)
)

products.MATMUL.taking(dtype="s8:s8:s32").wrong(
    c.SIZES, "counts int8 terms in 15 bits", dot=partial(products.first_terms, count=2**15)
)
products.MATMUL.taking(dtype="f16").wrong(
    c.MASKS,
    "saturates where f16 overflows",
    after=lambda y: np.where(np.isinf(y), y, y.clip(-65504, 65504)),
)
products.CONV.taking(groups="*").wrong(
    c.SIZES, "indexes input channels with a byte", before=c.on("src", c.index_wraps(256, 1))
)

elementwise.function("logistic").wrong(
    c.SPECIAL, "gives 0 below -20", f=lambda x, a, b: np.where(x < -20, 0, expit(x))
)
elementwise.function("elu", dtype="f16").wrong(
    c.PARAMETERS,
    "takes alpha as at most 1",
    f=lambda x, a, b: np.where(x > 0, x, min(a, 1) * np.expm1(x)),
)
elementwise.operator("max", "s32").wrong(
    c.PRECISION,
    "compares by a difference that wraps",
    f=lambda x, y: np.where(np.int32(x - y) > 0, x, y),
)
movement.conversion("f16:f32").wrong(
    c.SPECIAL, "reads Inf as 65536", f=lambda x: F32(x).clip(-65536, 65536)
)

sdpa.CAUSAL.taking(dtype="bf16").wrong(
    c.SIZES,
    "compares positions in bf16",
    visible=lambda case, lengths: (
        to_bf16(np.arange(case.shape[1][2])) <= to_bf16(np.arange(case.shape[0][2]))[:, None]
    ),
)
sdpa.SDPA.taking(dtype="f16").wrong(
    c.SUMS,
    "adds up weights in f16",
    mix=partial(sdpa.normalised, total=partial(c.in_order, type="e")),
)
llm.F16_NORM.wrong(
    c.SUMS, "lets the sum of squares overflow f16", total=lambda x: np.minimum(c.total(x), 65504)
)
