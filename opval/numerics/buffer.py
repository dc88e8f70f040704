"""A tensor in raw memory, as an engine gets it."""

import numpy as np

from opval.numerics.blocks import PIECE_ELEMENTS, blocks
from opval.numerics.codes import code_type, decode, encode, pack, repeated, unpack
from opval.numerics.formats import Array, Format
from opval.numerics.layout import Layout
from opval.numerics.threads import for_each


class Buffer:
    def __init__(
        self, format: Format, layout: Layout, guarded: Array, offset: int, address: int = 0
    ) -> None:
        self.format, self.layout = format, layout
        # The tensor's bytes with a guard zone on each side, and where they start in that.
        self.guarded, self.offset = guarded, offset
        self.bytes = guarded[offset : offset + format.byte_size(layout.span)]
        self.address: int = address or self.bytes.ctypes.data

    @property
    def array(self) -> Array:
        """A strided view, or a copy if no array type has the format's bits.

        In a blocked layout, each axis is followed by its blocks.
        """
        return decode(self._codes(self._cells()), self.format)

    def read(self) -> Array:
        """The elements in their logical shape; a view where the layout allows."""
        if not self.layout.blocks:
            return self.array
        return self.read_padded()[tuple(map(slice, self.layout.shape))]

    def read_padded(self) -> Array:
        return self.array.reshape(self.layout.padded_shape)

    def write(self, values: Array, padding: int = 0) -> None:
        """Store the elements, and the byte `padding` in the padding of blocks."""
        codes = encode(values, self.format)
        if self.layout.padded_shape != self.layout.shape:
            padded = np.full(self.layout.padded_shape, repeated(padding, self.format), codes.dtype)
            padded[tuple(map(slice, self.layout.shape))] = codes
            codes = padded
        self.write_codes(codes.reshape(self.layout.split[0]))

    def write_codes(self, codes: Array) -> None:
        """Store what broadcasts to `array`, and leave the gaps as they are."""
        cells = self._cells()
        target = self._codes(cells)
        if target.size <= PIECE_ELEMENTS:
            target[...] = codes
        else:
            codes, pieces = (
                np.broadcast_to(codes, target.shape),
                blocks(target.shape, (), PIECE_ELEMENTS),
            )
            for_each(lambda index: np.copyto(target[index], codes[index]), pieces)
        if self.format.bits == 4:
            self.bytes[...] = pack(cells)

    def _cells(self) -> Array:
        """Memory in which every element has bytes of its own."""
        return unpack(self.bytes) if self.format.bits == 4 else self.bytes

    def _codes(self, cells: Array) -> Array:
        sizes, strides = self.layout.split
        width = self.format.byte_size(1)
        return np.ndarray(sizes, code_type(self.format), cells, 0, [n * width for n in strides])


def byte_size(format: Format, layout: Layout) -> int:
    return format.byte_size(layout.span)
