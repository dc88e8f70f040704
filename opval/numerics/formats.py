"""Number formats. NumPy is imported only when a format's `dtype` is asked for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

lazy import ml_dtypes
lazy import numpy as np

from opval.errors import unknown

type Array = np.ndarray[Any, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Format:
    name: str
    storage: str  # the type in NumPy or ml_dtypes that holds its values
    bits: int
    precision: int  # bits of a magnitude, a float's hidden one included
    min: float
    max: float
    min_normal: float = 0.0  # 0 for an integer
    has_inf: bool = False
    has_nan: bool = False
    has_zero: bool = True
    is_native: bool = True  # whether `storage` is this very format, and not a wider one

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def is_float(self) -> bool:
        return self.min_normal > 0

    @property
    def is_wide(self) -> bool:
        """Whether it has the exponent range of f32."""
        return self.max > 1e38

    @property
    def min_subnormal(self) -> float:
        return 2.0**-22 if self is HIF8 else self.min_normal * 2.0 ** (1 - self.precision)

    @property
    def nearest(self) -> str:
        """Its usual rounding mode. HiFloat8 defines no ties-to-even."""
        return "round" if self is HIF8 else "rint"

    def byte_size(self, elements: int) -> int:
        return (elements * self.bits + 7) // 8

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(getattr(np, self.storage, None) or getattr(ml_dtypes, self.storage))


def _float(name: str, storage: str, exponent_bits: int, precision: int) -> Format:
    bias = 2 ** (exponent_bits - 1) - 1
    largest = (2 - 2.0 ** (1 - precision)) * 2.0**bias
    bits = exponent_bits + precision
    return Format(name, storage, bits, precision, -largest, largest, 2.0 ** (1 - bias), True, True)


def _signed(bits: int) -> Format:
    return Format(f"s{bits}", f"int{bits}", bits, bits - 1, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def _unsigned(bits: int) -> Format:
    return Format(f"u{bits}", f"uint{bits}", bits, bits, 0, 2**bits - 1)


F64 = _float("f64", "float64", 11, 53)
F32 = _float("f32", "float32", 8, 24)
# An f32 whose 13 lowest bits are zero.
TF32 = replace(_float("tf32", "float32", 8, 11), bits=32, is_native=False)
F16 = _float("f16", "float16", 5, 11)
BF16 = _float("bf16", "bfloat16", 8, 8)
F8_E5M2 = _float("f8_e5m2", "float8_e5m2", 5, 3)
F8_E4M3 = Format("f8_e4m3", "float8_e4m3fn", 8, 4, -448.0, 448.0, 2.0**-6, has_nan=True)
F4_E2M1 = Format("f4_e2m1", "float4_e2m1fn", 4, 2, -6.0, 6.0, 1.0)
HIF8 = Format("hif8", "float32", 8, 4, -(2.0**15), 2.0**15, 2.0**-15, True, True, is_native=False)
# OCP's scale type, 2^(code - 127); and PyPTO's verifier's reading, a sign and 2^(7 bits - 63).
E8M0 = Format(
    "e8m0", "float8_e8m0fnu", 8, 1, 2.0**-127, 2.0**127, 2.0**-127, has_nan=True, has_zero=False
)
E8M0_SIGNED = Format(
    "e8m0_signed", "float32", 8, 1, -(2.0**64), 2.0**64, 2.0**-63, has_zero=False, is_native=False
)
# A byte, of which any but 0 is true.
BOOL = Format("bool", "uint8", 8, 1, 0, 1, is_native=False)
S4, S8, S16, S32, S64 = map(_signed, (4, 8, 16, 32, 64))
U4, U8, U16, U32, U64 = map(_unsigned, (4, 8, 16, 32, 64))

_FLOATS = (F64, F32, TF32, F16, BF16, F8_E4M3, F8_E5M2, HIF8, E8M0, E8M0_SIGNED, F4_E2M1)
_INTEGERS = (S64, S32, S16, S8, S4, U64, U32, U16, U8, U4, BOOL)
FORMATS = {format.name: format for format in _FLOATS + _INTEGERS}
_OTHER_NAMES = {
    F64: "fp64 double",
    F32: "fp32 float",
    F16: "fp16 half",
    F8_E4M3: "e4m3 fp8e4m3 fp8_e4m3",
    F8_E5M2: "e5m2 fp8e5m2 fp8_e5m2",
    HIF8: "hf8 hifloat8",
    E8M0: "f8_e8m0 fp8e8m0 fp8_e8m0 float8_e8m0",
    F4_E2M1: "e2m1 fp4e2m1 fp4_e2m1 float4_e2m1",
    BOOL: "boolean",
}
_SPELLINGS = FORMATS | {format.storage: format for format in FORMATS.values() if format.is_native}
_SPELLINGS |= {f"i{format.bits}": format for format in _INTEGERS if format.min}
_SPELLINGS |= {name: format for format, names in _OTHER_NAMES.items() for name in names.split()}


def parse_format(text: str) -> Format:
    if format := _SPELLINGS.get(re.sub(r"^(dt_|acl_|torch\.)|_t$", "", text.lower())):
        return format
    raise unknown("type", text, _SPELLINGS)
