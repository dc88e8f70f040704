"""Nearest or linear interpolation of the spatial axes, between pixel centres."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import one_of, shapes
lazy from opval.ops.common.space import any_pass, dims, layouts, sizes


@dataclass(frozen=True, kw_only=True)
class Resampling(OneSourceCase, DirectedCase):
    driver: ClassVar[str] = "resampling"

    shape: tuple[Shape, ...] = param(shapes("src", "dst"))
    alg: str = param(one_of("algorithm", ("nearest", "linear")), "nearest")

    def operands(self) -> dict[str, Tensor]:
        src, dst = self.shape
        if not 3 <= len(src) == len(dst) <= 5 or src[:2] != dst[:2] or 0 in src[2:] + dst[2:]:
            raise BadInput("src and dst need 3 to 5 axes: the first two alike, the others not 0")
        return self.pair(src, dst)


CASE = Resampling


def draw(rng: Random) -> str:
    lead, spatial = [rng.randint(1, 3), *sizes(rng, 1, 70)], rng.randint(1, 3)
    src, dst = (lead + sizes(rng, spatial, max(8, 1500 // prod(lead))) for _ in range(2))
    return (
        f"shape={dims(src, dst)} alg={rng.choice(('nearest', 'linear'))} "
        f"layout={layouts(rng, len(src), len(src), alike=0.85)} {any_pass(rng, len(src))}"
    )


_OPTIONS = {"tag": options.tags(1), "alg": options.algorithm("nearest linear", "resampling_")}
BENCHDNN = Driver(
    options.DIR | options.TWO_TYPES | _OPTIONS | options.MB,
    problems.Entries("mb ic! i* o*", lambda it: it.sizes((*it.src[:2], *it.along("o")))),
    from_benchdnn,
)
