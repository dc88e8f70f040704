"""Transposed convolution: each input spreads over a window of the output."""

from dataclasses import dataclass, replace
from typing import ClassVar
lazy from random import Random

from opval.ops import conv
from opval.ops.common.benchdnn import Driver, options
from opval.ops.common.products import LAYER_OPTIONS, layer_from_benchdnn


@dataclass(frozen=True, kw_only=True)
class Deconv(conv.Conv):
    """As in oneDNN, wei has the output channels first, and the padding is cut from dst."""

    driver: ClassVar[str] = "deconv"
    transposed: ClassVar[bool] = True


CASE = Deconv


def draw(rng: Random) -> str:
    return conv.draw(rng, transposed=True)


BENCHDNN = Driver(
    LAYER_OPTIONS | {"alg": options.algorithm("direct wino", "deconvolution_")},
    replace(conv.PROBLEM, transposed=True),
    layer_from_benchdnn,
)
