"""Group normalisation: statistics for each group of channels in each image."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import F32
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.norms import NORM_OPTIONS, NormCase, draw_norm, norm_from_benchdnn
from opval.ops.common.text import whole_number
lazy from opval.ops.common.space import dims, layouts, shape


@dataclass(frozen=True, kw_only=True)
class GroupNorm(NormCase):
    driver: ClassVar[str] = "gnorm"
    scaled_roles: ClassVar[tuple[str, ...]] = ("src", "dst")

    groups: int = param(whole_number(1))

    @property
    def statistics_view(self) -> Shape:
        return (self.shape[0], self.groups, *[1] * (len(self.shape) - 2))

    def statistics(self) -> Tensor:
        return Tensor((self.shape[0], self.groups), F32)

    def operands(self) -> dict[str, Tensor]:
        if len(self.shape) < 3:
            raise BadInput("src needs 3 to 5 axes")
        tensors = super().operands()
        if self.shape[1] % self.groups:
            raise BadInput(f"{self.shape[1]} channels do not divide into {self.groups} groups")
        return tensors


CASE = GroupNorm


def draw(rng: Random) -> str:
    src = shape(rng, least=3)
    groups = rng.choice([n for n in range(1, src[1] + 1) if src[1] % n == 0])
    rest = draw_norm(rng, len(src), "GCH", scaled=0.3)
    return f"shape={dims(src)} groups={groups} layout={layouts(rng, src, src, alike=0.9)} {rest}"


BENCHDNN = Driver(
    NORM_OPTIONS | {"flags": options.letters("GCHRA")} | options.MB,
    problems.Entries(
        "mb g! ic! i* eps", lambda it: it.sizes(eps=it["eps"], groups=it["g"]), {"eps": 0.0625}
    ),
    norm_from_benchdnn,
)
