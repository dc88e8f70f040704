"""Dropout, which comes after the bias and before the post-ops."""

from dataclasses import dataclass
from typing import NamedTuple

from opval.errors import BadInput
from opval.numerics.formats import U8
from opval.numerics.layout import ANY, ROW_MAJOR
from opval.ops.common.attributes import FusedCase
from opval.ops.common.benchdnn import Row, Values, not_modelled, options, values
from opval.ops.common.case import Access, Tensor, param
from opval.ops.common.text import FLAG, Codec, optional, parse_f32, show_f32, whole_number


class Dropout(NamedTuple):
    probability: float
    seed: int
    offset: int

    def __str__(self) -> str:
        text = f"{show_f32(self.probability)}:{self.seed}:{self.offset}"
        return text.removesuffix(":0").removesuffix(":0")


def _parse(text: str) -> Dropout:
    probability, *numbers = text.split(":")
    if len(numbers) > 2 or not 0 <= parse_f32(probability) <= 1:
        raise BadInput(f"{text!r} is not probability[:seed[:offset]], the first from 0 to 1")
    seed, offset, *_ = map(whole_number(0, 2**63 - 1).parse, [*numbers, "0", "0"])
    return Dropout(parse_f32(probability), seed, offset)


@dataclass(frozen=True, kw_only=True)
class DropoutCase(FusedCase):
    dropout: Dropout | None = param(optional(Codec(_parse)), "none")
    dropout_mask: bool = param(FLAG, "false")  # whether the mask is an output too
    dropout_on_host: bool = param(FLAG, "false")  # whether its numbers are passed from host memory

    def declare(self) -> dict[str, Tensor]:
        tensors = super().declare()
        if not self.dropout:
            if self.dropout_mask or self.dropout_on_host:
                raise BadInput("dropout_mask and dropout_on_host need dropout")
            return tensors
        dst = tensors.get("dst")
        if not dst or Access.WRITE not in dst.access:
            raise BadInput("dropout is for a forward pass")
        if dst.tag == ANY or dst.layout != ROW_MAJOR.layout(dst.shape):
            raise BadInput("dropout goes by places in memory, and needs a dst in the layout abx")
        if self.dropout_mask:
            tensors["dropout_mask"] = Tensor(dst.shape, U8, access=Access.WRITE)
        return tensors


def _fields(text: str) -> list[str]:
    given, defaults = text.split(":"), ["", "0", "any", "0", "false"]
    readers = values.number, str, values.tag, str, values.truth
    if len(given) > len(readers):
        raise BadInput(f"{text!r} is not PROBABILITY[:SEED[:TAG[:OFFSET[:HOST_SCALARS]]]]")
    return [read(it) for read, it in zip(readers, given + defaults[len(given) :], strict=True)]


DROPOUT_OPTION = {"attr-dropout": options.Option("", values.or_empty(options.checked(_fields)))}


def with_dropout(row: Row, found: Values) -> Values:
    if not row["attr-dropout"]:
        return found
    probability, seed, tag, offset, on_host = _fields(row["attr-dropout"])
    if values.layout(tag, row.frame.rank) not in ("any", "abx"):
        raise not_modelled(f"a dropout mask in the layout {tag}")
    *sources, dst = found["layout"].split(":")
    return found | {
        "dropout": f"{probability}:{seed}:{offset}",
        "dropout_mask": str(tag != "undef"),
        "dropout_on_host": on_host,
        "layout": ":".join([*sources, dst.replace("any", "abx")]),
    }
