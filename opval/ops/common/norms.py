"""Batch, group and layer normalisation: scale * (x - mean) / sqrt(variance + eps) + shift."""

from dataclasses import dataclass
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import F32, Format
from opval.numerics.layout import Shape
from opval.ops.common.benchdnn import Row, Values, options
from opval.ops.common.case import Access, Tensor, param
from opval.ops.common.passes import DirectedCase, Direction, InPlaceCase, directions
from opval.ops.common.sources import OneSourceCase, from_benchdnn
from opval.ops.common.text import NUMBER, SHAPE, Codec
lazy from opval.ops.common.space import FLOATS, any_pass, flag


def norm_flags(letters: str) -> str:
    """Declare `flags`, in benchdnn's letters.

    G: mean and variance are given. C: with scale. H: with shift. R: then ReLU.
    A: then add `src1`, and ReLU. M: RMS norm, which takes the mean to be 0.
    """

    def parse(text: str) -> str:
        given = "" if text.lower() == "none" else text.upper()
        if set(given) - set(letters):
            raise BadInput(f"{text!r} is not `none` or some of the letters {letters}")
        return "".join(letter for letter in letters if letter in given)

    return param(Codec(parse, lambda flags: flags or "none"), "none")


@dataclass(frozen=True, kw_only=True)
class NormCase(OneSourceCase, InPlaceCase, DirectedCase):
    shape: Shape = param(SHAPE)
    flags: str = norm_flags("GCH")
    eps: float = param(NUMBER, "1e-05")
    dir: Direction = directions(Direction.BWD_DATA, Direction.BWD)

    @property
    def channel_axis(self) -> int:
        """The axis along which scale and shift vary."""
        return 1

    @property
    def statistics_view(self) -> Shape:
        """The shape of mean and variance with as many axes as src; each covers an equal part."""
        raise NotImplementedError

    def statistics(self) -> Tensor:
        raise NotImplementedError

    @property
    def parameter_format(self) -> Format:
        return F32

    @property
    def parameter_view(self) -> Shape:
        return tuple(n if axis == self.channel_axis else 1 for axis, n in enumerate(self.shape))

    @property
    def has_relu(self) -> bool:
        return "R" in self.flags or "A" in self.flags

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    def operands(self) -> dict[str, Tensor]:
        if not 2 <= len(self.shape) <= 5:
            raise BadInput("src needs 2 to 5 axes")
        if self.eps <= 0:
            raise BadInput("eps must be above 0")
        tensors = self.pair(self.shape, self.shape)
        if "G" in self.flags or self.dir is not Direction.FWD:
            access = Access.READ if "G" in self.flags else Access.WRITE
            roles = ["variance"] if "M" in self.flags else ["mean", "variance"]
            tensors |= dict.fromkeys(roles, self.statistics().used_for(access))
        for letter, role in (("C", "scale"), ("H", "shift")):
            if letter in self.flags:
                tensors[role] = Tensor((self.shape[self.channel_axis],), self.parameter_format)
        if "A" in self.flags:
            tensors["src1"] = tensors["src"]
        return tensors

    def backward_roles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        # ReLU's mask comes from the forward pass, which needs all of its inputs.
        reads = ("src", "mean", "variance", "scale", "shift", "src1")
        return reads, ("src", "src1", *["scale", "shift"] * (self.dir is Direction.BWD))


def draw_norm(rng: Random, rank: int, letters: str, scaled: float = 0) -> str:
    flags = "".join(letter for letter in letters if rng.random() < 0.4) or "none"
    passes = any_pass(rng, rank, ("bwd_data", "bwd"), (*FLOATS, "s8", "u8"), scaled)
    return f"flags={flags} inplace={flag(rng, 0.2)} {passes}"


NORM_OPTIONS = {
    **options.DIR,
    "dt": options.types(1, 2),
    "tag": options.tags(1, 2, default="abx:any"),
    **options.INPLACE,
}


def norm_from_benchdnn(row: Row) -> Values:
    return from_benchdnn(row) | {"dir": row.direction("bwd"), "flags": row["flags"] or "none"}
