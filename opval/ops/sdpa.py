"""Attention: softmax(scale * query . key + mask) . value, with grouped heads."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import FusedCase, main_tensors
from opval.ops.common.case import Tensor, param
from opval.ops.common.text import FORMAT, NUMBER, TAG, one_of, optional, per_tensor, shapes
lazy from opval.ops.common.space import FLOATS, dims, layouts, size, sizes

ROLES = ("query", "key", "value", "dst")


@dataclass(frozen=True, kw_only=True)
class Attention(FusedCase):
    """Each tensor is batch x heads x positions x features.

    `causal` lines up the first query with the first key, and `causal_end` the last with the last.
    """

    driver: ClassVar[str] = "sdpa"
    takes_post_ops: ClassVar[bool] = False

    shape: tuple[Shape, ...] = param(shapes(*ROLES[:3]))
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, *ROLES), "f32")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, *ROLES), "abx")
    mask: str = param(one_of("mask", ("none", "additive", "causal", "causal_end")), "none")
    scale: float | None = param(optional(NUMBER), "none")  # none: 1 / sqrt(features)

    @property
    def factor(self) -> float:
        return self.shape[0][3] ** -0.5 if self.scale is None else self.scale

    @property
    def lookahead(self) -> int | None:
        """How far past its own position a query sees, if the mask is causal."""
        return {"causal": 0, "causal_end": self.shape[1][2] - self.shape[0][2]}.get(self.mask)

    @property
    def working_elements(self) -> int:
        return super().working_elements + prod(self.shape[0][:3]) * self.shape[1][2]

    def operands(self) -> dict[str, Tensor]:
        query, key, value = self.shape
        if any(len(shape) != 4 or 0 in shape[1:] for shape in self.shape):
            raise BadInput("each shape is batch x heads x positions x features")
        if key[:3] != value[:3] or (query[0], query[3]) != (key[0], key[3]) or query[1] % key[1]:
            raise BadInput(
                "key needs the batch and features of query and a divisor of its heads, "
                "and value the batch, heads and positions of key"
            )
        if (self.lookahead or 0) < 0:
            raise BadInput("causal_end needs at least as many keys as queries")
        if not all(format.is_float and format.bits >= 16 for format in self.dtype):
            raise BadInput("sdpa needs float types of 16 bits or more")
        shapes = dict(zip(ROLES, [*self.shape, (*query[:3], value[3])], strict=True))
        tensors = main_tensors(shapes, self.dtype, self.layout)
        if self.mask == "additive":
            tensors["mask"] = Tensor((query[0], 1, query[2], key[2]), self.dtype[0])
        return tensors


CASE = Attention


def draw(rng: Random) -> str:
    batch, heads, sharing = rng.choices((1, 1, 2, 3), k=3)
    queries, keys, features = sizes(rng, 3, 20_000 // (batch * heads * sharing))
    outputs = features if rng.random() < 0.7 else min(size(rng), 65)
    query = [batch, heads * sharing, queries, features]
    key, value = ([batch, heads, keys, last] for last in (features, outputs))
    return (
        f"shape={dims(query, key, value)} dtype={rng.choice(FLOATS)} "
        f"mask={rng.choice(('none', 'additive', 'causal', 'causal_end'))} "
        f"scale={rng.choice(('none', 'none', 1))} "
        f"layout={rng.choice(('abx', 'acbd', layouts(rng, 4, 4, 4, 4)))}"
    )
