"""eltwise, binary, prelu and sum."""

from functools import reduce

import numpy as np
from scipy.special import erf, erfc, expit

from mutants import common as c
from mutants.common import F32, FLOATS, HALVES, Family


def gelu_tanh(x, tanh=np.tanh):
    return 0.5 * x * (1 + tanh(F32(0.7978845608) * (x + F32(0.044715) * x**3)))


def tanh_by_exp(x):
    return (np.exp(2 * x) - 1) / (np.exp(2 * x) + 1)


# Each takes x, alpha and beta.
FUNCTIONS = {
    "clip": np.clip,
    "elu": lambda x, a, b: np.where(x > 0, x, a * np.expm1(x)),
    "exp": lambda x, a, b: np.exp(x),
    "gelu_erf": lambda x, a, b: 0.5 * x * erfc(x * F32(-(0.5**0.5))),
    "gelu_tanh": lambda x, a, b: gelu_tanh(x),
    "hardsigmoid": lambda x, a, b: np.clip(a * x + b, 0, 1),
    "hardswish": lambda x, a, b: x * np.clip(a * x + b, 0, 1),
    "linear": lambda x, a, b: a * x + b,
    "log": lambda x, a, b: np.log(x),
    "logistic": lambda x, a, b: 1 / (1 + np.exp(-x)),
    "mish": lambda x, a, b: x * np.tanh(np.logaddexp(x, 0)),
    "pow": lambda x, a, b: a * x**b,
    "relu": lambda x, a, b: np.where(x < 0, a * x, x),
    "round": lambda x, a, b: np.rint(x),
    "soft_relu": lambda x, a, b: np.logaddexp(a * x, 0) / a,
    "sqrt": lambda x, a, b: np.sqrt(x),
    "swish": lambda x, a, b: x * expit(a * x),
    "tanh": lambda x, a, b: np.tanh(x),
}
SLOPES = {
    "abs": lambda x, a, b: np.sign(x),
    "clip": lambda x, a, b: (a < x) & (x <= b),
    "elu": lambda x, a, b: np.where(x > 0, 1, a * np.exp(x)),
    "relu": lambda x, a, b: np.where(x > 0, 1, a),
    "swish": lambda x, a, b: expit(a * x) * (1 + a * x * expit(-a * x)),
}


def eltwise(case, src, diff_dst=None, f=None):
    f = f or (FUNCTIONS if diff_dst is None else SLOPES)[case.alg.name]
    result = f(src.astype(F32), F32(case.alg.alpha), F32(case.alg.beta))
    return result if diff_dst is None else diff_dst * F32(result)


def function(name, **takes):
    return Family("eltwise", eltwise, {"alg": [name, f"{name}:*"], **takes})


def gradient(name):
    return function(name, dir="bwd_data")


for name in FUNCTIONS:
    function(name, dtype=FLOATS).right(f"{name} in f32")
for name in SLOPES:
    gradient(name).right(f"the gradient of {name}")
function("gelu_erf").right("1 + erf", f=lambda x, a, b: 0.5 * x * (1 + erf(x / F32(2**0.5))))
function("soft_relu").right(
    "softplus with a threshold of 20",
    f=lambda x, a, b: np.where(a * x > 20, x, np.log1p(np.exp(a * x)) / a),
)

