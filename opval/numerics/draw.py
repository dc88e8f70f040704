"""Random data for one tensor. Floats come as float32 and integers as int32, by default."""

from collections.abc import Callable, Sequence
from hashlib import shake_128
from math import prod
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from opval.numerics.blocks import PIECE_ELEMENTS
from opval.numerics.codes import code_type
from opval.numerics.formats import HIF8, Array, Format
from opval.numerics.layout import Shape
from opval.numerics.threads import for_each

_BYTES = np.arange(256)
_CHUNK = 2**14
_PIECE = 2**18


class _Seed(ISeedSequence):
    """A text's hash as a generator's state, which is many times quicker than SeedSequence."""

    def __init__(self, text: str) -> None:
        self._hash = shake_128(text.encode())

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        return np.frombuffer(self._hash.digest(n_words * np.dtype(dtype).itemsize), dtype)


class Draw:
    """A stream that depends on nothing but its key, the tensor's logical shape and its type."""

    def __init__(self, key: str, shape: Shape, format: Format) -> None:
        self.shape, self.format = shape, format
        self.integer_type: type[np.signedinteger[Any]] = np.int32
        self.is_narrow = False  # whether `spread` keeps near 1, whatever it is asked for
        seed: Any = _Seed(f"{key} {shape} {format}")
        self.generator = np.random.Generator(np.random.SFC64(seed))

    def in_pieces(self, make: Callable[[Draw], Array]) -> Array:
        """What `make` gives, if its elements are all drawn alike.

        A large tensor is made from flat pieces, each with a stream of its own, on several threads.
        """
        count, format = prod(self.shape), self.format
        if count <= PIECE_ELEMENTS:
            return make(self)
        key = self.generator.bit_generator.random_raw()
        first = make(Draw(f"{key}", (_PIECE,), format))
        values = np.empty(count, first.dtype)
        values[:_PIECE] = first

        def draw_piece(start: int) -> None:
            piece = values[start : start + _PIECE]
            piece[...] = make(Draw(f"{key} {start}", piece.shape, format))

        for_each(draw_piece, range(_PIECE, count, _PIECE))
        return values.reshape(self.shape)

    def _bits(self, count: int, kind: type[np.unsignedinteger[Any]], width: int) -> Array:
        return self.generator.bit_generator.random_raw(-(-count * width // 8)).view(kind)[:count]

    def _look_up(self, table: Array, shape: Shape) -> Array:
        """Entries at random. They are exactly equally likely if their count divides 256."""
        count = prod(shape)
        if count > PIECE_ELEMENTS and shape == self.shape:
            return self.in_pieces(lambda piece: piece._look_up(table, piece.shape))
        if len(table) > 128 and len(table) != 256:
            return table.take(self.generator.integers(0, len(table), shape, np.uint16))
        table, picks = table.take(_BYTES % len(table)), self._bits(count, np.uint8, 1)
        values = np.empty(count, table.dtype)
        # `take` first widens its indices to 8 bytes each, which should stay in the cache.
        for start in range(0, count, _CHUNK):
            part = slice(start, start + _CHUNK)
            table.take(picks[part], out=values[part], mode="clip")
        return values.reshape(shape)

    def integers(self, low: float, high: float) -> Array:
        """From `low` to `high`, both included."""

        def make(piece: Draw) -> Array:
            values = piece.generator.integers(int(low), int(high) + 1, piece.shape, np.int32)
            return values.astype(self.integer_type, copy=False)

        return self.in_pieces(make)

    def choice(self, values: Sequence[float] | Array) -> Array:
        table = np.array(values, np.float32 if self.format.is_float else self.integer_type)
        return self._look_up(table, self.shape)

    def small(self, signed: bool = False) -> Array:
        """Non-zero integers up to 3, of both signs if the format has them or `signed` asks."""
        return self.choice([-1, 1, -2, 2, -3, 3] if signed or self.format.min < 0 else [1, 2, 3])

    def chances(self, share: float) -> Array:
        """True for about that share of the elements."""
        picked = np.empty(prod(self.shape), bool)
        for start in range(0, picked.size, _PIECE):
            part = picked[start : start + _PIECE]
            np.less(self.generator.random(part.size, np.float32), share, out=part)
        return picked.reshape(self.shape)

    def codes(self) -> Array:
        """Any bit patterns, one to an unsigned integer."""
        count, kind = 2**self.format.bits, code_type(self.format)
        return self.in_pieces(lambda piece: piece.generator.integers(0, count, piece.shape, kind))

    def reals(self) -> Array:
        """Random signs and full mantissas, with magnitudes from 0.5 to 2."""
        return self.in_pieces(Draw._reals)

    def _reals(self) -> Array:
        bits = self._bits(prod(self.shape), np.uint32, 4).reshape(self.shape)
        bits &= 0x80FFFFFF
        bits |= 0x3F000000
        return bits.view(np.float32)

    def spread(self, reach: int, share: float, axis: int | None = None) -> Array:
        """Factors for each element, or each index of `axis`: 1, or for a `share` up to 2^±reach."""
        shape, reach = self.shape, min(reach, 2) if self.is_narrow else reach
        if axis is not None:
            shape = tuple(n if at == axis % len(shape) else 1 for at, n in enumerate(shape))
        factors = np.ones(round((2 * reach + 1) / share), np.float32)
        factors[: 2 * reach + 1] = 2.0 ** np.arange(-reach, reach + 1)
        return self._look_up(factors, shape)

    def sprinkle(self, values: Array, specials: Sequence[float], count: int) -> None:
        """Overwrite `count` elements at random places, taking `specials` in order and again."""
        if count < 1:
            return
        places = self.generator.choice(values.size, min(count, values.size), replace=False)
        values.put(places, np.array(specials, values.dtype))


def extremes(format: Format) -> list[float]:
    """Values that can take over any result that they touch."""
    if not format.is_float:
        return [format.min, format.max, format.min + 1, format.max - 1]
    listed = [np.nan, np.inf, format.max, -np.inf, format.min]
    return [
        v for v in listed if np.isfinite(v) or (format.has_inf if np.isinf(v) else format.has_nan)
    ]


def tiny_values(format: Format) -> list[float]:
    if not format.is_float:
        return [0, 1]
    if not format.has_zero:
        return [v for v in (-format.min_normal, format.min_normal) if v >= format.min]
    largest_subnormal = format.min_normal - (2.0**-16 if format is HIF8 else format.min_subnormal)
    magnitudes = [0.0, format.min_subnormal, largest_subnormal, format.min_normal]
    return [sign * magnitude for magnitude in magnitudes for sign in (-1, 1)]
