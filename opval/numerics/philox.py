"""Philox 4x32-10 (Salmon et al., 2011), and the dropout mask that oneDNN makes of it."""

from collections.abc import Sequence

import numpy as np

from opval.numerics.formats import Array

_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD = 2**32 - 1


def philox(counter: Sequence[Array | int], key: Sequence[int]) -> list[Array]:
    """Four random words for each counter of four."""
    a, b, c, d = (np.asarray(word, np.uint64) for word in counter)
    for round in range(10):
        first, second = (
            (k + round * step) & _WORD for k, step in zip(key, _KEY_STEPS, strict=True)
        )
        left, right = a * _MULTIPLIERS[0], c * _MULTIPLIERS[1]
        a, b, c, d = right >> 32 ^ b ^ first, right & _WORD, left >> 32 ^ d ^ second, left & _WORD
    return [a, b, c, d]


def is_kept(places: Array, probability: float, seed: int, offset: int) -> Array:
    """By the elements' places in memory. oneDNN's benchdnn holds every kernel to this mask."""
    first = places & ~3
    if offset:
        counter: list[Array | int] = [offset & _WORD, offset >> 32, first & _WORD, first >> 32]
        words = philox(counter, (seed & _WORD, seed >> 32))
    else:
        words = philox([(first + at) & _WORD for at in range(4)], [seed & _WORD] * 2)
    kept: Array = np.choose(places & 3, words) > _WORD * probability
    return kept
