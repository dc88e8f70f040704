"""A format's bit patterns, and the values that they stand for."""

from functools import cache

import numpy as np

from opval.numerics.formats import BOOL, E8M0_SIGNED, HIF8, U64, Array, Format

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


def as_bits(values: Array) -> Array:
    return values.view(_UNSIGNED[values.itemsize])


@cache
def code_type(format: Format) -> str:
    """The unsigned type that holds one code."""
    return f"u{max(1, format.bits // 8)}"


def _hif8_value(code: int) -> float:
    """After the sign come a prefix that sizes the exponent, the exponent, and the mantissa."""
    if code in (0x00, 0x80):
        return np.nan if code else 0.0
    sign, text = -1 if code & 0x80 else 1, f"{code & 0x7F:07b}"
    if text == "1101111":
        return sign * np.inf
    if text.startswith("0000"):
        return sign * 2.0 ** (int(text, 2) - 23)
    prefixes = ["0001", "001", "01", "10", "11"]
    width = next(at for at, prefix in enumerate(prefixes) if text.startswith(prefix))
    rest = text[len(prefixes[width]) :]
    exponent = int("1" + rest[1:width], 2) * (-1 if rest[0] == "1" else 1) if width else 0
    return sign * int("1" + rest[width:], 2) * 2.0 ** (exponent - len(rest[width:]))


def _signed_e8m0_value(code: int) -> float:
    return (-1 if code & 0x80 else 1) * 2.0 ** ((code & 0x7F) - 63)


# The formats that neither NumPy nor ml_dtypes has. Their values are held as float32.
_DECODERS = {HIF8: _hif8_value, E8M0_SIGNED: _signed_e8m0_value}


@cache
def _table(format: Format) -> Array:
    return np.array([_DECODERS[format](code) for code in range(256)], format.dtype)


def decode(codes: Array, format: Format) -> Array:
    """The values in `format.dtype`; a view where that type has the same bits."""
    return _table(format)[codes] if format in _DECODERS else codes.view(format.dtype)


def encode(values: Array, format: Format) -> Array:
    """The codes of values that the format has."""
    values = values.astype(format.dtype, copy=False)
    if format not in _DECODERS:
        return as_bits(values) if format.bits >= 8 else as_bits(values) & 0x0F
    order = np.argsort(_table(format)).astype(np.uint8)  # NaN sorts last, and is found there
    return order.take(np.searchsorted(_table(format)[order], values), mode="clip")


def widened(values: Array, format: Format) -> Array:
    """In the 64-bit type that holds every value of `format`."""
    kind = np.float64 if format.is_float else np.uint64 if format is U64 else np.int64
    return (values != 0 if format is BOOL else values).astype(kind)


def every_value(format: Format) -> Array:
    """One for each code, of a format of 16 bits or fewer."""
    return decode(np.arange(2**format.bits, dtype=code_type(format)), format)


def unpack(data: Array) -> Array:
    """Two 4-bit codes from each byte, the low one first."""
    return np.stack([data & 0x0F, data >> 4], axis=-1).reshape(-1)


def pack(codes: Array) -> Array:
    packed: Array = codes[0::2] | codes[1::2] << 4
    return packed


def repeated(byte: int, format: Format) -> Array:
    """The code whose every byte is `byte`, or the low half of that byte."""
    code = int.from_bytes(bytes([byte]) * 8) % 2**format.bits
    return np.array([code], code_type(format))
