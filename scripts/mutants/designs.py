"""Kernels that are inexact by design, each with its declaration, and mistakes made in them.

The first two follow ggml's CPU code as of 2025: flash attention on an f16 cache, and its products
of quantised weights.
"""

from dataclasses import replace
from functools import partial

import numpy as np

import opval
from mutants import common as c
from mutants import later, llm, norms, sdpa  # noqa: F401 (later adds to the mistakes)
from mutants.common import F32, FLOATS, HALVES, VARIANTS

f16, bf16 = (partial(c.rounded, type=type) for type in HALVES.values())


def key_by_key(scores, value, hold=f16, total=F32):
    """The running sum is rounded after each key, and again when a new maximum rescales it."""
    high, norm = np.full_like(scores[..., :1], -np.inf), F32(0)
    result = np.zeros((*scores.shape[:3], value.shape[3]), F32)
    highs = np.maximum.accumulate(scores, 3)
    safe = np.where(np.isneginf(highs), 0, highs)
    weights = np.exp(scores - safe)
    fades = np.exp(np.concatenate([high, highs[..., :-1]], 3) - safe)
    for at in range(scores.shape[3]):
        weight, fade = weights[..., at, None], fades[..., at, None]
        result = hold(hold(result * fade) + weight * value[:, :, at, None])
        norm = total(norm * fade + weight)
    return result / norm


def in_types(hold, *roles):
    return lambda inputs: inputs | {role: hold(inputs[role]) for role in roles}


def dequantised(src, block=32, scale=f16, to_integer=c.half_away, most=127, peak=np.abs):
    """Q8_0: it divides by the scale before that is rounded, and multiplies by it after."""
    blocks = src.reshape(len(src), -1, block or src.shape[1])
    step = c.top(peak(blocks)) / F32(most)
    codes = np.nan_to_num(to_integer(blocks * np.where(step == 0, 0, 1 / step))).clip(-128, 127)
    return (codes * scale(step)).reshape(src.shape)


def quantising(**steps):
    return lambda src, weights: dequantised(src, **steps) @ weights


def rounds_then_scales(hold):
    return lambda x, mean, factor, scale, shift: hold((x - mean) * factor) * scale + shift


def design(family, name, arithmetic, excused=(), **steps):
    """The kernel, and each mistake of its driver that it can make, under its declaration.

    `excused` names the mistakes that the declaration makes right, or keeps the data away from.
    """
    declared = family.taking(arithmetic=arithmetic)
    declared.right(name, **steps)
    family.wrong(c.PRECISION, f"{name}, and does not say so", **steps)
    for mistake in MISTAKES:
        takes = mistake.family.takes
        is_same = (
            mistake.family.function is family.function and mistake.family.driver == family.driver
        )
        if not is_same or any(map(mistake.name.startswith, excused)):
            continue
        both = steps | mistake.steps
        if "before" in steps and "before" in mistake.steps:
            both["before"] = lambda x, first=both["before"]: steps["before"](first(x))
        under = replace(mistake.family, takes=takes | {"arithmetic": arithmetic})
        under.wrong(mistake.kind, f"{name}, but {mistake.name}", **both)
    return declared


MISTAKES = [variant for variant in VARIANTS if variant.kind]

FLASH = opval.Arithmetic(
    intermediates=dict.fromkeys(["query", "key", "value", "accumulator"], "f16")
)
TO_F16 = in_types(f16, "query", "key", "value")
flash = design(
    sdpa.ANY,
    "has an f16 cache and sum",
    FLASH,
    ["accumulates in", "masks with -1e+09"],
    before=TO_F16,
    mix=key_by_key,
)
for mistake, steps in {
    "sums in bf16": {"mix": partial(key_by_key, hold=bf16)},
    "sums the weights in bf16": {"mix": partial(key_by_key, total=bf16)},
    "rounds the query to bf16": {"before": in_types(bf16, "query")},
    "holds scores in f16": {"hold": f16},
    "stops after 262 keys": {
        "mix": lambda scores, value: key_by_key(scores[..., :262], value[:, :, :262])
    },
}.items():
    flash.taking(dtype="f32").wrong(
        c.PRECISION, f"has an f16 cache and sum, but {mistake}", **{"mix": key_by_key} | steps
    )

EXCUSED_BY_SCORES = {
    "f16": ["lets scores overflow f16", "masks with -1e+09", "masks f16 with -65504"],
    "bf16": ["holds scores in bf16", "accumulates in f16"],
}
for dtype, hold in (("f16", f16), ("bf16", bf16)):
    design(
        sdpa.ANY,
        f"has scores and weights in {dtype}",
        opval.Arithmetic(intermediates={"scores": dtype, "weights": dtype}),
        EXCUSED_BY_SCORES[dtype],
        mix=lambda scores, value, hold=hold: sdpa.normalised(hold(scores), value, hold=hold),
        hold=hold,
    )
sdpa.ANY.taking(arithmetic=opval.Arithmetic(intermediates={"denominator": "f16"})).right(
    "sums the weights in f16", mix=partial(key_by_key, hold=F32, total=f16)
)


