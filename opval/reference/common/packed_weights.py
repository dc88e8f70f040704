"""What the bits of ggml's and GPTQ's weights mean, by the address of each bit."""

from typing import NamedTuple

import numpy as np

from opval.numerics.formats import Array
from opval.ops.qmatmul import GGML, QuantisedMatmul
from opval.reference.common.trial import Inputs

# The first byte of each f16 factor in a block: the scale, and perhaps that of the offset.
FACTOR_BYTES = {
    "q4_0": (0,),
    "q4_1": (0, 2),
    "q5_0": (0,),
    "q8_0": (0,),
    "q4_k": (0, 2),
    "q6_k": (208,),
}


class Weights(NamedTuple):
    """N x K in float64. A weight is the sum of both parts, which a kernel may multiply apart."""

    scaled: Array
    offsets: Array


def _field(data: Array, bit: Array, width: int) -> Array:
    """From each run of bytes, the numbers of `width` bits that start at those bits."""
    return data[..., bit // 8] >> (bit % 8).astype(np.uint8) & np.uint8(2**width - 1)


def _ggml(format: str, data: Array) -> Weights:
    count, size = GGML[format]
    block, at = data.reshape(len(data), -1, size), np.arange(count)
    scale, *second = (
        block[..., byte : byte + 2].copy().view("<f2").astype(np.float64)
        for byte in FACTOR_BYTES[format]
    )
    nibble = 8 * (size - 16 + at % 16) + 4 * (at // 16)  # in a block of 32
    match format:
        case "q4_0":
            integers, offset = _field(block, nibble, 4), -8 * scale
        case "q4_1":
            integers, offset = _field(block, nibble, 4), second[0]
        case "q5_0":
            integers = _field(block, nibble, 4) | _field(block, 16 + at, 1) << 4
            offset = -16 * scale
        case "q8_0":
            integers, offset = block[..., 2:].view(np.int8), 0 * scale
        case "q4_k":
            integers = _field(block, 8 * (16 + at // 64 * 32 + at % 32) + 4 * (at // 32 % 2), 4)
            scale, offset = scale * _six_bits(block, 0), -second[0] * _six_bits(block, 1)
        case _:
            half, quarter, lane = at // 128, at // 32 % 4, at % 32
            low = _field(block, 8 * (64 * half + 32 * (quarter % 2) + lane) + 4 * (quarter // 2), 4)
            integers = low | _field(block, 8 * (128 + 32 * half + lane) + 2 * quarter, 2) << 4
            scale = scale * block[..., 192 + at // 16].view(np.int8)
            offset = -32 * scale
    parts = np.broadcast_arrays(scale * integers, offset)
    return Weights(*(part.reshape(len(data), -1) for part in parts))


def _six_bits(block: Array, which: int) -> Array:
    """For each weight of a q4_k block, its part's scale (0) or minimum (1), out of 12 bytes."""
    part = np.arange(256) // 32
    own = 8 * (4 + 4 * which + part % 4)
    split = _field(block, 8 * (12 + part % 4) + 4 * which, 4) | _field(block, own + 6, 2) << 4
    return np.where(part < 4, _field(block, own, 6), split)


def _gptq(case: QuantisedMatmul, inputs: Inputs, columns: slice) -> Weights:
    def numbers(words: Array, wanted: Array) -> Array:
        return _field(
            np.ascontiguousarray(words, "<i4").view(np.uint8), wanted * case.bits, case.bits
        )

    rows = np.arange(case.shape[1][0])
    groups = inputs.get("g_idx", rows // case.group)
    zeros = numbers(inputs["qzeros"], np.arange(columns.start, columns.stop)).astype(np.float64)
    zeros += case.format == "gptq"
    scales = inputs["scales"][:, columns].astype(np.float64)
    integers = numbers(inputs["qweight"][:, columns].T, rows)
    return Weights(scales.T[:, groups] * integers, (-scales * zeros).T[:, groups])


def weights_of(case: QuantisedMatmul, inputs: Inputs, columns: slice) -> Weights:
    if case.format in GGML:
        return _ggml(case.format, inputs["wei"][columns])
    return _gptq(case, inputs, columns)
