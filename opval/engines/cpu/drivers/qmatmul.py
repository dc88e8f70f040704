from collections.abc import Mapping

from opval.engines.common.unpack import unpack
from opval.engines.cpu.epilogue import f32
from opval.numerics.formats import Array
from opval.ops.qmatmul import QuantisedMatmul


def compute(case: QuantisedMatmul, inputs: Mapping[str, Array]) -> dict[str, Array]:
    unpacked = unpack(case, inputs)
    return {"dst": f32(inputs["src"])[:, unpacked.order] @ unpacked.weights.T}
