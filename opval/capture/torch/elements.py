"""Cases for the operators that work on each element, reduce, or pick elements."""

from collections.abc import Callable, Iterator
from math import inf

from opval.capture.torch.draft import (
    Arguments,
    Draft,
    Source,
    argument,
    described,
    layouts,
    shapes,
    translates,
    type_name,
    unexpanded,
    with_rank,
)
from opval.engines.torch.library import Tensor, torch
from opval.errors import require
from opval.numerics.formats import F32
from opval.numerics.function_names import OPERATORS

_SAME_NAME = "abs exp hardsigmoid hardswish log mish relu sqrt tanh"
_FUNCTIONS: dict[str, str | Callable[[Arguments], str]] = {
    **{name: name for name in _SAME_NAME.split()},
    "sigmoid": "logistic",
    "silu": "swish",
    "neg": "linear:-1:0",
    "rsqrt": "pow:1:-0.5",
    "reciprocal": "pow:1:-1",
    "threshold": lambda a: "relu" * (a.threshold == getattr(a, "value", 0) == 0),
    "round": lambda a: "round" * (not getattr(a, "decimals", 0)),
    "gelu": lambda a: "gelu_tanh" if a.approximate == "tanh" else "gelu_erf",
    "leaky_relu": lambda a: f"relu:{a.negative_slope}",
    "elu": lambda a: f"elu:{a.alpha}" * (a.scale == a.input_scale == 1),
    "softplus": lambda a: f"soft_relu:{a.beta}" * (a.threshold == 20),
    "hardtanh": lambda a: f"clip_v2:{a.min_val}:{a.max_val}",
    "pow": lambda a: "" if torch.is_tensor(a.exponent) else f"pow:1:{a.exponent}",
    "clamp": lambda a: _clip(a.min, a.max),
}
_OPERATORS = {name: name for name in OPERATORS if name not in ("max", "min")} | {
    "rsub": "sub",
    "maximum": "max",
    "minimum": "min",
    "clamp_min": "max",
    "clamp_max": "min",
}
_REDUCTIONS = {"sum": "sum", "mean": "mean", "prod": "mul", "linalg_vector_norm": "norm_lp_sum"}
_REDUCTIONS |= {"amax": "max", "max": "max", "norm": "norm_lp_sum", "amin": "min", "min": "min"}


def _clip(low: object, high: object) -> str:
    if torch.is_tensor(low) or torch.is_tensor(high):
        return ""
    low, high = (-F32.max if low in (None, -inf) else low), F32.max if high in (None, inf) else high
    return f"clip:{low}:{high}"


def _function(a: Arguments) -> str:
    entry = _FUNCTIONS[a.operator.removesuffix("_backward")]
    require(alg := entry if isinstance(entry, str) else entry(a), "with these arguments")
    return alg


@translates(_FUNCTIONS)
def eltwise(a: Arguments) -> Iterator[Draft]:
    alg = _function(a)
    # The engine may need several operators for these, and then cannot work in place.
    in_place = a.result is a.self and not alg.startswith(("clip", "linear", "pow"))
    text = f"eltwise shape={shapes(a.self)} alg={alg} inplace={in_place}"
    yield Draft(f"{text} {described(a.self, a.result)}", {"src": a.self})


@translates(f"{name}_backward" for name in _FUNCTIONS)
def eltwise_backward(a: Arguments) -> Iterator[Draft]:
    saved = argument(a, "self output self_or_result")
    use_dst = hasattr(a, "output") or getattr(a, "is_result", False)
    text = f"eltwise shape={shapes(saved)} alg={_function(a)} dir=bwd_data use_dst={use_dst}"
    inputs = {"src": saved, "dst": saved, "diff_dst": a.grad_output}
    yield Draft(f"{text} {described(saved, a.grad_output)}", inputs)


@translates(_OPERATORS)
def binary(a: Arguments) -> Iterator[Draft]:
    require(getattr(a, "rounding_mode", None) is None, "with a rounding mode")
    given = a.self, argument(a, "other min max")
    dtype, dst = torch.result_type(*given), torch.atleast_1d(a.result)
    left, right = (with_rank(_operand(each, dtype), dst.ndim) for each in given)
    if torch.broadcast_shapes(unexpanded(left).shape, unexpanded(right).shape) == dst.shape:
        left, right = unexpanded(left), unexpanded(right)
    if a.operator == "rsub":
        left, right = right, left
    if dst.dtype is torch.bool:  # a case's comparison gives 0 or 1 in a type of numbers
        dst = torch.empty_like(dst, dtype=dtype, device="meta")
    text = f"binary shape={shapes(left, right)} alg={_OPERATORS[a.operator]}"
    if (alpha := float(getattr(a, "alpha", 1))) != 1:
        text += f" scales=src1:common:{alpha}"
    elif a.result is a.self and left.dtype is right.dtype is dst.dtype:
        text += " inplace=true"
    inputs = {"src0": left, "src1": right, "src1_scale": torch.tensor(alpha)}
    yield Draft(f"{text} {described(left, right, dst)}", inputs)


