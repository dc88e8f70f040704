from functools import partial

import numpy as np

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family


def repeated(values, times):
    return np.repeat(values, times, 1)


def capped(scores, cap):
    return cap * np.tanh(scores / cap)


def unpaged(pool, pages):
    return pool[pages].swapaxes(1, 2).reshape(len(pages), pool.shape[1], -1, pool.shape[3])


def visible(case, lengths, shift=lambda keys, queries: keys - queries, window=lambda size: size):
    queries, keys = case.shape[0][2], np.arange(case.shape[1][2])
    lengths = len(keys) if lengths is None else lengths.reshape(-1, 1, 1, 1)
    if not case.mask.startswith("causal"):
        return keys < lengths
    own = np.arange(queries)[:, None] + (shift(lengths, queries) if case.mask != "causal" else 0)
    return (keys <= own) & (keys > own - (window(case.window) if case.window else np.inf))


def normalised(scores, value, peak=c.top, total=c.total, hold=F32):
    weights = np.exp(scores - peak(scores))
    return hold(weights / total(weights)) @ value


def online(scores, value, block=64, is_guarded=True, rescales=True, hold=F32):
    high, norm, result = F32(-np.inf), F32(0), F32(0)
    for at in range(0, scores.shape[3], block):
        part = scores[..., at : at + block]
        new = np.maximum(high, c.top(part))
        safe = np.where(np.isneginf(new) & is_guarded, 0, new)
        weights, fade = np.exp(part - safe), np.exp(high - safe)
        norm, high = norm * fade + c.total(weights), new
        result = hold(result * (fade if rescales else 1) + weights @ value[:, :, at : at + block])
    return result / norm


def scores_of(case, query, key, mask, is_seen, hold=F32, factor=None, cap=capped, low=-np.inf):
    scores = hold(query @ key.swapaxes(2, 3)) * F32(factor(case) if factor else case.factor)
    scores = cap(scores, F32(case.softcap)) if case.softcap else scores
    return np.where(is_seen, scores, F32(low)) if mask is None else scores + mask


