"""Inner product: a fully connected layer."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.ops.common.benchdnn import Driver, problems
from opval.ops.common.case import Tensor
from opval.ops.common.products import LAYER_OPTIONS, LayerCase, draw_layer, layer_from_benchdnn
lazy from opval.ops.common.space import dims, layouts, sizes


@dataclass(frozen=True, kw_only=True)
class InnerProduct(LayerCase):
    """`shape` is NxCx... : OCxCx..., and dst is NxOC."""

    driver: ClassVar[str] = "ip"

    def operands(self) -> dict[str, Tensor]:
        src, wei = self.shape
        if not 2 <= len(src) <= 5 or src[1:] != wei[1:]:
            raise BadInput("src and wei need 2 to 5 axes, alike but for the first")
        return self.factors(src, wei, (src[0], wei[0]), bias=(1, wei[0]))


CASE = InnerProduct


def draw(rng: Random) -> str:
    image = rng.choices((1, 2, 3), k=rng.choice((0, 0, 0, 1, 2, 3)))
    images, outputs, channels = sizes(rng, 3, 30_000 // prod(image))
    src, wei = [images, channels, *image], [outputs, channels, *image]
    tags = layouts(rng, src, wei, [images, outputs])
    return f"shape={dims(src, wei)} layout={tags} {draw_layer(rng, 2)}"


def _sizes(given: problems.Descriptor) -> problems.Sizes:
    frame, found = given.sizes((int(given["oc"]), *given.src[1:]))
    return frame._replace(dst_rank=2), found


BENCHDNN = Driver(
    LAYER_OPTIONS, problems.Entries("mb ic! i* oc!", _sizes), layer_from_benchdnn, keeps_any=True
)