@translates("addcmul addcdiv")
def add_product(a: Arguments) -> Iterator[Draft]:
    """The product or quotient is scaled, and added to what dst held."""
    dst, value = torch.atleast_1d(a.result), float(a.value)
    left, right = (with_rank(_operand(it, dst.dtype), dst.ndim) for it in (a.tensor1, a.tensor2))
    left = left.expand(dst.shape)
    text = f"binary shape={shapes(left, right)} alg={a.operator[-3:]} scales=src0:common:{value}"
    inputs = {"src0": left, "src1": right, "src0_scale": torch.tensor(value)}
    inputs["dst"] = a.self.expand(dst.shape)
    yield Draft(f"{text} post_ops=sum {described(left, right, dst)}", inputs)


@translates("lerp")
def lerp(a: Arguments) -> Iterator[Draft]:
    require(not torch.is_tensor(a.weight), "with a tensor of weights")
    dst = a.result
    start, end = a.self.expand(dst.shape), argument(a, "end tensors1").expand(dst.shape)
    text = f"sum shape={shapes(dst)} weights={1 - a.weight}:{a.weight} {described(start, end, dst)}"
    yield Draft(text, {"src0": start, "src1": end})


def _operand(given: Tensor | float, dtype: torch.dtype) -> Tensor:
    """Numbers, masks and wide integers take the type in which the operator computes."""
    if isinstance(given, Tensor):
        return given if given.ndim and given.is_floating_point() else given.to(dtype)
    return torch.tensor(given, dtype=torch.complex128 if dtype.is_complex else torch.float64).to(
        dtype
    )


@translates(_REDUCTIONS)
def reduction(a: Arguments) -> Iterator[Draft]:
    require(isinstance(a.result, Tensor), "with indices")
    src, dim = torch.atleast_1d(a.self), getattr(a, "dim", None)
    axes = {axis % src.ndim for axis in ([dim] if isinstance(dim, int) else dim or range(src.ndim))}
    dst = a.result.reshape([1 if axis in axes else n for axis, n in enumerate(src.shape)])
    power = 2 if (given := argument(a, "ord p")) is None else given
    if dst.shape != src.shape:
        text = f"reduction shape={shapes(src, dst)} alg={_REDUCTIONS[a.operator]}"
        yield Draft(f"{text} p={power} {described(src, dst)}", {"src": src})


@translates("_to_copy copy")
def cast(a: Arguments) -> Iterator[Draft]:
    src, dst = getattr(a, "src", a.self), a.result
    if isinstance(src, Tensor) and src.dtype is not dst.dtype:
        src = src.expand(dst.shape)
        # PyTorch leaves a float beyond an integer's range undefined, and saturates to f8_e4m3.
        is_whole = not dst.is_floating_point() and dst.dtype is not torch.bool
        saturate = is_whole or dst.dtype is torch.float8_e4m3fn
        text = f"cast shape={shapes(dst)} saturate={saturate} {described(src, dst)}"
        yield Draft(text, {"src": src})


@translates("cat")
def concat(a: Arguments) -> Iterator[Draft]:
    if parts := [part for part in a.tensors if part.numel()]:
        text = f"concat shape={shapes(*parts)} axis={a.dim} {described(*parts, a.result)}"
        yield Draft(text, {f"src{n}": part for n, part in enumerate(parts)})


@translates("where masked_fill")
def where(a: Arguments) -> Iterator[Draft]:
    given = (a.condition, a.self, a.other) if a.operator == "where" else (a.mask, a.value, a.self)
    dst, sources = a.result, [_operand(each, a.result.dtype) for each in given[1:]]
    kinds = ":".join("scalar" if each.numel() == 1 else "tensor" for each in sources)
    src0, src1 = (each if each.numel() == 1 else each.expand(dst.shape) for each in sources)
    text = f"where shape={shapes(dst)} cond=bool sources={kinds} {described(dst)}"
    yield Draft(text, {"cond": given[0].expand(dst.shape), "src0": src0, "src1": src1})


def _lookup(driver: str, src: Tensor, indices: Tensor, dst: Tensor, axis: int) -> str:
    return (
        f"{driver} shape={shapes(src, indices)} axis={axis} dtype={type_name(src.dtype)} "
        f"index_dtype={type_name(indices.dtype)} layout={layouts(src, indices, dst)}"
    )


@translates("embedding")
def embedding(a: Arguments) -> Iterator[Draft]:
    indices = torch.atleast_1d(a.indices)
    text = _lookup("embedding", a.weight, indices, with_rank(a.result, indices.ndim + 1), 0)
    yield Draft(text, {"src": a.weight, "indices": indices})


@translates("embedding_dense_backward")
def embedding_backward(a: Arguments) -> Iterator[Draft]:
    require(not a.scale_grad_by_freq, "with gradients scaled by frequency")
    text = _lookup("embedding", a.result, a.indices, a.grad_output, 0)
    inputs: dict[str, Source] = {"indices": a.indices}
    inputs["diff_dst"] = lambda: a.grad_output.where((a.indices != a.padding_idx)[..., None], 0)
    yield Draft(f"{text} dir=bwd_data", inputs)


@translates("index_select gather")
def gather(a: Arguments) -> Iterator[Draft]:
    driver = "gather" if a.operator == "gather" else "embedding"
    yield Draft(
        _lookup(driver, a.self, a.index, a.result, a.dim), {"src": a.self, "indices": a.index}
    )
