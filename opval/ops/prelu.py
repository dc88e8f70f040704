"""ReLU whose negative slopes are a tensor that broadcasts."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import main_tensors
from opval.ops.common.benchdnn import Driver, Row, Values, options, problems
from opval.ops.common.case import Tensor, broadcast, param
from opval.ops.common.passes import DirectedCase, Direction, directions
from opval.ops.common.text import FORMAT, TAG, per_tensor, shapes
lazy from opval.ops.common.space import FLOATS, TYPES, dims, layouts, shape, thinned, types

ROLES = ("src", "wei", "dst")


@dataclass(frozen=True, kw_only=True)
class Prelu(DirectedCase):
    driver: ClassVar[str] = "prelu"

    shape: tuple[Shape, ...] = param(shapes("src", "wei"))
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, *ROLES), "f32")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, *ROLES), "abx")
    dir: Direction = directions(Direction.BWD)

    def operands(self) -> dict[str, Tensor]:
        src, wei = self.shape
        if broadcast(src, wei, ROLES) != src:
            raise BadInput("wei has an axis that is longer than src's")
        return main_tensors({"src": src, "wei": wei, "dst": src}, self.dtype, self.layout)

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("src", "wei"), ("src", "wei")


CASE = Prelu


def draw(rng: Random) -> str:
    src = shape(rng)
    wei, direction = thinned(rng, src), rng.choice(("fwd", "fwd", "bwd"))
    return (
        f"shape={dims(src, wei)} layout={layouts(rng, src, wei, src, alike=0.7)} dir={direction} "
        f"dtype={types(rng, 3, TYPES if direction == 'fwd' else FLOATS)}"
    )


def _from_benchdnn(row: Row) -> Values:
    given, direction = row["sdt"].split(":"), row.direction("bwd", data="bwd")
    src, wei = row.layouts(row["stag"].split(":"))
    tags = f"{src}:{wei}:{src if direction == 'bwd' else 'any'}"
    return {"dir": direction, "dtype": f"{given[0]}:{given[-1]}:{given[0]}", "layout": tags}


_OPTIONS = {
    "sdt": options.types(1, 2, default="f32:f32"),
    "stag": options.tags(2, default="abx:any"),
}
BENCHDNN = Driver(options.DIR | _OPTIONS, problems.Shapes(2), _from_benchdnn)
