"""Matrix product, with batch axes that broadcast."""

import re
from dataclasses import dataclass, replace
from math import prod
from string import ascii_lowercase
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import E8M0, F8_E4M3, F32
from opval.ops.common.attributes import Mask, Sum, mask_bits, parse_mask
from opval.ops.common.benchdnn import (
    Driver,
    Row,
    Values,
    attributes,
    invalid_if,
    not_modelled,
    options,
    problems,
    values,
)
from opval.ops.common.case import Access, Tensor, broadcast, param
from opval.ops.common.dropout import DROPOUT_OPTION, DropoutCase, with_dropout
from opval.ops.common.products import (
    PRODUCT_OPTIONS,
    ProductCase,
    draw_product,
    product_from_benchdnn,
)
from opval.ops.common.text import (
    Codec,
    one_of,
    optional,
    parse_f32,
    per_tensor,
    show_f32,
    whole_number,
)
lazy from opval.ops.common.space import (
    FLOATS,
    FP8,
    dims,
    layouts,
    mask,
    post_ops,
    sizes,
    some,
    thinned,
)

# For each kind of scale that a kernel works out itself, its type and the columns that share one.
DYNAMIC_SCALES = {"mx": (E8M0, 32), "fp": (F8_E4M3, 16)}


@dataclass(frozen=True)
class Sparse:
    """A factor of which only some elements are stored, and the others are 0."""

    role: str
    encoding: str
    zeros: float  # their share

    def __str__(self) -> str:
        return f"{self.role}:{self.encoding}:{show_f32(self.zeros)}"

    def stored(self, size: int) -> int:
        return max(1, round(size * (1 - self.zeros)))


def _parse_sparse(text: str) -> Sparse:
    if not (found := re.fullmatch(r"(src|wei):(csr|coo)(?::(.+))?", text.lower())):
        raise BadInput(
            f"{text!r} is not tensor:encoding[:share of zeros], as src:csr or wei:coo:0.5"
        )
    if not 0 <= (zeros := parse_f32(found[3] or "0.9")) <= 1:
        raise BadInput("the share of zeros is from 0 to 1")
    return Sparse(found[1], found[2], zeros)


