"""One function applied to every element."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.function_names import FROM_DST
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Driver, Row, Values, invalid_if, options, problems, values
from opval.ops.common.case import Tensor, param
from opval.ops.common.dropout import DROPOUT_OPTION, DropoutCase, with_dropout
from opval.ops.common.functions import Function, parse_function
from opval.ops.common.passes import DirectedCase, InPlaceCase
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import FLAG, SHAPE, Codec
lazy from opval.ops.common.space import (
    FLOATS,
    FP8,
    TYPES,
    any_pass,
    dims,
    flag,
    function,
    layouts,
    shape,
)


@dataclass(frozen=True, kw_only=True)
class Eltwise(DropoutCase, OneSourceCase, InPlaceCase, DirectedCase):
    driver: ClassVar[str] = "eltwise"

    shape: Shape = param(SHAPE)
    alg: Function = param(Codec(parse_function))
    use_dst: bool = param(FLAG, "false")  # the backward pass reads dst, not src

    def operands(self) -> dict[str, Tensor]:
        name = self.alg.name
        if self.use_dst and (name not in FROM_DST or (name != "clip_v2" and self.alg.alpha < 0)):
            raise BadInput(f"the derivative of {self.alg} does not follow from its result")
        if self.is_backward and name == "round":
            raise BadInput("round has no backward pass")
        return self.pair(self.shape, self.shape)

    @property
    def is_copy_or_relu(self) -> bool:
        return self.alg == Function("relu")

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("dst" if self.use_dst else "src",), ("src",)


CASE = Eltwise


def draw(rng: Random) -> str:
    src, alg = shape(rng), function(rng)
    return (
        f"shape={dims(src)} alg={alg} layout={layouts(rng, src, src, alike=0.9)} "
        f"use_dst={flag(rng, 0.4 * alg.startswith(FROM_DST))} inplace={flag(rng, 0.2)} "
        f"{any_pass(rng, len(src), choices=(*FLOATS, *TYPES, *FP8))}"
    )


def _from_benchdnn(row: Row) -> Values:
    name, alpha, beta = row["alg"], row["alpha"], row["beta"]
    use_dst, is_backward = name.endswith("_dst"), row["dir"].startswith("BWD")
    invalid_if(name.startswith("clip") and float(beta) < float(alpha), "clip with beta below alpha")
    invalid_if(name in ("elu_dst", "relu_dst") and float(alpha) < 0, f"{name} with alpha below 0")
    invalid_if(name == "round" and (is_backward or row["dt"] != "f32"), "round beyond f32 forward")
    reads_src = is_backward and not use_dst
    invalid_if(reads_src and row["inplace"] == "true", "--inplace in a backward pass from src")
    alg = values.function_text(name, alpha, beta)
    return with_dropout(row, from_benchdnn(row)) | {"alg": alg, "use_dst": str(use_dst)}


_OPTIONS = {
    **options.ONE_TYPE,
    **DROPOUT_OPTION,
    "alg": options.Option("relu", values.function),
    **dict.fromkeys(("alpha", "beta"), options.Option("0", values.number)),
}
BENCHDNN = Driver(_OPTIONS | options.INPLACE | options.MB, problems.Shapes(1), _from_benchdnn)
