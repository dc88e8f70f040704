"""Each index picks a whole slice of src, such as a row of a table of embeddings."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.layout import Shape
from opval.ops.common.lookup import LookupCase, draw_lookup
lazy from opval.ops.common.space import sizes


@dataclass(frozen=True, kw_only=True)
class Embedding(LookupCase):
    driver: ClassVar[str] = "embedding"

    @property
    def dst_shape(self) -> Shape:
        src, indices = self.shape
        return (*src[: self.axis], *indices, *src[self.axis + 1 :])


CASE = Embedding


def draw(rng: Random) -> str:
    src = sizes(rng, rng.choice((1, 2, 2, 3)), 2000)
    return draw_lookup(rng, src, sizes(rng, rng.choice((1, 2)), 40), rng.randrange(len(src)))
