"""Rotary position embedding: each pair of features turns by an angle of its own."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import S32, Format
from opval.numerics.layout import Shape
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase, InPlaceCase
from opval.ops.common.sources import OneSourceCase
from opval.ops.common.text import FORMAT, NUMBER, SHAPE, one_of, optional, whole_number
lazy from opval.ops.common.space import FLOATS, dims, layout, sizes

PAIRINGS = ("half", "interleaved")


@dataclass(frozen=True, kw_only=True)
class Rope(OneSourceCase, InPlaceCase, DirectedCase):
    """src is batch x heads x positions x features. (x, y) becomes (x cos - y sin, y cos + x sin).

    Pair i is features i and i + pairs with `half`, and 2i and 2i + 1 with `interleaved`.
    """

    driver: ClassVar[str] = "rope"
    takes_post_ops: ClassVar[bool] = False
    computes: ClassVar[bool] = False  # `operands` checks the types, as positions are integers

    shape: Shape = param(SHAPE)
    pairing: str = param(one_of("pairing", PAIRINGS), "half")
    rotary: int = param(whole_number(0), "0")  # how many of the first features turn; 0: all
    # With a base, pair i turns by position * base^(-i / pairs). Without, cos and sin are given.
    base: float | None = param(optional(NUMBER), "none")
    table_dtype: Format = param(FORMAT, "f32")

    @property
    def pairs(self) -> int:
        return (self.rotary or self.shape[3]) // 2

    def operands(self) -> dict[str, Tensor]:
        if len(self.shape) != 4:
            raise BadInput("the shape is batch x heads x positions x features")
        batch, _, positions, features = self.shape
        if (self.rotary or features) % 2 or self.rotary > features:
            raise BadInput("an even number of features must turn, and no more than there are")
        if not all(format.is_float for format in (*self.dtype, self.table_dtype)):
            raise BadInput("rope needs float types")
        tensors = self.pair(self.shape, self.shape)
        if self.base is None:
            table = Tensor((batch, positions, self.pairs), self.table_dtype)
            return tensors | {"cos": table, "sin": table}
        if self.base < 1 or self.table_dtype.name != "f32":
            raise BadInput("base must be at least 1, and with it there is no table to have a type")
        return tensors | {"positions": Tensor((batch, positions), S32)}

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("cos", "sin", "positions"), ("src",)


CASE = Rope


def draw(rng: Random) -> str:
    heads, positions, pairs = sizes(rng, 3, 10_000)
    src = [rng.choice((1, 2)), heads, positions, 2 * pairs]
    angles = rng.choice(("base=10000", "base=500000", f"table_dtype={rng.choice(FLOATS)}"))
    return (
        f"shape={dims(src)} dtype={rng.choice(FLOATS)} pairing={rng.choice(PAIRINGS)} {angles} "
        f"rotary={rng.choice((0, 2 * rng.randint(1, pairs)))} "
        f"layout={rng.choice(('abx', 'acbd', layout(rng, src)))} "
        f"dir={rng.choice(('fwd', 'fwd', 'bwd_data'))}"
    )
