"""The weighted sum of tensors of one shape."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Row, Values, invalid_if, options, problems, values
from opval.ops.common.case import Tensor, param
from opval.ops.common.many_sources import ManySourcesCase, sources_from_benchdnn
from opval.ops.common.passes import InPlaceCase
from opval.ops.common.text import NUMBER, SHAPE, joined
lazy from opval.ops.common.space import dims, flag, layouts, shape, types


@dataclass(frozen=True, kw_only=True)
class WeightedSum(ManySourcesCase, InPlaceCase):
    driver: ClassVar[str] = "sum"

    shape: Shape = param(SHAPE)
    weights: tuple[float, ...] = param(joined(NUMBER), "1:1")  # one for each source

    @property
    def sources(self) -> list[str]:
        return [f"src{n}" for n in range(len(self.weights))]

    def operands(self) -> dict[str, Tensor]:
        return self.described([self.shape] * len(self.weights), self.shape)


CASE = WeightedSum


def draw(rng: Random) -> str:
    src = shape(rng)
    weights = rng.choices(("1", "1", "0.25", "-0.3", "3"), k=rng.choice((1, 2, 2, 3, 4, 9)))
    count = len(weights) + 1
    return (
        f"shape={dims(src)} weights={':'.join(weights)} inplace={flag(rng, 0.2)} "
        f"dtype={types(rng, rng.choice((2, count)))} layout={layouts(rng, *[src] * count)}"
    )


def _from_benchdnn(row: Row) -> Values:
    count, weights = row["sdt"].count(":") + 1, row["scales"].split(":")
    found = sources_from_benchdnn(row, count)
    invalid_if((row["inplace"], row["dtag"]) == ("true", "undef"), "--inplace with no --dtag")
    return found | {"weights": ":".join(weights * (count // len(weights)))}


_OPTIONS = {
    "sdt": options.types(default="f32:f32"),
    "ddt": options.TYPE,
    "stag": options.tags(),
    "dtag": options.NO_TAG,
    "scales": options.Option("1", values.several(values.number)),
}
BENCHDNN = Driver(_OPTIONS | options.INPLACE, problems.Shapes(1), _from_benchdnn)
