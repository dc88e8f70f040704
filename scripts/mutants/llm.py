"""rope, glu, add_rmsnorm, embedding, gather and qmatmul."""

from functools import partial

import numpy as np
from gguf import GGMLQuantizationType, dequantize
from scipy.special import expit

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family
from mutants.elementwise import FUNCTIONS, SLOPES, gelu_tanh
from mutants.products import in_blocks


def rates(case, base=None, pairs=None):
    return F32(base or case.base) ** (-np.arange(case.pairs, dtype=F32) / (pairs or case.pairs))


def rope(
    case,
    src=None,
    diff_dst=None,
    cos=None,
    sin=None,
    positions=None,
    *,
    rates=rates,
    hold=F32,
    back=-1,
):
    if positions is not None:
        angles = hold(F32(positions)[..., None] * rates(case))
        cos, sin = np.cos(angles), np.sin(angles)
    values, sin = (diff_dst.copy(), back * sin) if src is None else (src.copy(), sin)
    turned, cos, sin = values[..., : 2 * case.pairs], cos[:, None], sin[:, None]
    x, y = (
        np.split(turned, 2, 3) if case.pairing == "half" else (turned[..., ::2], turned[..., 1::2])
    )
    x[...], y[...] = x * cos - y * sin, y * cos + x * sin
    return values


