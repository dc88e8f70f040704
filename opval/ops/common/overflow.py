"""Which cases can run in an overflow mode."""

from collections.abc import Mapping

from opval.errors import BadInput
from opval.numerics.formats import BF16, F16, F32, Format

MODES = ("saturate", "inf_nan")
_KEYS = {"overflow", "shape", "dtype", "layout", "alg", "tile", "fill", "inputs"}
_KEYS |= {"threads", "isa", "impl", "skip_impl"}


def check_overflow(driver: str, given: Mapping[str, str], formats: list[Format]) -> None:
    """`given` has the parameters that are not at their defaults; `formats` ends with dst's."""
    if (given["alg"] if driver == "binary" else driver) not in ("add", "mul", "cast", "matmul"):
        raise BadInput("overflow is for binary add and mul, cast and matmul")
    if driver == "binary" and len(set(given["shape"].split(":"))) > 1:
        raise BadInput("overflow needs two sources of one shape")
    if extra := sorted(given.keys() - _KEYS):
        raise BadInput(f"overflow does not go with {', '.join(extra)}")
    *sources, dst = formats
    if dst not in (F32, F16, BF16):
        raise BadInput("overflow needs f32, f16 or bf16 for dst")
    if driver == "cast" and not (sources[0].has_inf and sources[0].max > dst.max):
        raise BadInput("overflow needs a cast from a float type with a wider range")
    if driver != "cast" and set(sources) != {dst}:
        raise BadInput("overflow needs one type for all tensors")
