"""Attention: softmax(scale * query . key + mask) . value, with grouped heads."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import S32, Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import main_tensors
from opval.ops.common.case import Tensor, param
from opval.ops.common.passes import DirectedCase, Direction, directions
from opval.ops.common.text import (
    FORMAT,
    NUMBER,
    TAG,
    one_of,
    optional,
    per_tensor,
    shapes,
    whole_number,
)
lazy from opval.ops.common.space import FLOATS, dims, layouts, size, sizes

ROLES = ("query", "key", "value", "dst")


@dataclass(frozen=True, kw_only=True)
class Attention(DirectedCase):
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
    window: int = param(whole_number(0), "0")  # how many keys a query sees, its own included
    softcap: float | None = param(optional(NUMBER), "none")  # scores become cap * tanh(score / cap)
    # With a cache, `lengths` says how many keys each sequence has. If it is paged, key and value
    # are pools of pages, and `pages` lists those of each sequence.
    cache: str = param(one_of("kind of cache", ("none", "padded", "paged")), "none")
    page: int = param(whole_number(1), "16")  # positions in one
    dir: Direction = directions(Direction.BWD)

    @property
    def factor(self) -> float:
        return self.shape[0][3] ** -0.5 if self.scale is None else self.scale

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
        self._check_mask(query[2], key[2])
        if not all(format.is_float and format.bits >= 16 for format in self.dtype):
            raise BadInput("sdpa needs float types of 16 bits or more")
        shapes = dict(zip(ROLES, [*self.shape, (*query[:3], value[3])], strict=True))
        cache = {} if self.cache == "none" else {"lengths": Tensor(query[:1], S32)}
        if self.cache == "paged":
            cache["pages"] = pages = Tensor((query[0], -(-key[2] // self.page)), S32)
            for role in ("key", "value"):
                shapes[role] = pages.size, key[1], self.page, shapes[role][3]
        tensors = main_tensors(shapes, self.dtype, self.layout) | cache
        if self.mask == "additive":
            tensors["mask"] = Tensor((query[0], 1, query[2], key[2]), self.dtype[0])
        return tensors

    def _check_mask(self, queries: int, keys: int) -> None:
        if self.mask == "causal_end" and keys < queries:
            raise BadInput("causal_end needs at least as many keys as queries")
        if self.window and not self.mask.startswith("causal"):
            raise BadInput("a window needs the mask causal or causal_end")
        if self.window and queries >= keys + self.window:
            raise BadInput("the window of the last query holds no key")
        if self.softcap is not None and self.softcap <= 0:
            raise BadInput("softcap must be above 0")
        if self.cache != "none" and (self.is_backward or self.mask in ("additive", "causal")):
            raise BadInput("a cache is for a forward pass, with the mask none or causal_end")
        if self.page != 16 and self.cache != "paged":
            raise BadInput("page is for cache=paged")

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (*ROLES[:3], "mask"), ROLES[:3]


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
        f"{rng.choice(('', '', '', 'dir=bwd', 'cache=padded', 'cache=paged page=4'))} "
        f"window={rng.choice((0, 0, 0, size(rng)))} softcap={rng.choice(('none', 'none', 10))} "
        f"scale={rng.choice(('none', 'none', 1))} "
        f"layout={rng.choice(('abx', 'acbd', layouts(rng, 4, 4, 4, 4)))}"
    )
