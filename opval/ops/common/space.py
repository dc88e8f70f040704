"""Parts for a driver's `draw`, which gives the `key=value` words of a random case.

They lean to where kernels break. A draw need not be valid: those that the driver refuses are
dropped.
"""

from collections.abc import Sequence
from math import prod
from random import Random
from string import ascii_lowercase

from opval.numerics.function_names import FUNCTIONS, OPERATORS
from opval.numerics.layout import Tag

FLOATS = ("f32", "f32", "f32", "f16", "bf16")
INTEGERS = ("s8", "u8", "s32")
FP8 = ("f8_e4m3", "f8_e5m2")
TYPES = (*FLOATS, *INTEGERS)

# Vector registers hold 4 to 64 elements, and kernels unroll over several.
_WIDTHS = (4, 8, 8, 16, 16, 16, 24, 32, 32, 48, 64, 128)


def size(rng: Random) -> int:
    kind = rng.random()
    if kind < 0.22:
        return 1
    if kind < 0.5:
        return rng.randint(2, 5)
    if kind < 0.85:
        return rng.choice(_WIDTHS) + rng.choice((-1, 0, 0, 1, 3))
    return rng.randint(6, 40) if kind < 0.98 else rng.randint(200, 2100)


def sizes(rng: Random, count: int, most: int = 3000) -> list[int]:
    """Their product is at most `most`, or now and then ten times that, for threads to share."""
    most *= 10 if rng.random() < 0.04 else 1
    drawn = [size(rng) for _ in range(count)]
    while prod(drawn) > most:
        axis = rng.randrange(count)
        drawn[axis] = min(drawn[axis], rng.randint(1, 3))
    return drawn


def shape(rng: Random, least: int = 1, most: int = 5) -> list[int]:
    return sizes(rng, rng.choice([n for n in (1, 2, 2, 3, 3, 4, 4, 4, 5, 6) if least <= n <= most]))


def thinned(rng: Random, full: Sequence[int]) -> list[int]:
    """A shape that broadcasts to `full`."""
    kept = rng.choice((0, 0.3, 0.5, 0.7, 1))
    return [n if rng.random() < kept else 1 for n in full]


def dims(*shapes: Sequence[int]) -> str:
    return ":".join("x".join(map(str, each)) for each in shapes)


def types(rng: Random, count: int, choices: Sequence[str] = TYPES) -> str:
    """One for all `count` tensors, or one each."""
    return ":".join(rng.choices(choices, k=count if rng.random() < 0.35 else 1))


def layout(rng: Random, tensor: Sequence[int] | int) -> str:
    """For a tensor of this shape, or of this rank if the shape is not at hand."""
    rank = tensor if isinstance(tensor, int) else len(tensor)
    axes, kind = ascii_lowercase[:rank], rng.random()
    order = "".join(rng.sample(axes, rank))
    if kind < 0.45:
        return rng.choice(("abx", "axb", "any"))
    if kind < 0.6 and 2 < rank < 6:
        return f"aBx{rng.choice((4, 8, 8, 16))}b"
    if kind < 0.85:
        return order
    order = rng.choice((axes, Tag("axb").spelled_out(rank), order))
    if kind < 0.95 or isinstance(tensor, int):
        return f"{order}+{rng.choice((1, 3, 16))}"
    # A view into a tensor that is larger along one axis, or one of every few elements.
    wider, step = list(tensor), rng.choice((1, 1, 1, 2))
    wider[rng.randrange(rank)] += rng.choice((1, 5))
    return dims([step * stride for stride in Tag(order).layout(tuple(wider)).strides])


def layouts(rng: Random, *tensors: Sequence[int] | int, alike: float = 0.5) -> str:
    """With chance `alike`, one for all."""
    if rng.random() < alike:
        return layout(rng, tensors[0])
    return ":".join(layout(rng, tensor) for tensor in tensors)


_FUNCTIONS = (
    *FUNCTIONS,
    *("relu:0.3", "relu:-2", "elu:-0.7", "linear:-1.7:0.3", "clip:-1:1", "swish:-1.5", "swish:3"),
    *("soft_relu:-1", "soft_relu:2.5", "pow:0.5:-1", "pow:1:0.5", "pow:-2:3", "pow:1:1.5"),
    *("pow:3:0", "hardswish:0.2:0.7", "hardsigmoid:-0.4:0.1"),
)


def function(rng: Random) -> str:
    return rng.choice(_FUNCTIONS)


def flag(rng: Random, chance: float) -> str:
    return str(rng.random() < chance).lower()


def mask(rng: Random, rank: int) -> str:
    return rng.choice(("common", "per_oc", "full", *[str(rng.randrange(2**rank))] * 2))


def _post_op(rng: Random, rank: int) -> str:
    kind = rng.random()
    if kind < 0.3:
        return function(rng)
    if kind < 0.45:
        return rng.choice(("sum", "sum", "sum:0.3", "sum:2", "sum:1:3"))
    if kind < 0.53:
        return f"prelu:{mask(rng, rank)}"
    operator = rng.choice((*OPERATORS, "add", "mul"))
    tag = layout(rng, rank) if rng.random() < 0.4 else "abx"
    return f"{operator}:{rng.choice(('f32', 'f32', *TYPES))}:{mask(rng, rank)}:{tag}"


def post_ops(rng: Random, rank: int) -> str:
    steps = [_post_op(rng, rank) for _ in range(rng.choice((0, 0, 0, 0, 1, 1, 1, 2, 2, 4)))]
    return f"post_ops={'+'.join(steps) or 'none'}"


def some(rng: Random, chance: float, *options: Sequence[str]) -> str:
    """With that chance, scales or zero points: at most one of each of the `options`."""
    if rng.random() >= chance:
        return "none"
    return "+".join(rng.choice(choices) for choices in options if rng.random() < 0.6) or "none"


def forward(rng: Random, rank: int, choices: Sequence[str] = TYPES) -> str:
    """The types and post-ops of a driver with one source."""
    return f"dtype={types(rng, 2, choices)} {post_ops(rng, rank)}"


def any_pass(
    rng: Random,
    rank: int,
    backward: Sequence[str] = ("bwd_data",),
    choices: Sequence[str] = TYPES,
    scaled: float = 0,
) -> str:
    if rng.random() < 0.3:
        return f"dir={rng.choice(backward)} dtype={types(rng, 2, FLOATS)}"
    scales = some(rng, scaled, ["src"], ["dst"])
    return f"dir={rng.choice(('fwd', 'fwd_train'))} scales={scales} {forward(rng, rank, choices)}"