def scales_first(case, query, **rest):
    scaled = f16(query * F32(case.factor * np.log2(np.e))) * F32(np.log(2))
    return sdpa.attend(case, scaled, **rest, factor=lambda case: 1)


replace(sdpa.ANY, function=scales_first).taking(
    arithmetic=opval.Arithmetic(intermediates={"scaled_query": "f16"})
).right("rounds the scaled query")

Q8_0 = opval.Arithmetic(activations=opval.Quantisation("s8", block=32, scale="f16"))
q8_0 = design(llm.ANY, "quantises activations to Q8_0", Q8_0, dot=quantising())
for mistake, steps in {
    "truncates them": {"to_integer": np.trunc},
    "rounds their scale to bf16": {"scale": bf16},
    "scales by 128": {"most": 128},
    "forgets the sign of the largest": {"peak": np.asarray},
    "shares a scale among 256": {"block": 256},
}.items():
    q8_0.taking(format="q6_k" if "block" in steps else "q4_0").wrong(
        c.PRECISION, f"quantises activations to Q8_0, but {mistake}", dot=quantising(**steps)
    )
llm.ANY.taking(arithmetic=Q8_0).right("may quantise activations, and does not")
for formats, block in ((["q4_k", "q6_k"], 256), ("*", 0)):
    way = opval.Quantisation(block=block)
    llm.ANY.taking(format=formats, arithmetic=opval.Arithmetic(activations=way)).right(
        f"quantises {block or 'whole rows of'} activations with one f32 scale",
        dot=quantising(block=block, scale=F32, to_integer=np.rint),
    )


def q4_0_by_sums(case, src, wei):
    scales = np.array(wei, np.uint8).reshape(len(wei), -1, 18)[..., :2].copy().view("e")
    offsets = -8 * F32(scales[..., 0].T)

    def dot(src, weights):
        sums = f16(src.reshape(len(src), -1, 32).sum(2))
        return dequantised(src) @ (weights - offsets.repeat(32, 0)) + sums @ offsets

    return llm.qmatmul(case, src, wei, dot=dot)


c.Family("qmatmul", q4_0_by_sums).taking(
    arithmetic=opval.Arithmetic(activations=opval.Quantisation("s8", 32, "f16", sums="f16"))
).right("multiplies the offsets by f16 sums of activations")

for dtype, hold in (("f16", f16), ("bf16", bf16)):
    name = f"rounds to {dtype} before it scales"
    rounds = opval.Arithmetic(intermediates={"normalised": dtype})
    design(llm.NORM.taking(dtype=dtype, eps="*"), name, rounds, normalised=hold)
    lnorm = c.Family("lnorm", norms.norm).taking(dtype=dtype, flags=["CM", "CH"], eps="*")
    design(lnorm, name, rounds, ["rounds before the scale"], affine=rounds_then_scales(hold))
    design(
        llm.GLU.taking(dtype=dtype, alg="*", packed="*"),
        f"rounds the gate to {dtype}",
        opval.Arithmetic(intermediates={"activated": dtype}),
        hold=hold,
    )


def in_own_type(case, src, scale=None, shift=None):
    """Every step as a separate operator of a framework."""
    hold = partial(c.rounded, type=case.dtype[0].dtype)
    centred = src if "M" in case.flags else hold(src - hold(norms.average(src)))
    variance = hold(norms.average(hold(centred * centred)))
    scaled = hold(hold(centred * hold(1 / np.sqrt(hold(variance + case.eps)))) * scale)
    return scaled if shift is None else scaled + shift


for dtype in HALVES:
    steps = ["mean", "centred", "squares", "variance", "inverse_deviation", "normalised", "scaled"]
    c.Family("lnorm", in_own_type).taking(
        dtype=dtype,
        flags=["CM", "CH"],
        eps="*",
        arithmetic=opval.Arithmetic(intermediates=dict.fromkeys(steps, dtype)),
    ).right(f"rounds every step to {dtype}")


def rough_exp(x):
    """2^x by a cubic on the fraction, which errs by about 1e-4."""
    fraction, whole = np.modf(np.maximum(x, F32(-200)) * F32(np.log2(np.e)))
    fraction, whole = fraction + (fraction < 0), whole - (fraction < 0)
    cubic = 1 + fraction * (0.69514614 + fraction * (0.22756439 + fraction * 0.07711909))
    return cubic * np.exp2(whole)


def with_rough_exp(scores, value):
    weights = rough_exp(scores - c.top(scores))
    return weights / c.total(weights) @ value


ROUGH_EXP = opval.Arithmetic(accuracy={"exp": opval.Accuracy(relative=1.2e-4)})
design(sdpa.ANY, "has a cubic for exp", ROUGH_EXP, mix=with_rough_exp)
llm.GLU.taking(dtype=FLOATS, arithmetic=ROUGH_EXP).right(
    "has a cubic for exp", f=lambda x, alpha, beta: x / (1 + rough_exp(np.minimum(-x, 200)))
)
