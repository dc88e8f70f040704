"""Each index picks one element: along axis 1, dst[i, j] = src[i, indices[i, j]]."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.lookup import LookupCase, draw_lookup
lazy from opval.ops.common.space import shape


@dataclass(frozen=True, kw_only=True)
class Gather(LookupCase):
    driver: ClassVar[str] = "gather"

    @property
    def dst_shape(self) -> Shape:
        src, indices = self.shape
        others = [axis for axis in range(len(src)) if axis != self.axis]
        if len(src) != len(indices) or any(indices[axis] > src[axis] for axis in others):
            raise BadInput("indices needs the axes of src, and only `axis` may be longer")
        return indices


CASE = Gather


def draw(rng: Random) -> str:
    src = shape(rng)
    axis = rng.randrange(len(src))
    indices = [rng.randint(1, n + 9 * (at == axis)) for at, n in enumerate(src)]
    return draw_lookup(rng, src, indices, axis)
