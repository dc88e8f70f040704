"""Zero points, scales, bias and post-ops."""

from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.functions import FUNCTIONS, OPERATORS
from opval.numerics.formats import Array, Format
from opval.numerics.philox import is_kept
from opval.ops.common.attributes import FusedCase, Operation, Sum
from opval.ops.common.dropout import DropoutCase
from opval.ops.common.products import ProductCase


def f32(values: Array) -> Array:
    return values.astype(np.float32, copy=False)


def quantity(case: FusedCase, inputs: Mapping[str, Array], role: str) -> Array:
    """A scale or a zero point, with a value for each element of a group."""
    values = f32(inputs[role])
    if groups := case.quantities[role].groups:
        block = [
            size if count > 1 else 1 for size, count in zip(groups, values.shape[-2:], strict=True)
        ]
        return np.kron(values, np.ones(block, np.float32))
    return values


def factor(case: ProductCase, inputs: Mapping[str, Array], role: str) -> Array:
    """Ready to be multiplied. BLAS has no integers, but float64 sums them exactly."""
    values = inputs[role].astype(np.float64 if case.is_integral else np.float32, copy=False)
    if f"{role}_zero" in inputs:
        values = values - quantity(case, inputs, f"{role}_zero")
    return values * quantity(case, inputs, f"{role}_scale") if case.is_folded(role) else values


def _scale(case: FusedCase, inputs: Mapping[str, Array], role: str) -> Array:
    scale = quantity(case, inputs, f"{role}_scale")
    return scale if case.takes_groups else scale.reshape(case.scale_shape(role))


def scaled(case: FusedCase, inputs: Mapping[str, Array], values: Array, role: str) -> Array:
    if f"{role}_scale" not in inputs or case.is_folded(role):
        return values
    return np.asarray(f32(values) * _scale(case, inputs, role))


def finish_product(case: ProductCase, inputs: Mapping[str, Array], sums: Array) -> dict[str, Array]:
    return finish(case, inputs, scaled(case, inputs, scaled(case, inputs, sums, "src"), "wei"))


def bias_gradient(case: ProductCase, diff_dst: Array) -> dict[str, Array]:
    if "diff_bias" not in case.tensors:
        return {}
    return {"diff_bias": diff_dst.sum((0, *range(2, diff_dst.ndim)), keepdims=True)}


def finish(case: FusedCase, inputs: Mapping[str, Array], values: Array) -> dict[str, Array]:
    if "bias" in inputs:
        values = f32(values) + f32(inputs["bias"])
    results = {}
    if isinstance(case, DropoutCase) and (dropout := case.dropout):
        kept = is_kept(np.arange(values.size).reshape(values.shape), *dropout)
        values = np.where(kept, f32(values) / np.float32(1 - dropout.probability), 0)
        results = {"dropout_mask": kept.view(np.uint8)} if case.dropout_mask else {}
    for position, step in enumerate(case.post_ops):
        if isinstance(step, Sum):
            old = inputs["dst"].view(step.format.dtype) if step.format else inputs["dst"]
            values = f32(values) + step.scale * (f32(old) - step.zero_point)
        elif isinstance(step, Operation) and step.name == "select":
            other = f32(inputs[f"post{position}"])
            values = np.where(inputs[f"post{position}_cond"], f32(values), other)
        elif isinstance(step, Operation):
            values = OPERATORS[step.name](f32(values), f32(inputs[f"post{position}"]))
        else:
            values = FUNCTIONS[step.name](f32(values), step.alpha, step.beta)
    if "dst_scale" in inputs:
        values = f32(values) / _scale(case, inputs, "dst")
    if "dst_zero" in inputs:
        values = f32(values) + quantity(case, inputs, "dst_zero")
    if isinstance(case, ProductCase) and case.stochastic is not None:
        values = _dithered(f32(values), case.dtype[2], case.stochastic)
    return results | {"dst": values}


def _dithered(values: Array, format: Format, seed: int) -> Array:
    """Adds up to one step of `format` to each magnitude, and truncates."""
    step = np.maximum(np.ldexp(1.0, np.frexp(values)[1] - format.precision), format.min_subnormal)
    noise = np.random.default_rng(seed).random(values.shape)
    return f32(np.copysign(np.floor(np.abs(values) / step + noise) * step, values))
