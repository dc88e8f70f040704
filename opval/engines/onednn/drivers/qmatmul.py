"""GPTQ as a matmul that decompresses its weights. The integers are first put in plain rows."""

from collections.abc import Mapping

import numpy as np

from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder
from opval.errors import Unsupported
from opval.numerics.buffer import Buffer
from opval.numerics.codes import pack, unpack
from opval.numerics.formats import F16, F32, S32, U4, U8, Array
from opval.ops.common.case import Tensor
from opval.ops.qmatmul import GPTQ, QuantisedMatmul

KEYS = "bits format group"
_BOTH_AXES = 0b11


def describe(case: QuantisedMatmul, build: Builder) -> Handle:
    if case.format not in GPTQ or case.bits == 2:
        raise Unsupported("of the packed formats, oneDNN has only GPTQ's of 4 and 8 bits")
    api, attributes, (depth, columns) = build.api, build.attributes, case.shape[1]
    mode = CONSTANTS[f"fpmath_mode_{'strict' if case.dtype[0] is F32 else case.dtype[0]}"]
    api.primitive_attr_set_fpmath_mode_v2(attributes, mode, 1)
    weights = Tensor((depth, columns), U4 if case.bits == 4 else U8)
    # In the first version a zero point is 1 more than its bits hold.
    zeros = Tensor((depth // case.group * columns,), U8 if case.bits == 4 else S32)
    target = CONSTANTS["ARG_WEIGHTS"]
    for kind, format in ("scales", F16), ("zero_points", zeros.format):
        details = _BOTH_AXES, 2, Dims(case.group, 1), build.type_of(format)
        getattr(api, f"primitive_attr_set_{kind}")(attributes, target, *details)
    build.tensor("scales", flat=True, argument=CONSTANTS["ARG_ATTR_SCALES"] | target)

    def staged(name: str, number: int, tensor: Tensor) -> Handle:
        return build.stage(
            number, build.exact(tensor), {name: tensor.format.byte_size(tensor.size)}
        )

    def integers(words: Buffer) -> Array:
        return unpack(words.bytes) if case.bits == 4 else words.bytes

    def repack(buffers: Mapping[str, Buffer]) -> None:
        rows = integers(buffers["qweight"]).reshape(-1, columns, 32 // case.bits).mT.reshape(-1)
        buffers["weights"].bytes[...] = pack(rows) if case.bits == 4 else rows
        points = integers(buffers["qzeros"]).astype(zeros.format.dtype) + (case.format == "gptq")
        buffers["zero points"].bytes[...] = points.view(np.uint8)

    build.before.append(repack)
    staged("zero points", CONSTANTS["ARG_ATTR_ZERO_POINTS"] | target, zeros)
    tensors = build.tensor("src"), staged("weights", target, weights), None, build.tensor("dst")
    return build.primitive_descriptor("matmul", *tensors)
