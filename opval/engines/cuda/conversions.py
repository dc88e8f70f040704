"""Which of PTX's `cvt` instructions make a conversion. All but the last are exact."""

from dataclasses import dataclass

from opval.errors import require
from opval.numerics import formats
from opval.numerics.formats import BF16, F8_E4M3, F8_E5M2, F16, F32, F64, TF32, Format

_FP8 = {F8_E4M3: "e4m3x2", F8_E5M2: "e5m2x2"}
_INTEGERS = [formats.FORMATS[f"{sign}{bits}"] for sign in "su" for bits in (8, 16, 32, 64)]
_TYPES = {F64, F32, F16, BF16, *_FP8, *_INTEGERS}
_ROUNDINGS = {"rint": "rn", "trunc": "rz", "floor": "rm", "ceil": "rp"}


@dataclass(frozen=True)
class Instruction:
    name: str
    bits: int  # of its result
    capability: int = 0  # the first that has it
    sources: int = 1


def conversion(source: Format, target: Format, mode: str, saturate: bool) -> list[Instruction]:
    source = F32 if source is TF32 else source
    for format in (source, target):
        require(format in _TYPES, f"the cuda engine has no conversion for {format}")
    overflows = source.min < target.min or source.max > target.max
    saturate &= overflows or source.has_inf
    if source is target and not saturate:
        return []
    if not (source.is_float or target.is_float):
        return [Instruction(f"cvt{'.sat' * saturate}.{target}.{source}", target.bits)]
    require(mode in _ROUNDINGS, f"PTX's cvt has no rounding mode {mode} for {target}")
    rounding = _ROUNDINGS[mode]
    if source in _FP8:  # a pair, of which the upper one is 0
        widen = Instruction(f"cvt.rn.f16x2.{_FP8[source]}", 32, 89)
        return [widen, Instruction("cvt.u16.u32", 16), *conversion(F16, target, mode, saturate)]
    is_direct = target in (F32, F64) or (target is F16 and not source.is_float and not saturate)
    if source is BF16 or (source.precision < F32.precision and target.is_float and not is_direct):
        return [_to_float(source, F32, "rn"), *conversion(F32, target, mode, saturate)]
    if not target.is_float:
        require(saturate or not overflows, "PTX's cvt always saturates a float to an integer")
        return [Instruction(f"cvt.{rounding}i.{target}.{source}", target.bits)]
    if target in _FP8:
        is_offered = source is F32 and saturate and mode == "rint"
        require(is_offered, "PTX's cvt makes FP8 only from f32, to nearest and with saturation")
        return [Instruction(f"cvt.rn.satfinite.{_FP8[target]}.f32", 16, 89, sources=2)]
    if saturate:
        is_offered = source is F32 and target.bits == 16 and mode in ("rint", "trunc")
        require(is_offered, f"PTX's cvt cannot saturate {source} to {target} in mode {mode}")
        return [Instruction(f"cvt.{rounding}.satfinite.{target}.f32", 16, 80)]
    return [_to_float(source, target, rounding)]


def _to_float(source: Format, target: Format, rounding: str) -> Instruction:
    is_exact = source.is_float and source.bits < target.bits
    capability = 80 if BF16 in (source, target) else 0
    if target is BF16 and (source is not F32 or rounding in ("rm", "rp")):
        capability = 90
    modifier = "" if is_exact else f".{rounding}"
    return Instruction(f"cvt{modifier}.{target}.{source}", target.bits, capability)
