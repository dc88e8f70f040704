"""A copy into another layout or type, with quantisation."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Row, Values, invalid_if, options, problems, values
from opval.ops.common.case import Tensor, param
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import SHAPE, whole_number
lazy from opval.ops.common.space import FP8, TYPES, dims, layout, mask, shape, some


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

    def operands(self) -> dict[str, Tensor]:
        return self.pair(self.shape, self.shape)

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
    return from_benchdnn(row, unset_dtag="abx") | {"runtime": str(runtime)}


_OPTIONS = {
    **dict.fromkeys(("stag", "dtag"), options.tags(1)),
    "strides": options.strides(2),
    "oflag": options.unmodelled(),
    "cross-engine": options.unmodelled("none", str.lower),
    "runtime-dim-mask": options.Option("0", values.natural),
}
BENCHDNN = Driver(options.TWO_TYPES | _OPTIONS, problems.Shapes(1), _from_benchdnn)
