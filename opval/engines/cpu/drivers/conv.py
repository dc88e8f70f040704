"""One product for each tap of the kernel, added where that tap lies inside the image."""

from collections.abc import Mapping
from math import prod

import numpy as np

from opval.engines.cpu.convert import convert
from opval.engines.cpu.epilogue import bias_gradient, factor, finish_product
from opval.engines.cpu.taps import taps
from opval.numerics.formats import Array
from opval.ops.common.passes import Direction
from opval.ops.conv import Conv, fused_role


def compute(case: Conv, inputs: Mapping[str, Array]) -> dict[str, Array]:
    if case.dw:
        pointwise, depthwise = case.stages
        own = {role: inputs[fused_role(role)] for role in depthwise.tensors.keys() - {"src", "dst"}}
        between = convert(compute(pointwise, inputs)["dst"], pointwise.dtype[2])
        return compute(depthwise, own | {"src": between})
    *roles, result_role = case.product_roles
    first, second = (factor(case, inputs, role) for role in roles)
    result = np.zeros(case.tensors[result_role].shape, first.dtype)
    outputs, depth, *kernel = case.shape[1]
    by_group = (case.groups, outputs // case.groups, depth, *kernel)

    def matrices(data: Array) -> Array:
        return data.reshape(
            len(data), case.groups, data.shape[1] // case.groups, prod(data.shape[2:])
        )

    for tap, pixels, places in taps(case.window):
        at_tap: tuple[slice | int, ...] = (*[slice(None)] * 3, *tap)
        in_src, in_dst = (places, pixels) if case.transposed else (pixels, places)
        if case.dir is Direction.BWD_WEIGHTS:
            products = matrices(second[in_dst]) @ matrices(first[in_src]).swapaxes(2, 3)
            result.reshape(by_group)[at_tap] = products.sum(0)
            continue
        weights = second.reshape(by_group)[at_tap]
        read, written = in_src, in_dst
        if case.is_backward:
            weights, read, written = weights.swapaxes(1, 2), in_dst, in_src
        products = np.ascontiguousarray(weights) @ matrices(first[read])
        result[written] += products.reshape(result[written].shape)
    if case.is_backward:
        return {result_role: result} | bias_gradient(case, second)
    return finish_product(case, inputs, result)
