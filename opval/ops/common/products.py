"""What the drivers that sum products of `src` and `wei` have in common."""

import re
from dataclasses import dataclass
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import BF16, F4_E2M1, F8_E4M3, F8_E5M2, F16, S32, Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import FusedCase, main_tensors
from opval.ops.common.benchdnn import Row, Values, attributes, not_modelled, options, values
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase, Direction, directions
from opval.ops.common.text import FORMAT, TAG, one_of, optional, per_tensor, shapes, whole_number
lazy from opval.ops.common.space import FLOATS, FP8, TYPES, post_ops, some

ROLES = ("src", "wei", "dst")
# The bits of a factor that each math mode must keep.
MATH_PRECISION = {"strict": 0, "tf32": 11, "bf16": 8}
_LAST_SEED = 2**32 - 1  # which is benchdnn's default


@dataclass(frozen=True, kw_only=True)
class ProductCase(FusedCase):
    scaled_roles: ClassVar[tuple[str, ...]] = ROLES
    shifted_roles: ClassVar[tuple[str, ...]] = ROLES

    shape: tuple[Shape, ...] = param(shapes("src", "wei"))
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, *ROLES), "f32")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, *ROLES), "abx")
    bias: Format | None = param(optional(FORMAT), "none")
    fpmath: str = param(one_of("math mode", MATH_PRECISION), "strict")
    # The seed, if dst is rounded up or down by chance.
    stochastic: int | None = param(optional(whole_number(0, _LAST_SEED)), "none")

    @property
    def product_roles(self) -> tuple[str, str, str]:
        """The two factors and their product, in this pass."""
        return ROLES

    @property
    def is_integral(self) -> bool:
        return not (self.dtype[0].is_float or self.dtype[1].is_float)

    @property
    def decompresses(self) -> bool:
        """Whether integer weights become floats of src's type before they are multiplied."""
        return self.dtype[0].is_float and not self.dtype[1].is_float

    @property
    def lowered_precision(self) -> int:
        """The bits to which the case lets a factor be rounded; 0 if it does not."""
        src = self.dtype[0].precision
        asked = 0 if self.is_integral else MATH_PRECISION[self.fpmath]
        if self.decompresses:
            return min(src, asked or src)
        return asked if asked < max(src, self.dtype[1].precision) else 0

    def factors(self, src: Shape, wei: Shape, dst: Shape, bias: Shape) -> dict[str, Tensor]:
        if S32 in self.dtype[:2]:
            raise BadInput(f"{self.driver} takes s32 only for dst and bias")
        if self.stochastic is not None:
            if self.product_roles != ROLES or {"dw", "dynamic_scale"} & {*self.given}:
                raise BadInput("stochastic is for a forward pass, without dw or dynamic_scale")
            if self.dtype[2] not in (BF16, F16, F8_E4M3, F8_E5M2, F4_E2M1):
                raise BadInput("stochastic needs a dst of bf16, f16, fp8 or fp4")
        tensors = main_tensors({"src": src, "wei": wei, "dst": dst}, self.dtype, self.layout)
        if self.bias:
            tensors["bias"] = Tensor(bias, self.bias)
        return tensors


@dataclass(frozen=True, kw_only=True)
class LayerCase(ProductCase, DirectedCase):
    """A product with backward passes. That for the weights gives the bias's gradient too."""

    dir: Direction = directions(Direction.BWD_DATA, Direction.BWD_WEIGHTS)

    @property
    def product_roles(self) -> tuple[str, str, str]:
        if self.dir is Direction.BWD_DATA:
            return "diff_dst", "wei", "diff_src"
        return ("src", "diff_dst", "diff_wei") if self.is_backward else ROLES

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if self.dir is Direction.BWD_DATA:
            return ("wei",), ("src",)
        return ("src",), ("wei", "bias")

    def channel_axes(self, role: str, rank: int) -> tuple[int, ...]:
        return (0,) if role == "wei" else (1,)

    def scale_shape(self, role: str) -> Shape:
        return (1, self.tensors[f"{role}_scale"].size, *[1] * (len(self.tensors["dst"].shape) - 2))

    def check_quantity(self, kind: str, role: str, shape: Shape) -> None:
        channels = prod(shape[axis] for axis in self.channel_axes(role, len(shape)))
        if role == "src" and kind == "scale" and prod(shape) > 1:
            raise BadInput("the scale of src must be common")
        if prod(shape) > channels or (role == "wei" and channels not in (1, self.shape[1][0])):
            raise BadInput(f"a scale or zero point of {role} must be common or per_oc")


