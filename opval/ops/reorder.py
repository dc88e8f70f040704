"""A copy into another layout or type, with quantisation."""

import re
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import S8, S32
from opval.numerics.layout import Shape, Tag
from opval.ops.common.benchdnn import Driver, Row, Values, invalid_if, options, problems, values
from opval.ops.common.case import Access, Tensor, param
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import SHAPE, whole_number
lazy from opval.ops.common.space import FP8, TYPES, dims, layout, mask, shape, some

COMPENSATIONS = {"s8s8_comp": -128, "zp_comp": -1}


@dataclass(frozen=True, kw_only=True)
class Reorder(OneSourceCase):
    driver: ClassVar[str] = "reorder"
    scaled_roles: ClassVar[tuple[str, ...]] = ("src", "dst")
    shifted_roles: ClassVar[tuple[str, ...]] = ("src", "dst")
    shifts_floats: ClassVar[bool] = True
    takes_groups: ClassVar[bool] = True

    shape: Shape = param(SHAPE)
    # One bit for each axis whose size the library learns only when it runs.
    runtime: int = param(whole_number(0), "0")

    # Masks for two more results, with which oneDNN's int8 kernels correct their sums: for each
    # place along the mask's axes, the sum of dst over the others, times -128 or times -1.
    s8s8_comp: int = param(whole_number(0), "0")
    zp_comp: int = param(whole_number(0), "0")

    def operands(self) -> dict[str, Tensor]:
        tensors = self.pair(self.shape, self.shape)
        for role in COMPENSATIONS:
            if mask := getattr(self, role):
                if self.dtype[1] is not S8 or self.post_ops or self.zero_points or self.runtime:
                    raise BadInput(f"{role} needs an s8 dst, and no attribute but scales")
                shape = self.masked(mask, "dst", self.shape)
                tensors[role] = Tensor(shape, S32, self._tag_along(mask), Access.WRITE)
        return tensors

    def _tag_along(self, mask: int) -> Tag:
        """That of dst, with blocks only on the axes of the mask."""
        text = self.layout[1].spelled_out(len(self.shape))
        if not re.fullmatch(r"[a-lA-L]+([0-9]+[a-l])*", text):
            raise BadInput("compensation needs a dst that is dense, in a named layout")
        for axis, letter in enumerate(ascii_lowercase[: len(self.shape)]):
            if not mask >> axis & 1:
                text = re.sub(f"[0-9]+{letter}", "", text).replace(letter.upper(), letter)
        return Tag(text)

    @property
    def is_copy_or_relu(self) -> bool:
        return True

    def runtime_mask(self, role: str) -> int:
        return self.runtime if role in ("src", "dst") else 0


CASE = Reorder


_OF_WEIGHTS = ("Abx16a", "Axb8a", "ABx8a8b", "ABx16b16a", "ABx4b16a4b", "BA16a64b4a")


def draw(rng: Random) -> str:
    src = shape(rng, most=6)
    rank, tags = len(src), [layout(rng, src), layout(rng, src)]
    if rank > 1 and rng.random() < 0.2:
        tags[rng.randrange(2)] = rng.choice(_OF_WEIGHTS)
    scales = ["src", f"src:{mask(rng, rank)}", "src:common:0.3"], ["dst", f"dst:{mask(rng, rank)}"]
    return (
        f"shape={dims(src)} dtype={':'.join(rng.choices((*TYPES, *TYPES, *FP8, 's4', 'u4'), k=2))} "
        f"layout={':'.join(tags)} scales={some(rng, 0.4, *scales)} "
        f"zero_points={some(rng, 0.25, ['src'], ['dst'])} "
        f"post_ops={rng.choice(('none', 'none', 'none', 'sum', 'sum:0.5'))} "
        f"runtime={rng.randrange(2**rank) if rng.random() < 0.05 else 0}"
    )


def _from_benchdnn(row: Row) -> Values:
    invalid_if("dst" in row.zero_points and row.has_sum, "a sum post-op with a zero point of dst")
    for role, key in (("src", "sdt"), ("dst", "ddt")):
        is_float = row[key] not in values.INTEGERS
        invalid_if(role in row.zero_points and is_float, "a zero point of floats")
    runtime = int(row["runtime-dim-mask"]) % (1 << row.frame.rank)
    masks = dict(re.findall(r"(\w+):([0-9]+)", row["oflag"]))
    return from_benchdnn(row, unset_dtag="abx") | {"runtime": str(runtime)} | masks


def _output_flags(text: str) -> str:
    if not re.fullmatch(r"((s8s8|zp)_comp:[0-9]+(\+|$))*", text.lower()):
        raise BadInput(f"{text!r} is not s8s8_comp:MASK, zp_comp:MASK, or both joined by +")
    return text.lower()


_OPTIONS = {
    **dict.fromkeys(("stag", "dtag"), options.tags(1)),
    "strides": options.strides(2),
    "oflag": options.Option("", _output_flags),
    "cross-engine": options.unmodelled("none", str.lower),
    "runtime-dim-mask": options.Option("0", values.natural),
}
BENCHDNN = Driver(options.TWO_TYPES | _OPTIONS, problems.Shapes(1), _from_benchdnn)
