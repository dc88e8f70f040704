"""Unpacking ggml's and GPTQ's weights, for engines whose library does not read them as they are."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from opval.numerics.formats import Array
from opval.ops.qmatmul import GGML, QuantisedMatmul


class Unpacked(NamedTuple):
    """N x groups x group. Each weight is scale * (integer - zero) + minimum, by group."""

    integers: Array
    scale: Array
    zero: Array | int = 0
    minimum: Array | float = 0.0
    order: Array | slice = slice(None)  # the columns of src that the weights are for

    @property
    def weights(self) -> Array:
        values = self.scale * (self.integers.astype(np.float32) - self.zero) + self.minimum
        return values.reshape(len(values), -1)


def _halves(data: Array, start: int) -> Array:
    return data[..., start : start + 2].copy().view("<f2").astype(np.float32)


def _split(data: Array, bits: int) -> Array:
    """The lowest bits of every byte, then the next of every byte, and so on."""
    return np.concatenate([data >> shift & 2**bits - 1 for shift in range(0, 8, bits)], -1)


def _ggml(format: str, block: Array) -> Unpacked:
    def regrouped(values: Array, size: int) -> Array:
        return values.reshape(len(block), -1, size)

    match format:
        case "q4_0":
            return Unpacked(_split(block[..., 2:], 4), _halves(block, 0), 8)
        case "q4_1":
            return Unpacked(_split(block[..., 4:], 4), _halves(block, 0), 0, _halves(block, 2))
        case "q5_0":
            fifth = np.unpackbits(block[..., 2:6], -1, bitorder="little")
            return Unpacked(_split(block[..., 6:], 4) + 16 * fifth, _halves(block, 0), 16)
        case "q8_0":
            return Unpacked(block[..., 2:].view(np.int8), _halves(block, 0))
        case "q4_k":
            scales, minima, rest = np.split(block[..., 4:16], 3, -1)
            scales = np.concatenate([scales & 63, rest & 15 | scales >> 6 << 4], -1)
            minima = np.concatenate([minima & 63, rest >> 4 | minima >> 6 << 4], -1)
            return Unpacked(
                regrouped(_split(regrouped(block[..., 16:], 32), 4), 32),
                regrouped(_halves(block, 0) * scales, 1),
                minimum=regrouped(-_halves(block, 2) * minima, 1),
            )
    low = _split(regrouped(block[..., :128], 64), 4)
    high = _split(regrouped(block[..., 128:192], 32), 2)
    scales = _halves(block, 208) * block[..., 192:208].view(np.int8)
    return Unpacked(regrouped(low + 16 * high, 16), regrouped(scales, 1), 32)


def _gptq(case: QuantisedMatmul, inputs: Mapping[str, Array]) -> Unpacked:
    def numbers(words: Array) -> Array:
        shifts = np.arange(0, 32, case.bits, dtype=np.int32)
        return (
            (words[..., None] >> shifts & 2**case.bits - 1).astype(np.uint8).reshape(len(words), -1)
        )

    order = np.argsort(inputs["g_idx"], kind="stable") if case.act_order else slice(None)
    integers = numbers(inputs["qweight"].T)[:, order]
    zeros = numbers(inputs["qzeros"]).astype(np.float32) + (case.format == "gptq")
    return Unpacked(
        integers.reshape(len(integers), -1, case.group),
        inputs["scales"].astype(np.float32).T[..., None],
        zeros.T[..., None],
        order=order,
    )


def unpack(case: QuantisedMatmul, inputs: Mapping[str, Array]) -> Unpacked:
    if case.format not in GGML:
        return _gptq(case, inputs)
    return _ggml(case.format, inputs["wei"].reshape(len(inputs["wei"]), -1, GGML[case.format][1]))