for kind, alg, name, f in [
    (c.PARAMETERS, "relu", "takes leaky ReLU as a maximum", lambda x, a, b: np.maximum(x, a * x)),
    (
        c.PARAMETERS,
        "relu",
        "ignores a negative slope",
        lambda x, a, b: np.where(x < 0, max(a, 0) * x, x),
    ),
    (
        c.PARAMETERS,
        "elu",
        "takes ELU as a maximum",
        lambda x, a, b: np.maximum(x, a * np.expm1(np.minimum(x, 0))),
    ),
    (
        c.PARAMETERS,
        "hardsigmoid",
        "fixes hardsigmoid's constants",
        lambda x, a, b: np.clip(x / 6 + 0.5, 0, 1),
    ),
    (
        c.PARAMETERS,
        "hardswish",
        "fixes hardswish's corners",
        lambda x, a, b: np.where(x > 3, x, x * np.clip(a * x + b, 0, None)),
    ),
    (
        c.PARAMETERS,
        "swish",
        "takes swish as 0 far below 0",
        lambda x, a, b: np.where(x < -200, 0, x * expit(a * x)),
    ),
    (
        c.PARAMETERS,
        "pow",
        "takes a power by exp and log",
        lambda x, a, b: a * np.exp(b * np.log(x.astype(float))),
    ),
    (
        c.PARAMETERS,
        "pow",
        "takes a negative power as a positive one",
        lambda x, a, b: a * x ** abs(b),
    ),
    (
        c.PARAMETERS,
        "soft_relu",
        "leaves alpha out of softplus's threshold",
        lambda x, a, b: np.where(x * np.sign(a) > 20, x, np.logaddexp(a * x, 0) / a),
    ),
    (
        c.MASKS,
        "tanh",
        "lets exp overflow in tanh",
        lambda x, a, b: np.where(abs(x) < 9, np.tanh(x), tanh_by_exp(x)),
    ),
    (
        c.MASKS,
        "logistic",
        "lets exp overflow in logistic",
        lambda x, a, b: np.exp(x) / (1 + np.exp(x)),
    ),
    (
        c.MASKS,
        "soft_relu",
        "lets exp overflow in softplus",
        lambda x, a, b: np.log1p(np.exp(a * x)) / a,
    ),
    (
        c.MASKS,
        "exp",
        "clamps exp's argument at 88",
        lambda x, a, b: np.where(x > 89, np.inf, np.exp(np.minimum(x, 88))),
    ),
    (
        c.MASKS,
        "gelu_erf",
        "clamps gelu's argument at 4",
        lambda x, a, b: 0.5 * x * erfc(x.clip(-4, 4) * F32(-(0.5**0.5))),
    ),
    (c.SPECIAL, "tanh", "cancels near 0 in tanh", lambda x, a, b: 2 * expit(2 * x) - 1),
    (c.SPECIAL, "relu", "turns NaN into 0", lambda x, a, b: c.no_nan(np.where(x < 0, a * x, x))),
    (
        c.SPECIAL,
        "log",
        "takes the log of a subnormal as that of 0",
        lambda x, a, b: np.log(c.flushed(x, 2**-126)),
    ),
    (
        c.SPECIAL,
        "sqrt",
        "takes a root as x * rsqrt(x)",
        lambda x, a, b: x * (1 / np.sqrt(x.astype(float))),
    ),
    (c.TIES, "round", "rounds halves away from 0", lambda x, a, b: c.half_away(x.astype(float))),
    (c.PRECISION, "gelu_erf", "uses tanh for erf", lambda x, a, b: gelu_tanh(x)),
    (
        c.PRECISION,
        "swish",
        "looks swish up by an f16 index",
        lambda x, a, b: x * expit(a * c.rounded(x, "e")),
    ),
]:
    function(alg).wrong(kind, name, f=f)
function("gelu_tanh", dtype="f16").wrong(
    c.MASKS,
    "lets exp overflow in gelu",
    "ggml-org/llama.cpp#5243",
    f=lambda x, a, b: gelu_tanh(x, tanh_by_exp),
)
function("gelu_erf", dtype="bf16").wrong(c.PRECISION, "truncates to bf16", store=c.truncating)
function("linear", dtype="s8").wrong(c.MASKS, "wraps instead of saturating", store=c.wrapping)
function("swish", dtype="f16").wrong(
    c.SIZES,
    "indexes in 16 bits",
    "vllm-project/vllm#42860",
    before=c.on("src", c.index_wraps(2**16)),
)
function("relu").wrong(c.SIZES, "stops after 2^16 elements", after=c.stops_at(2**16))
gradient("relu").wrong(c.SIZES, "stops after 2^16 gradients", after=c.stops_at(2**16))
gradient("relu").wrong(c.TIES, "passes the gradient at 0", f=lambda x, a, b: np.where(x >= 0, 1, a))
gradient("abs").wrong(c.TIES, "gives abs a slope at 0", f=lambda x, a, b: np.copysign(1, x))
gradient("clip").wrong(c.TIES, "passes it at a bound", f=lambda x, a, b: (a <= x) & (x <= b))
gradient("swish").wrong(
    c.PARAMETERS, "leaves alpha out of a gradient", f=lambda x, a, b: SLOPES["swish"](x, 1, b)
)

OPERATORS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "ge": np.greater_equal,
    "lt": np.less,
    "eq": np.equal,
}


def binary(case, src0, src1, f=None):
    work = F32 if src0.dtype == F32 or case.alg == "div" else np.int64
    return (f or OPERATORS[case.alg])(src0.astype(work), src1.astype(work))


def operator(name, dtype="f32"):
    return Family("binary", binary, {"alg": name, "dtype": dtype})