def attend(
    case, query, key, value, mask=None, lengths=None, pages=None, *,
    share=repeated, unpaged=unpaged, visible=visible, mix=normalised, **scoring,
):  # fmt: skip
    if pages is not None:
        key, value = (unpaged(each, pages)[:, :, : case.shape[1][2]] for each in (key, value))
    key, value = (share(each, query.shape[1] // key.shape[1]) for each in (key, value))
    return mix(scores_of(case, query, key, mask, visible(case, lengths), **scoring), value)


def backward(
    case, query, key, value, diff_dst, mask=None, *,
    visible=visible, peak=c.top, total=c.total, merge=np.sum,
    factor=None, slope=lambda t: 1 - t * t,
):  # fmt: skip
    sharing = query.shape[1] // key.shape[1]
    key, value = repeated(key, sharing), repeated(value, sharing)
    scores = scores_of(case, query, key, mask, visible(case, None))
    weights = np.exp(scores - peak(scores))
    weights /= c.total(weights)
    of_weights = diff_dst @ value.swapaxes(2, 3)
    of_scores = weights * (of_weights - total(weights * of_weights))
    if case.softcap:
        of_scores *= slope(scores_of(case, query, key, None, True) / F32(case.softcap))
    of_scores *= F32(factor(case) if factor else case.factor)

    def merged(heads):
        return merge(heads.reshape(len(heads), -1, sharing, *heads.shape[2:]), 2)

    return {
        "diff_query": of_scores @ key,
        "diff_key": merged(of_scores.swapaxes(2, 3) @ query),
        "diff_value": merged(weights.swapaxes(2, 3) @ diff_dst),
    }


def usual_factor(case):
    return case.shape[0][3] ** -0.5


SDPA, GRADIENT = Family("sdpa", attend), Family("sdpa", backward, {"dir": "bwd"})
CAUSAL, MASKED = SDPA.taking(mask="causal"), SDPA.taking(mask="additive")
WINDOW = CAUSAL.taking(window="*")
PADDED, PAGED = SDPA.taking(cache="padded"), SDPA.taking(cache="paged")
EVERYTHING = {"dtype": FLOATS, "mask": "*", "scale": "*", "window": "*", "softcap": "*"}

ANY = SDPA.taking(cache="*", page="*", layout="*", **EVERYTHING)
ANY.right("normalises first")
ANY.right("is online, in blocks of 64", mix=online)
ANY.taking(dtype="f16").right(
    "rounds its weights", mix=partial(normalised, hold=partial(c.rounded, type="e"))
)
GRADIENT.taking(**EVERYTHING).right("works out the weights again")

SDPA.wrong(c.FORMULA, "tiles the heads of a group", share=lambda x, n: np.tile(x, (1, n, 1, 1)))
SDPA.wrong(
    c.FORMULA, "does not rescale between blocks", mix=partial(online, block=256, rescales=False)
)
SDPA.taking(scale="*").wrong(c.PARAMETERS, "ignores the scale", factor=usual_factor)
SDPA.wrong(
    c.PARAMETERS, "scales by the features of value", factor=lambda case: case.shape[2][3] ** -0.5
)
SDPA.wrong(
    c.MASKS,
    "starts the maximum at 0",
    mix=partial(normalised, peak=lambda x: np.maximum(c.top(x), 0)),
)
SDPA.taking(dtype="f16").wrong(
    c.MASKS, "lets scores overflow f16", hold=lambda x: np.where(abs(x) > 65504, x * np.inf, x)
)
SDPA.taking(dtype="bf16").wrong(
    c.PRECISION, "holds scores in bf16", hold=partial(c.rounded, type=HALVES["bf16"])
)
for dtype, type in HALVES.items():
    SDPA.taking(dtype=dtype).wrong(
        c.SUMS, f"accumulates in {dtype}", mix=partial(online, hold=partial(c.rounded, type=type))
    )
SDPA.wrong(c.SIZES, "reads 2048 values", before=c.on("value", c.stops_at(2048, 2)))
SDPA.wrong(c.SIZES, "reads 128 features", before=c.on("query", c.stops_at(128, 3)))
SDPA.wrong(c.SIZES, "indexes keys in 16 bits", before=c.on("key", c.index_wraps(2**16, 2)))
CAUSAL.wrong(c.SIZES, "stops after 256 queries", after=c.stops_at(256, 2))
SDPA.wrong(c.SPECIAL, "turns NaN into 0", after=c.no_nan)
SDPA.taking(mask="causal_end").wrong(
    c.MASKS,
    "lines the mask up at the start",
    visible=partial(visible, shift=lambda keys, queries: 0),
)
for low in (-1e4, -1e9):
    CAUSAL.wrong(c.MASKS, f"masks with {low:g}", low=low)
CAUSAL.taking(dtype="f16").wrong(c.MASKS, "masks f16 with -65504", low=-65504)
MASKED.wrong(c.MASKS, "gives NaN after a masked first block", mix=partial(online, is_guarded=False))
MASKED.wrong(
    c.MASKS,
    "takes the mask as true or false",
    before=c.on("mask", lambda m: np.where(m < -99, m, 0)),
)
MASKED.wrong(c.FORMULA, "uses the first sequence's mask", before=c.on("mask", lambda m: m[:1]))
WINDOW.wrong(
    c.PARAMETERS, "sees one key too many", visible=partial(visible, window=lambda n: n + 1)
)
WINDOW.wrong(
    c.SIZES, "holds the window in a byte", visible=partial(visible, window=lambda n: n % 256)
)
WINDOW.wrong(
    c.MASKS, "gives NaN for a block before the window", mix=partial(online, is_guarded=False)
)
CAPPED = SDPA.taking(softcap="*")
CAPPED.wrong(c.PARAMETERS, "fixes the cap at 50", cap=lambda x, cap: capped(x, 50))
CAPPED.wrong(c.FORMULA, "clamps instead of capping", cap=lambda x, cap: x.clip(-cap, cap))
CAPPED.wrong(
    c.MASKS,
    "lets exp overflow in the cap",
    cap=lambda x, cap: cap * np.expm1(2 * x / cap) / (np.exp(2 * x / cap) + 1),
)
PADDED.wrong(
    c.PARAMETERS,
    "uses the longest length for all",
    before=c.on("lengths", lambda n: 0 * n + n.max()),
)
PADDED.wrong(c.SIZES, "holds lengths in a byte", before=c.on("lengths", lambda n: n % 256))
PADDED.wrong(c.MASKS, "masks the padding with -1e4", low=-1e4)
PAGED.wrong(
    c.SIZES, "reads the whole last page", before=c.on("lengths", lambda n: -(-n // 16) * 16)
)
PAGED.wrong(c.FORMULA, "takes pages in order", before=c.on("pages", np.sort))
PAGED.wrong(
    c.SIZES, "holds page numbers in a byte", before=c.on("pages", lambda pages: pages % 256)
)
PAGED.taking(page="*").wrong(
    c.PARAMETERS,
    "reads 16 positions of a page",
    unpaged=lambda pool, pages: unpaged(c.index_wraps(16, 2)(pool), pages),
)
GRADIENT.wrong(c.FORMULA, "averages the gradients of a group", merge=np.mean)
GRADIENT.wrong(c.SIZES, "adds up 256 keys", total=lambda x: c.total(x[..., :256]))
GRADIENT.wrong(c.MASKS, "does not subtract the maximum", peak=lambda x: 0)
GRADIENT.taking(scale="*").wrong(
    c.PARAMETERS, "ignores the scale in the gradient", factor=usual_factor
)
GRADIENT.taking(softcap="*").wrong(c.FORMULA, "leaves out the cap's slope", slope=lambda t: 1)
GRADIENT.taking(mask="causal", window="*").wrong(
    c.PARAMETERS,
    "ignores the window in the gradient",
    visible=partial(visible, window=lambda n: np.inf),
)