def draw_product(rng: Random, rank: int) -> str:
    """The types and attributes of a forward sum of products."""
    is_integral = rng.random() < 0.4
    if is_integral:
        src, wei, dst = rng.choice(("u8", "s8")), "s8", rng.choice(TYPES)
    elif rng.random() < 0.08:
        src, wei, dst = *rng.choices(FP8, k=2), rng.choice((*FLOATS, *FP8))
    else:
        src = wei = rng.choice(FLOATS)
        dst = rng.choice((src, src, src, "f32", "s8"))
    scales = ["src", "src:common:0.3", "src:host"], ["wei", "wei:per_oc"], ["dst", "dst:common:2"]
    zeros = ["src", "src:common:1", "src:per_oc"], ["wei"], ["dst", "dst:per_oc"]
    return (
        f"dtype={src}:{wei}:{dst} "
        f"bias={rng.choice(('none', 'none', 'f32', 's32' if is_integral else src))} "
        f"fpmath={rng.choice(('tf32', 'bf16')) if rng.random() < 0.05 else 'strict'} "
        f"scales={some(rng, 0.6 if is_integral else 0.15, *scales)} "
        f"zero_points={some(rng, 0.4 * is_integral, *zeros)} {post_ops(rng, rank)}"
    )


def draw_layer(rng: Random, rank: int) -> str:
    """Any pass of a sum of products."""
    if rng.random() < 0.7:
        return f"dir={rng.choice(('fwd', 'fwd_train'))} {draw_product(rng, rank)}"
    dtype, direction = rng.choice(FLOATS), rng.choice(("bwd_data", "bwd_weights"))
    return f"dir={direction} dtype={dtype} bias={rng.choice(('none', dtype))}"


def seed_of_rounding(text: str) -> str:
    if not (
        found := re.fullmatch(
            r"dst:(stochastic|environment)(?::([0-9]+))?", text or "dst:environment"
        )
    ):
        raise not_modelled(f"--attr-rounding-mode={text}")
    return (found[2] or str(_LAST_SEED)) if found[1] == "stochastic" else "none"


PRODUCT_OPTIONS = {
    "attr-rounding-mode": options.Option(""),
    "dt": options.types(1, 3),
    "bia-dt": options.Option("undef", values.optional_type),
    **dict.fromkeys(("stag", "wtag", "dtag"), options.ANY_TAG),
}
LAYER_OPTIONS = {"dir": options.Option("FWD_B", values.direction), **PRODUCT_OPTIONS, **options.MB}


def product_from_benchdnn(row: Row) -> Values:
    rank = row.frame.rank
    ranks = [rank, rank + row.frame.is_grouped, row.frame.dst_rank or rank]
    layouts = row.layouts([row[f"{key}tag"] for key in "swd"], ["any"] * 3, ranks)
    src, wei, *_ = row["dt"].split(":") * 2
    return {
        "dtype": row["dt"],
        "layout": ":".join(layouts),
        "bias": row["bia-dt"].replace("undef", "none"),
        "fpmath": attributes.math_mode_text(row["attr-fpmath"], src, wei),
        "stochastic": seed_of_rounding(row["attr-rounding-mode"]),
    }


def layer_from_benchdnn(row: Row) -> Values:
    found = product_from_benchdnn(row) | {"dir": row.direction("bwd_weights")}
    if row["dir"] == "BWD_DW":
        raise not_modelled("--dir=BWD_DW for a layer")
    if row["dir"] in ("FWD_B", "BWD_WB", "BWD_D"):
        found["bias"] = "none" if row["dir"] == "BWD_D" else "f32"
    if row.get("alg") == "wino":
        raise not_modelled("--alg=wino")
    return found | ({"alg": row["alg"]} if "alg" in row else {})