@dataclass(frozen=True, kw_only=True)
class Matmul(DropoutCase, ProductCase):
    driver: ClassVar[str] = "matmul"
    takes_groups: ClassVar[bool] = True

    bias_mask: Mask = param(Codec(parse_mask), "per_oc")
    # For src and wei, one bit for each axis whose size the library learns only when it runs.
    runtime: tuple[int, ...] = param(per_tensor(whole_number(0), "src", "wei"), "0")
    sparse: Sparse | None = param(optional(Codec(_parse_sparse)), "none")
    dynamic_scale: str | None = param(optional(one_of("kind of scale", DYNAMIC_SCALES)), "none")

    def operands(self) -> dict[str, Tensor]:
        src, wei = self.shape
        if len(src) < 2 or len(src) != len(wei):
            raise BadInput("src and wei need the same number of axes, at least 2")
        if src[-1] != wei[-2]:
            raise BadInput(f"src has {src[-1]} columns, but wei has {wei[-2]} rows")
        if self.sparse and (
            len(src) > 2 or 0 in src + wei or self.zero_points or any(self.runtime)
        ):
            raise BadInput(
                "sparse is for two matrices with elements, and no zero_points or runtime"
            )
        batch = broadcast(src[:-2], wei[:-2], ["src's batch", "wei's batch"])
        dst = (*batch, src[-2], wei[-1])
        tensors = self.factors(src, wei, dst, bias=self.masked(self.bias_mask, "dst", dst))
        if self.dynamic_scale:
            format, group = DYNAMIC_SCALES[self.dynamic_scale]
            if dst[-1] % group or not (self.dtype[2].is_float and self.dtype[2].bits <= 8):
                raise BadInput(
                    f"this dynamic_scale needs an fp8 or fp4 dst, in groups of {group} columns"
                )
            if Sum in map(type, self.post_ops) or any(
                it.role == "dst" for it in self.quantities.values()
            ):
                raise BadInput(
                    "dynamic_scale takes no sum post-op, and no scale or zero point of dst"
                )
            tensors["group_scale"] = Tensor(
                (*dst[:-1], dst[-1] // group), format, access=Access.WRITE
            )
        return tensors

    @property
    def unscaled(self) -> Matmul:
        """The case whose f32 result `dynamic_scale` quantises."""
        return replace(self, dynamic_scale=None, dtype=(*self.dtype[:2], F32))

    def channel_axes(self, role: str, rank: int) -> tuple[int, ...]:
        return (rank - 1,)

    def is_folded(self, role: str) -> bool:
        scale = self.tensors.get(f"{role}_scale")
        if not scale or role == "dst":
            return False
        return scale.shape[-1 if role == "src" else -2] > 1 or bool(
            self.quantities[f"{role}_scale"].groups
        )

    def runtime_mask(self, role: str) -> int:
        src, wei = self.runtime
        columns = 1 << len(self.shape[0]) - 1
        rows = columns >> 1
        batch = (src | wei) & (rows - 1)
        # An axis that is open in one tensor is open in all that share it.
        depth = bool(src & columns or wei & rows)
        dst = batch | src & rows | wei & columns
        if role == "bias":
            return dst & mask_bits(self.bias_mask, len(self.shape[0]), (len(self.shape[0]) - 1,))
        masks = {"src": dst & ~columns | depth * columns, "wei": dst & ~rows | depth * rows}
        return (masks | {"dst": dst}).get(role, 0)


CASE = Matmul


def draw(rng: Random) -> str:
    batch = rng.choices((1, 2, 3), k=rng.choice((0, 0, 0, 1, 1, 2, 2, 3)))
    rows, columns, depth = sizes(rng, 3, 60_000 // prod(batch))
    if rows * columns * prod(batch) > 4000 and rng.random() < 0.9:
        rows = rng.randint(1, 9)
    rank, rest = len(batch) + 2, draw_product(rng, len(batch) + 2)
    if rng.random() < 0.15:
        group = rng.choice((16, 32, 32, 64))
        depth, rest = group * rng.randint(1, 4), _grouped(rng, rank, group)
    src, wei = (thinned(rng, batch) if rng.random() < 0.4 else batch for _ in range(2))
    src, wei = [*src, rows, depth], [*wei, depth, columns]
    tags = layouts(rng, src, wei, [*batch, rows, columns], alike=0.2)
    if rng.random() < 0.5:  # as BLAS has them
        plain = ascii_lowercase[:rank]
        turned = plain[:-2] + plain[:-3:-1]
        tags = f"{rng.choice(('abx', 'abx', turned))}:{rng.choice(('abx', 'any', turned))}:abx"
    runtime = f"{rng.randrange(2**rank)}:{rng.randrange(2**rank)}" if rng.random() < 0.1 else 0
    bias_mask = mask(rng, rank) if "bias=none" not in rest else "per_oc"
    return f"shape={dims(src, wei)} layout={tags} runtime={runtime} bias_mask={bias_mask} {rest}"


def _grouped(rng: Random, rank: int, group: int) -> str:
    """Narrow weights, with a scale for each group of rows."""
    src = rng.choice((*FLOATS, "s8", "u8", *FP8))
    wei = rng.choice((*FP8, "f4_e2m1") if src in FP8 else ("s8", "u8", "s4", "u4"))
    matrix = rng.choice(("full", 3 << rank - 2))
    kind = rng.choice(("f32", "f32", "f16", "bf16", "e8m0"))
    scales = [["wei:per_oc", *[f"wei:{matrix}:{kind}:{group}x1"] * 3]]
    scales += [["src", f"src:{matrix}:{kind}:1x{group}"]] * (src not in FLOATS)
    zeros = ["wei", "wei:per_oc:s8", f"wei:{matrix}:{rng.choice(('u8', 's8', 'u4'))}:{group}x1"]
    return (
        f"dtype={src}:{wei}:{src if src in FLOATS else rng.choice(FLOATS)} "
        f"bias={rng.choice(('none', 'f32'))} scales={some(rng, 1, *scales)} "
        f"zero_points={some(rng, 0.7 * (src not in FP8), zeros)} {post_ops(rng, rank)}"
    )


def _from_benchdnn(row: Row) -> Values:
    found, rank = product_from_benchdnn(row), row.frame.rank
    wei_type = (row["dt"].split(":") * 2)[1]
    is_shifted = "wei" in row.zero_points
    invalid_if(is_shifted and wei_type not in values.INTEGERS, "a zero point of float weights")
    columns = 1 << rank - 1
    if found["bias"] != "none":
        found["bias_mask"] = attributes.mask_text(int(row["bia_mask"]), rank, columns)
    if masks := row["runtime_dims_masks"]:
        src, wei, *_ = (int(mask) % (1 << rank) for mask in f"{masks}:0".split(":"))
        rows = columns >> 1
        dst = src & ~columns | wei & ~rows
        for bits, key in ((src, "stag"), (wei, "wtag"), (dst, "dtag")):
            invalid_if(bits and row[key] == "any", "run-time sizes with the tag any")
        differ = bool(src & columns) != bool(wei & rows) or (src ^ wei) & (rows - 1)
        invalid_if(differ, "an axis that is run-time in only one of src and wei")
        found["runtime"] = f"{src}:{wei}"
    if dynamic := re.search(
        r"\+?dst:(mx:e8m0:1x32|dynamic_fp:f8_e4m3:1x16)(?=\+|$)", row["attr-scales"]
    ):
        found["dynamic_scale"] = "mx" if dynamic[1].startswith("mx") else "fp"
        row["attr-scales"] = row["attr-scales"].replace(dynamic[0], "").removeprefix("+")
    return with_dropout(row, found) | {"sparse": _sparse_text(row["encoding"])}


def _encodings(text: str) -> str:
    if not re.fullmatch(r"(((csr|coo|packed)(\+[0-9.]+)?)?(:|$)){3}", text := text.lower()):
        raise BadInput(f"{text!r} is not three encodings, as csr+0.9:: or :coo:")
    return text if text.strip(":") else ""


def _sparse_text(encodings: str) -> str:
    given = zip(("src", "wei", "dst"), encodings.replace("+", " ").split(":"), strict=False)
    sparse = [":".join([role, *text.split()]) for role, text in given if text]
    if len(sparse) > 1 or "packed" in encodings:
        raise not_modelled(f"--encoding={encodings}")
    return sparse[0] if sparse else "none"


_OPTIONS = PRODUCT_OPTIONS | {
    **DROPOUT_OPTION,
    "strides": options.strides(3),
    "bia_mask": options.Option("2", values.natural, needs="bia-dt"),
    "runtime_dims_masks": options.Option("", values.or_empty(values.several(values.natural, 1, 2))),
    "encoding": options.Option("", _encodings),
    "grouped": options.unmodelled(),
}
_PROBLEM = problems.Shapes(2, lambda given: problems.Frame(len(given[0]), channel_axis=-1))
BENCHDNN = Driver(
    _OPTIONS, _PROBLEM, _from_benchdnn, old_names={"bia_dt": "bia-dt"}, keeps_any=True
)
