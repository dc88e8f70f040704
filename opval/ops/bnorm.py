"""Batch normalisation: statistics for each channel."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.formats import F32
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, options, problems, values
from opval.ops.common.case import Tensor
from opval.ops.common.norms import NormCase, draw_norm, norm_flags, norm_from_benchdnn
lazy from opval.ops.common.space import dims, layouts, shape


@dataclass(frozen=True, kw_only=True)
class BatchNorm(NormCase):
    driver: ClassVar[str] = "bnorm"

    flags: str = norm_flags("GCHRA")

    @property
    def statistics_view(self) -> Shape:
        return self.parameter_view

    def statistics(self) -> Tensor:
        return Tensor(self.shape[1:2], F32)


CASE = BatchNorm


def draw(rng: Random) -> str:
    src = shape(rng, least=2)
    rest = draw_norm(rng, len(src), "GCH" + rng.choice("RRA"))
    return f"shape={dims(src)} layout={layouts(rng, src, src, alike=0.9)} {rest}"


_OPTIONS = {
    **options.ONE_TYPE,
    "strides": options.strides(2),
    "flags": options.letters("GCHRA"),
    **options.INPLACE,
    **options.MB,
    "check-alg": options.unmodelled("alg_auto", str.lower, is_list=False),
    "debug-check-ws": options.unmodelled("false", values.truth, is_list=False),
}
_PROBLEM = problems.Entries("mb ic! i* eps", lambda it: it.sizes(eps=it["eps"]), {"eps": 0.0625})
BENCHDNN = Driver(_OPTIONS, _PROBLEM, norm_from_benchdnn)