ROPE = Family("rope", rope)
ANGLES = ROPE.taking(base="*")
ANY = ANGLES.taking(dtype=FLOATS, pairing="*", rotary="*", dir="*")
ANY.right("raises the base to a power")
ANY.right(
    "takes rates by exp",
    rates=lambda case: np.exp(
        np.arange(case.pairs, dtype=F32) * F32(-np.log(case.base) / case.pairs)
    ),
)
ANGLES.wrong(c.PARAMETERS, "fixes the base", rates=partial(rates, base=10000))
ANGLES.taking(rotary="*").wrong(
    c.PARAMETERS,
    "spreads rates over all features",
    rates=lambda case: rates(case, pairs=case.shape[3] // 2),
)
for dtype, type in HALVES.items():
    narrow = partial(c.rounded, type=type)
    ANGLES.taking(dtype=dtype, base="10000").wrong(
        c.SIZES, f"rounds positions to {dtype}", before=c.on("positions", narrow)
    )
    ROPE.taking(dtype=dtype).wrong(
        c.PRECISION, f"rounds cos to {dtype}", before=c.on("cos", narrow)
    )
ROPE.taking(base="10000").wrong(
    c.SIZES, "holds positions in 16 bits", before=c.on("positions", np.uint16)
)
ROPE.taking(base="10000").wrong(
    c.PRECISION, "reduces angles by a rough pi", hold=lambda x: x % F32(6.283)
)
ROPE.taking(base="10000").wrong(
    c.FORMULA,
    "counts positions from the first",
    before=c.on("positions", lambda p: p[:, :1] + np.arange(p.shape[1])),
)
ROPE.wrong(c.FORMULA, "uses the first sequence's table", before=c.on("sin", lambda x: x[:1]))
ROPE.wrong(c.SIZES, "turns 256 features", after=c.stops_at(256, 3))
ROPE.wrong(c.SIZES, "stops after 32 heads", after=c.stops_at(32, 1))
ROPE.taking(dtype="f16").wrong(
    c.SIZES, "indexes in 16 bits", before=c.on("src", c.index_wraps(2**16))
)
ROPE.taking(dir="bwd_data").wrong(c.FORMULA, "turns gradients forward", back=1)


def glu(
    case, gate=None, up=None, src=None, diff_dst=None, *, f=None, slope=None, split=None, hold=F32
):
    if case.packed:
        gate, up = split(src) if split else np.split(src, 2, -1)
    constants = F32(case.alg.alpha), F32(case.alg.beta)
    opened = hold((f or FUNCTIONS[case.alg.name])(gate, *constants))
    if diff_dst is None:
        return opened * up
    parts = diff_dst * up * (slope or SLOPES[case.alg.name])(gate, *constants), diff_dst * opened
    return {"diff_gate": parts[0], "diff_up": parts[1], "diff_src": np.concatenate(parts, -1)}


GLU = Family("glu", glu)
PACKED = GLU.taking(packed="true")
GLU.taking(dtype=FLOATS, alg="*", packed="*").right("works in f32")
GLU.taking(dtype=FLOATS, packed="*", dir="bwd_data").right("takes gradients in f32")
PACKED.wrong(c.FORMULA, "swaps gate and up", split=lambda x: np.split(x, 2, -1)[::-1])
PACKED.wrong(
    c.SIZES,
    "holds the offset of up in 16 bits",
    split=lambda x: np.split(c.index_wraps(2**16, -1)(x), 2, -1),
)
GLU.taking(alg="gelu_erf").wrong(c.PRECISION, "uses tanh for erf", f=lambda x, a, b: gelu_tanh(x))
GLU.taking(alg="swish*").wrong(c.PARAMETERS, "ignores alpha", f=lambda x, a, b: x * expit(x))
GLU.wrong(c.MASKS, "lets exp overflow", f=lambda x, a, b: x * np.exp(x) / (1 + np.exp(x)))
GLU.wrong(c.MASKS, "clamps the gate at 7", before=c.on("gate", lambda x: np.minimum(x, 7)))
GLU.wrong(c.SIZES, "stops after 65535 rows", after=c.stops_at(65535, 0))
GLU.taking(dtype="bf16").wrong(c.SIZES, "stops after 8192 columns", after=c.stops_at(8192, -1))
GLU.taking(dtype="f16").wrong(
    c.SPECIAL, "flushes f16 subnormals", before=c.on("up", lambda x: c.flushed(x, 2**-14))
)
GLU.taking(dir="bwd_data").wrong(
    c.FORMULA, "leaves a term out of the slope", slope=lambda x, a, b: expit(x)
)
GLU.taking(dir="bwd_data").wrong(
    c.MASKS,
    "lets exp overflow in the slope",
    slope=lambda x, a, b: expit(x) * (1 + x * np.exp(-x) / (1 + np.exp(-x))),
)


def add_rmsnorm(
    case,
    src,
    residual,
    scale,
    *,
    hold=F32,
    normalised=F32,
    squares=np.square,
    total=c.total,
    count=F32,
    root=lambda mean, eps: np.sqrt(mean + eps),
):
    both = src + residual
    x = hold(both)
    deviation = root(total(squares(x)) / count(x.shape[-1]), case.eps)
    return {"sum": both, "dst": normalised(x / deviation) * scale}


NORM = Family("add_rmsnorm", add_rmsnorm)
F16_NORM, BF16_NORM = NORM.taking(dtype="f16"), NORM.taking(dtype="bf16")
NORM.taking(dtype=FLOATS, eps="*", residual_dtype="*", param_dtype="*").right(
    "adds in order", total=c.in_order
)
F16_NORM.right("normalises the rounded sum", hold=partial(c.rounded, type="e"))
NORM.taking(eps="*").wrong(c.PARAMETERS, "fixes eps", root=lambda mean, eps: np.sqrt(mean + 1e-5))
BF16_NORM.wrong(
    c.PARAMETERS, "adds eps outside the root", root=lambda mean, eps: np.sqrt(mean) + eps
)
F16_NORM.wrong(
    c.STATISTICS,
    "lets squares overflow f16",
    squares=lambda x: np.where(x * x > 65504, np.inf, x * x),
)
F16_NORM.wrong(c.SPECIAL, "lets squares underflow f16", squares=lambda x: c.flushed(x * x, 2**-14))
BF16_NORM.wrong(c.SUMS, "accumulates in bf16", total=partial(c.in_order, type=HALVES["bf16"]))
BF16_NORM.wrong(c.SIZES, "rounds the count to bf16", count=partial(c.rounded, type=HALVES["bf16"]))
BF16_NORM.wrong(c.SIZES, "adds up 8192 squares", total=lambda x: c.total(x[..., :8192]))
BF16_NORM.taking(residual_dtype="f32").wrong(
    c.PRECISION,
    "rounds an f32 residual",
    before=c.on("residual", partial(c.rounded, type=HALVES["bf16"])),
)
NORM.wrong(
    c.SIZES, "stops after 65535 rows", after=lambda y: y | {"dst": c.stops_at(65535, 0)(y["dst"])}
)
NORM.wrong(
    c.FORMULA, "subtracts the mean", squares=lambda x: np.square(x - x.mean(-1, keepdims=True))
)


def look_up(case, indices, src=None, diff_dst=None, add=np.add.at):
    if case.driver == "embedding":
        place = [*[slice(None)] * case.axis, indices]
    else:
        place = list(np.indices(indices.shape, sparse=True))
        place[case.axis] = indices
    if src is not None:
        return src[*place]
    sums = np.zeros(case.shape[0], F32)
    add(sums, tuple(place), diff_dst)
    return sums


for driver in ("embedding", "gather"):
    plain = Family(driver, look_up)
    gradient = plain.taking(dir="bwd_data")
    plain.taking(dtype=FLOATS, axis="*", index_dtype="*", dir="*").right("indexes with NumPy")
    plain.wrong(c.SIZES, "holds indices in 16 bits", before=c.on("indices", np.uint16))
    plain.taking(dtype="bf16").wrong(
        c.SIZES,
        "passes indices through bf16",
        before=c.on("indices", lambda at: c.masked_bits(at, 0xFFFF0000).astype(int)),
    )
    plain.wrong(c.SIZES, "copies 1024 columns", after=c.stops_at(1024, -1))
    plain.wrong(c.SIZES, "stops after 65535 rows", after=c.stops_at(65535, 0))
    plain.wrong(c.SPECIAL, "turns NaN into 0", after=c.no_nan)
    gradient.wrong(c.TIES, "overwrites the gradients of equal indices", add=np.ndarray.__setitem__)
    gradient.wrong(
        c.PARAMETERS,
        "takes index 0 for padding",
        after=lambda y: np.concatenate([0 * y[:1], y[1:]]),
    )
    gradient.taking(dtype="bf16").wrong(c.SUMS, "accumulates in bf16", add=c.add_in_bf16)


def unpacked(words, bits):
    """Along the last axis."""
    return (words[..., None] >> np.arange(0, 32, bits) & 2**bits - 1).reshape(len(words), -1)


def qmatmul(
    case, src, wei=None, qweight=None, qzeros=None, scales=None, g_idx=None, *,
    dot=np.matmul, unpacked=unpacked, excess=None, group=None,
):  # fmt: skip
    if wei is not None:
        blocks = np.ascontiguousarray(wei, np.uint8)
        return dot(src, dequantize(blocks, GGMLQuantizationType[case.format.upper()]).T)
    groups = np.arange(src.shape[1]) // (group or case.group) if g_idx is None else g_idx
    zeros = unpacked(qzeros, case.bits) + (case.format == "gptq" if excess is None else excess)
    zeros, scales = (each.take(groups, 0, mode="clip") for each in (zeros, scales))
    return dot(src, F32(unpacked(qweight.T, case.bits).T - zeros) * scales)


def in_bytes(size, change):
    """A `before` step that changes each of ggml's blocks."""
    return c.on(
        "wei", lambda wei: change(np.array(wei, np.uint8).reshape(-1, size)).reshape(wei.shape)
    )


def with_scale(change):
    def of_blocks(blocks):
        scale = change(blocks[:, :2].copy().view("e")).astype("e")
        return np.hstack([scale.view(np.uint8), blocks[:, 2:]])

    return in_bytes(18, of_blocks)


Q4 = Family("qmatmul", qmatmul)
GPTQ = Q4.taking(format="gptq", dtype="f16", group="*")
ANY = Q4.taking(format="*", dtype=FLOATS, bits="*", group="*", act_order="*")
ANY.right("unpacks with gguf")
ANY.right("adds up blocks of 64", dot=in_blocks)
Q4.wrong(c.FORMULA, "drops the sign of a scale", before=with_scale(np.abs))
Q4.wrong(c.SPECIAL, "flushes subnormal scales", before=with_scale(lambda d: c.flushed(d, 2**-14)))
Q4.wrong(
    c.SIZES,
    "takes blocks in pairs",
    dot=lambda a, b: a[:, : len(b) // 64 * 64] @ b[: len(b) // 64 * 64],
)
Q4.wrong(c.SIZES, "counts blocks in a byte", before=c.on("src", c.stops_at(256 * 32, 1)))
Q4.wrong(c.SIZES, "stops after 32 rows", after=c.stops_at(32, 0))
Q4.wrong(c.SIZES, "stops after 256 columns", after=c.stops_at(256, 1))
Q4.wrong(
    c.PRECISION,
    "rounds activations to f16",
    before=c.on("src", lambda x: c.masked_bits(x, 0xFFFFE000)),
)
Q4.taking(format="q8_0").wrong(
    c.MASKS,
    "reads -128 as -127",
    before=in_bytes(34, lambda b: b + ((b == 128) & (np.arange(34) > 1))),
)
Q4.taking(format="q4_k").wrong(
    c.FORMULA,
    "loses the top bits of the last scales",
    before=in_bytes(144, lambda b: np.where(np.arange(144) // 4 == 1, b & 63, b)),
)
Q4.taking(dtype="f16").wrong(
    c.SUMS,
    "accumulates in f16",
    dot=partial(in_blocks, block=32, hold=partial(c.rounded, type="e")),
)
GPTQ.wrong(c.FORMULA, "does not add 1 to zero points", excess=0)
GPTQ.wrong(c.PARAMETERS, "fixes the group at 128", group=128)
GPTQ.taking(act_order="true").wrong(c.PARAMETERS, "ignores g_idx", before=c.on("g_idx", np.sort))
GPTQ.wrong(
    c.FORMULA,
    "extends the sign of a word's last number",
    unpacked=lambda words, bits: (
        unpacked(words, bits) - np.kron(words < 0, np.eye(32 // bits, dtype=int)[-1] << bits)
    ),
)
