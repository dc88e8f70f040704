"""A matrix product whose weights are quantised in blocks, packed as ggml or GPTQ has them."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import F16, S32, U8, Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import FusedCase, main_tensors
from opval.ops.common.case import Tensor, param
from opval.ops.common.text import FLAG, FORMAT, TAG, one_of, per_tensor, shapes, whole_number
lazy from opval.ops.common.space import FLOATS

# The weights and the bytes in a block of each of ggml's types.
GGML = {
    "q4_0": (32, 18),
    "q4_1": (32, 20),
    "q5_0": (32, 22),
    "q8_0": (32, 34),
    "q4_k": (256, 144),
    "q6_k": (256, 210),
}
# The first stores each zero point less one.
GPTQ = ("gptq", "gptq_v2")


@dataclass(frozen=True, kw_only=True)
class QuantisedMatmul(FusedCase):
    """dst = src . weights, where a weight is scale * integer + offset, both shared by a block.

    With 16-bit activations, a kernel may round the weights to that type.
    """

    driver: ClassVar[str] = "qmatmul"
    takes_post_ops: ClassVar[bool] = False

    shape: tuple[Shape, ...] = param(shapes("src", "wei"))
    format: str = param(one_of("weight format", (*GGML, *GPTQ)), "q4_0")
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, "src", "dst"), "f32")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, "src", "dst"), "abx")
    # GPTQ's alone. With `act_order`, a tensor names the group of each row of weights.
    bits: int = param(whole_number(), "4")
    group: int = param(whole_number(1), "128")
    act_order: bool = param(FLAG, "false")

    def operands(self) -> dict[str, Tensor]:
        src, wei = self.shape
        if len(src) != 2 or len(wei) != 2 or src[1] != wei[0] or not src[1]:
            raise BadInput("the shape is MxK:KxN, with K above 0")
        if not all(format.is_float and format.bits >= 16 for format in self.dtype):
            raise BadInput("qmatmul needs float types of 16 bits or more")
        tensors = main_tensors({"src": src, "dst": (src[0], wei[1])}, self.dtype, self.layout)
        return tensors | (self._ggml(*wei) if self.format in GGML else self._gptq(*wei))

    def _ggml(self, depth: int, columns: int) -> dict[str, Tensor]:
        weights, size = GGML[self.format]
        if (self.bits, self.group, self.act_order) != (4, 128, False):
            raise BadInput(f"bits, group and act_order are for GPTQ; {self.format} has its own")
        if depth % weights:
            raise BadInput(f"{self.format} needs K to be a multiple of {weights}")
        return {"wei": Tensor((columns, depth // weights * size), U8)}

    def _gptq(self, depth: int, columns: int) -> dict[str, Tensor]:
        if self.bits not in (2, 4, 8):
            raise BadInput("bits is 2, 4 or 8")
        in_word, groups = 32 // self.bits, depth // self.group
        if depth % self.group or depth % in_word or columns % in_word:
            raise BadInput(f"K must be a multiple of group, and K and N of {in_word}")
        return {
            "qweight": Tensor((depth // in_word, columns), S32),
            "qzeros": Tensor((groups, columns // in_word), S32),
            "scales": Tensor((groups, columns), F16),
        } | ({"g_idx": Tensor((depth,), S32)} if self.act_order else {})

    @property
    def working_elements(self) -> int:
        return super().working_elements + self.shape[1][0] * self.shape[1][1] // 2


CASE = QuantisedMatmul


def draw(rng: Random) -> str:
    format, depth = rng.choice((*GGML, *GPTQ)), 256 * rng.randint(1, 3)
    columns, options = rng.choice((1, 7, 16, 33)), ""
    if format in GPTQ:
        columns = 16 * rng.randint(1, 4)
        options = (
            f"bits={rng.choice((2, 4, 4, 8))} group={rng.choice((32, 64, 128))} "
            f"act_order={rng.choice(('false', 'true'))}"
        )
    return (
        f"shape={rng.choice((1, 2, 5, 17))}x{depth}:{depth}x{columns} format={format} "
        f"dtype={rng.choice(FLOATS)} {options}"
    )