operator(list(OPERATORS), [*FLOATS, "s8", "u8", "s32"]).right("NumPy's operators")
operator("max").right("a maximum that prefers the number", f=np.fmax)
operator("div").wrong(c.PRECISION, "multiplies by a reciprocal", f=lambda x, y: x * (1 / y))
operator("div").wrong(c.SPECIAL, "gives 0 for 0 / 0", f=lambda x, y: np.where(x == 0, 0, x / y))
operator("mul").wrong(c.SPECIAL, "gives 0 for Inf * 0", f=lambda x, y: np.where(y == 0, 0, x * y))
operator("ge").wrong(c.SPECIAL, "compares a difference with 0", f=lambda x, y: x - y >= 0)
operator("ge").wrong(c.SPECIAL, "takes >= as not <", f=lambda x, y: ~(x < y))
operator("eq").wrong(c.SPECIAL, "compares bits", f=lambda x, y: x.view("i") == y.view("i"))
operator("lt").wrong(
    c.TIES, "compares with a tolerance", f=lambda x, y: (x < y) & ~np.isclose(x, y, 1e-6, 0)
)
operator("add", "s32").wrong(c.PRECISION, "adds s32 as f32", f=lambda x, y: F32(x) + F32(y))
operator("add", "u8").wrong(c.MASKS, "wraps instead of saturating", store=c.wrapping)
operator("div", "s8").wrong(c.TIES, "rounds halves away from 0", store=c.storing(c.half_away))
operator("add").wrong(c.SIZES, "indexes in 16 bits", before=c.on("src1", c.index_wraps(2**16)))
operator("mul", "f16").wrong(c.SIZES, "stops after 65535 rows", after=c.stops_at(65535, 0))
operator("add").wrong(
    c.FORMULA,
    "broadcasts by repeating the flat tensor",
    f=lambda x, y: x + np.resize(y, np.broadcast_shapes(x.shape, y.shape)),
)


def prelu(case, src, wei, diff_dst=None, f=None, total=c.total, is_open=lambda x: x > 0):
    src, wei = F32(src), F32(wei)
    if diff_dst is None:
        return f(src, wei) if f else np.where(src > 0, src, src * wei)
    shared = [axis for axis, size in enumerate(wei.shape) if size == 1]
    terms = np.moveaxis(np.where(src > 0, 0, src * diff_dst), shared, range(-len(shared), 0))
    return {
        "diff_src": np.where(is_open(src), diff_dst, diff_dst * wei),
        "diff_wei": total(terms.reshape(wei.size, -1)),
    }


PRELU = Family("prelu", prelu)
PRELU_GRADIENT = PRELU.taking(dir="bwd")
PRELU.taking(dtype=FLOATS, dir="*").right("adds in order", total=c.in_order)
PRELU.right("adds two halves", f=lambda x, w: np.maximum(x, 0) + w * np.minimum(x, 0))
PRELU.wrong(c.PARAMETERS, "takes it as a maximum", f=lambda x, w: np.maximum(x, x * w))
PRELU.wrong(c.SIZES, "indexes slopes with a byte", before=c.on("wei", c.index_wraps(256)))
PRELU.wrong(c.SIZES, "stops after 2^16 elements", after=c.stops_at(2**16))
PRELU.taking(dtype="s8:f32:s8").wrong(
    c.TIES, "rounds halves up", store=c.storing(lambda x: np.floor(x + 0.5))
)
PRELU_GRADIENT.wrong(c.TIES, "passes the gradient at 0", is_open=lambda x: x >= 0)
PRELU_GRADIENT.wrong(c.SIZES, "adds up 2^15 gradients", total=lambda x: c.total(x[:, : 2**15]))
PRELU_GRADIENT.taking(dtype="f16").wrong(
    c.SUMS, "accumulates in f16", total=lambda x: c.in_order(x, np.float16)
)


def weighted_sum(case, add=np.add, weight=F32, chosen=slice(None), **sources):
    terms = [
        weight(w) * F32(sources[role]) for role, w in zip(case.sources, case.weights, strict=True)
    ]
    return reduce(add, terms[chosen])


SUM = Family("sum", weighted_sum, {"weights": "*"})
SUM.taking(dtype=[*FLOATS, "s8", "u8"]).right("adds backwards", chosen=slice(None, None, -1))
SUM.wrong(c.SIZES, "adds up 16 sources", chosen=slice(16))
SUM.wrong(c.SIZES, "stops after 2^16 elements", after=c.stops_at(2**16))
SUM.wrong(c.PARAMETERS, "takes a weight of 0 as none given", weight=lambda w: F32(w or 1))
SUM.taking(dtype="s8").wrong(c.TIES, "rounds halves away from 0", store=c.storing(c.half_away))
SUM.taking(dtype="s8").wrong(
    c.MASKS, "saturates each step", add=lambda x, y: (x + y).clip(-128, 127)
)
for dtype, type in HALVES.items():
    SUM.taking(dtype=dtype).wrong(
        c.SUMS, f"accumulates in {dtype}", add=lambda x, y, type=type: c.rounded(x + y, type)
    )
    SUM.taking(dtype=dtype).wrong(
        c.PRECISION, f"rounds weights to {dtype}", weight=lambda w, type=type: c.rounded(w, type)
    )
