"""A residual connection and the RMS norm after it, in one kernel."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import Format
from opval.numerics.layout import Shape
from opval.ops.common.case import Access, Tensor, param
from opval.ops.common.sources import OneSourceCase
from opval.ops.common.text import FORMAT, NUMBER, SHAPE, optional
lazy from opval.ops.common.space import FLOATS, dims, layout, shape


@dataclass(frozen=True, kw_only=True)
class AddRmsNorm(OneSourceCase):
    """sum = src + residual, and dst = scale * sum / sqrt(mean(sum^2) + eps) over the last axis.

    dst may come from the sum before or after it is rounded to its type: kernels do both.
    """

    driver: ClassVar[str] = "add_rmsnorm"
    takes_post_ops: ClassVar[bool] = False

    shape: Shape = param(SHAPE)
    eps: float = param(NUMBER, "1e-05")
    # Each is src's type unless it is given. The residual's is that of sum too.
    residual_dtype: Format | None = param(optional(FORMAT), "none")
    param_dtype: Format | None = param(optional(FORMAT), "none")

    def operands(self) -> dict[str, Tensor]:
        if not 2 <= len(self.shape) <= 5:
            raise BadInput("src needs 2 to 5 axes")
        if self.eps <= 0:
            raise BadInput("eps must be above 0")
        src, dst = self.pair(self.shape, self.shape).values()
        residual = src._replace(format=self.residual_dtype or src.format)
        scale = Tensor(self.shape[-1:], self.param_dtype or src.format)
        tensors = {"src": src, "residual": residual, "scale": scale, "dst": dst}
        if not all(tensor.format.is_float for tensor in tensors.values()):
            raise BadInput("add_rmsnorm needs float types")
        return tensors | {"sum": residual.used_for(Access.WRITE)}


CASE = AddRmsNorm


def draw(rng: Random) -> str:
    src = shape(rng, least=2)
    return (
        f"shape={dims(src)} dtype={rng.choice(FLOATS)} layout={layout(rng, src)} "
        f"residual_dtype={rng.choice(('none', 'f32'))} param_dtype={rng.choice(('none', 'f32'))} "
        f"eps={rng.choice((1e-5, 1e-6, 0.25))}"
    )
