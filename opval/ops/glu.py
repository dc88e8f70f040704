"""Gated activations, such as SwiGLU and GeGLU: dst = alg(gate) * up."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.case import Tensor, param
from opval.ops.common.functions import Function, parse_function
from opval.ops.common.passes import DirectedCase
from opval.ops.common.sources import OneSourceCase
from opval.ops.common.text import FLAG, SHAPE, Codec
lazy from opval.ops.common.space import FLOATS, dims, layout, shape

ACTIVATIONS = ("swish", "gelu_erf", "gelu_tanh", "logistic", "relu")


@dataclass(frozen=True, kw_only=True)
class Glu(OneSourceCase, DirectedCase):
    driver: ClassVar[str] = "glu"
    takes_post_ops: ClassVar[bool] = False

    shape: Shape = param(SHAPE)  # of dst
    alg: Function = param(Codec(parse_function), "swish")
    # Whether one tensor, src, holds gate and then up along its last axis.
    packed: bool = param(FLAG, "false")

    def operands(self) -> dict[str, Tensor]:
        if self.alg.name not in ACTIVATIONS:
            raise BadInput(f"the alg of glu is one of {', '.join(ACTIVATIONS)}")
        if not all(format.is_float for format in self.dtype):
            raise BadInput("glu needs float types")
        if self.packed:
            return self.pair((*self.shape[:-1], 2 * self.shape[-1]), self.shape)
        src, dst = self.pair(self.shape, self.shape).values()
        return {"gate": src, "up": src, "dst": dst}

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("src", "gate", "up"), ("src", "gate", "up")


CASE = Glu


def draw(rng: Random) -> str:
    dst = shape(rng)
    return (
        f"shape={dims(dst)} alg={rng.choice(ACTIVATIONS)} dtype={rng.choice(FLOATS)} "
        f"{rng.choice(('packed=true', f'layout={layout(rng, dst)}'))} "
        f"dir={rng.choice(('fwd', 'fwd', 'bwd_data'))}"
    )
