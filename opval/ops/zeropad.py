"""Setting the padding of a tensor's blocks to zero, and leaving its elements as they are."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.formats import Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.benchdnn import Driver, Row, Values, options, problems
from opval.ops.common.case import Access, Case, Tensor, param
from opval.ops.common.text import FORMAT, SHAPE, TAG
lazy from opval.ops.common.space import TYPES, dims, shape


@dataclass(frozen=True, kw_only=True)
class ZeroPad(Case):
    driver: ClassVar[str] = "zeropad"
    judges_any_format: ClassVar[bool] = True
    has_stale_padding: ClassVar[bool] = True

    shape: Shape = param(SHAPE)
    dtype: Format = param(FORMAT, "f32")
    layout: Tag = param(TAG, "abx")

    def declare(self) -> dict[str, Tensor]:
        return {"dst": Tensor(self.shape, self.dtype, self.layout, Access.READ | Access.WRITE)}


CASE = ZeroPad
_BLOCKS = (
    "aBx4b",
    "aBx8b",
    "aBx16b",
    "Abx16a",
    "ABx8a8b",
    "ABx16b16a",
    "ABx4b16a4b",
    "ABx2a8b8a2b",
)


def draw(rng: Random) -> str:
    return (
        f"shape={dims(shape(rng, least=2))} dtype={rng.choice(TYPES)} layout={rng.choice(_BLOCKS)}"
    )


def _from_benchdnn(row: Row) -> Values:
    return {"dtype": row["dt"], "layout": row.layouts([row["tag"]])[0]}


BENCHDNN = Driver({"dt": options.TYPE, "tag": options.tags(1)}, problems.Shapes(1), _from_benchdnn)
