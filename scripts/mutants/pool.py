from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family, window_sources


def divisor(case, sources):
    return (sources >= 0).sum(1, keepdims=True) if case.alg == "avg_np" else sources.shape[1]


def pool(
    case, src, *, sources=window_sources, low=-np.inf, top=c.top, total=c.total, divisor=divisor
):
    places = sources(case.window)
    if case.alg == "max":
        return top(c.gather(src.astype(F32), places, low))
    return total(c.gather(src.astype(F32), places)) / F32(divisor(case, places))


def first(seen):
    return np.arange(seen.shape[-1]) == seen.argmax(-1, keepdims=True)


def tied(seen):
    return seen == c.top(seen)


def backward(case, diff_dst, src=None, *, winners=first, divisor=divisor, scatter=c.scatter):
    places = window_sources(case.window)
    gradient = diff_dst.reshape(*diff_dst.shape[:2], -1, 1)
    if case.alg == "max":
        shares = winners(c.gather(src, places, -np.inf))
        terms = np.where(shares, gradient * F32(shares), 0)
    else:
        terms = gradient / F32(np.maximum(divisor(case, places), 1)) + np.zeros(places.shape, F32)
    return scatter(terms, places, prod(case.window.image))


def overwriting(terms, places, size):
    image = np.zeros((*terms.shape[:2], size + 1), F32)
    *lead, place, tap = np.nonzero(terms)
    image[*lead, places[place, tap]] = terms[*lead, place, tap]
    return image[..., :-1]


def without_end_padding(case, sources):
    unpadded = replace(case.window, padding=((0, 0),) * len(case.window.image))
    before = (before for before, _ in case.window.padding)
    image = tuple(n + extra for n, extra in zip(case.window.image, before, strict=True))
    return (window_sources(replace(unpadded, image=image)) >= 0).sum(1, keepdims=True)


MAX = Family("pool", pool, {"stride": "*", "pad": "*"})
AVERAGE = MAX.taking(alg="avg_p")
MAX_GRADIENT = Family("pool", backward, {"stride": "*", "pad": "*", "dir": "bwd_data"})
AVERAGE_GRADIENT = MAX_GRADIENT.taking(alg="avg_np")

EVERYTHING = {"alg": "*", "dilation": "*", "pad_end": "*"}
MAX.taking(dtype=[*FLOATS, "s8", "u8"], **EVERYTHING).right("adds in order", total=c.in_order)
ANY_GRADIENT = MAX_GRADIENT.taking(dtype=FLOATS, **EVERYTHING)
ANY_GRADIENT.right("takes the first of equal maxima")
ANY_GRADIENT.right("takes the last of them", winners=lambda x: first(x[..., ::-1])[..., ::-1])
ANY_GRADIENT.right("shares among them", winners=lambda x: tied(x) / c.total(tied(x)))

MAX.wrong(c.MASKS, "pads with 0", low=0)
MAX.wrong(c.MASKS, "pads with -1e4", low=-1e4)
MAX.wrong(c.MASKS, "starts the maximum at -1e30", top=lambda x: np.maximum(c.top(x), -1e30))
MAX.wrong(
    c.MASKS,
    "starts the maximum at the lowest finite value",
    top=lambda x: np.maximum(c.top(x), np.finfo(F32).min),
)
MAX.taking(dtype="s8").wrong(c.MASKS, "pads s8 with -127", low=-127)
MAX.wrong(c.SIZES, "looks at 256 taps", top=lambda x: c.top(x[..., :256]))
MAX.wrong(
    c.SIZES,
    "indexes a plane in 16 bits",
    sources=lambda w: np.fmod(window_sources(w), 2**16),
)
MAX.wrong(c.SIZES, "stops after 65535 channels", after=c.stops_at(65535, 1))
MAX.taking(dilation="*").wrong(
    c.PARAMETERS,
    "ignores dilation",
    sources=lambda w: window_sources(replace(w, dilation=(1,) * 3)),
)
AVERAGE.taking(pad_end="*").wrong(
    c.PARAMETERS,
    "does not count the padding at the end",
    "microsoft/onnxruntime#24681",
    divisor=without_end_padding,
)
AVERAGE.taking(alg="avg_np").wrong(
    c.PARAMETERS, "always counts the padding", divisor=lambda case, places: places.shape[1]
)
for dtype, type in HALVES.items():
    AVERAGE.taking(dtype=dtype).wrong(
        c.SUMS, f"accumulates in {dtype}", total=partial(c.in_order, type=type)
    )
    AVERAGE.taking(dtype=dtype).wrong(
        c.SIZES,
        f"rounds the count to {dtype}",
        divisor=lambda case, places, type=type: c.rounded(places.shape[1], type),
    )
AVERAGE.taking(dtype="f16").wrong(
    c.SUMS, "lets a long sum overflow f16", total=lambda x: c.total(x).clip(-65504, 65504)
)
AVERAGE.taking(dtype="u8").wrong(c.SUMS, "adds in 16 bits", total=lambda x: c.total(x) % 2**16)
for dtype in ("s8", "u8"):
    AVERAGE.taking(dtype=dtype).wrong(
        c.TIES,
        f"rounds {dtype} halves away from 0",
        "uxlfoundation/oneDNN#560",
        store=c.storing(c.half_away),
    )
AVERAGE.wrong(c.SPECIAL, "skips NaN", total=lambda x: c.total(c.no_nan(x)))
MAX_GRADIENT.wrong(c.TIES, "sends the gradient to every tied element", winners=tied)
MAX_GRADIENT.wrong(
    c.TIES, "sends it to none of them", winners=lambda x: tied(x) & (c.total(tied(x)) == 1)
)
MAX_GRADIENT.wrong(
    c.SIZES,
    "keeps the winning tap in a byte",
    winners=lambda x: np.arange(x.shape[-1]) == x.argmax(-1, keepdims=True) % 256,
)
MAX_GRADIENT.wrong(
    c.SIZES,
    "keeps the winner's place in 15 bits",
    scatter=lambda terms, places, size: c.scatter(terms, np.fmod(places, 2**15), size),
)
MAX_GRADIENT.wrong(c.FORMULA, "overwrites where windows overlap", scatter=overwriting)
MAX_GRADIENT.wrong(
    c.MASKS, "finds no winner below -1e4", winners=lambda x: first(x) & (c.top(x) > -1e4)
)
AVERAGE_GRADIENT.taking(dtype="f16").wrong(
    c.SIZES,
    "lets the count overflow f16",
    "ROCm/MIOpen#2344",
    divisor=lambda case, places: np.where((n := divisor(case, places)) > 65504, np.inf, n),
)
