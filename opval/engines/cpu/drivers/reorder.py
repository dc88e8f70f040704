from collections.abc import Mapping

from opval.engines.cpu.convert import convert
from opval.engines.cpu.epilogue import f32, finish, quantity, scaled
from opval.numerics.formats import Array
from opval.ops.reorder import COMPENSATIONS, Reorder


def compute(case: Reorder, inputs: Mapping[str, Array]) -> dict[str, Array]:
    values = inputs["src"]
    if "src_zero" in inputs:
        values = f32(values) - quantity(case, inputs, "src_zero")
    results = finish(case, inputs, scaled(case, inputs, values, "src"))
    for role in COMPENSATIONS.keys() & case.tensors.keys():
        axes = [axis for axis in range(len(case.shape)) if not getattr(case, role) >> axis & 1]
        stored = convert(results["dst"], case.dtype[1])
        results[role] = COMPENSATIONS[role] * stored.sum((*axes,), int, keepdims=True)
    return results
