"""An operator on two tensors that broadcast."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.formats import S8, Format
from opval.numerics.function_names import OPERATORS
from opval.numerics.layout import Shape, Tag
from opval.ops.common.attributes import main_tensors
from opval.ops.common.benchdnn import (
    Driver,
    Row,
    Values,
    invalid_if,
    not_modelled,
    options,
    problems,
    values,
)
from opval.ops.common.case import Tensor, broadcast, param
from opval.ops.common.passes import InPlaceCase
from opval.ops.common.text import FORMAT, TAG, one_of, per_tensor, shapes
lazy from opval.ops.common.space import (
    dims,
    flag,
    layout,
    layouts,
    post_ops,
    shape,
    some,
    thinned,
    types,
)

ROLES = ("src0", "src1", "dst")


@dataclass(frozen=True, kw_only=True)
class Binary(InPlaceCase):
    """Each source is multiplied by its scale before the operator.

    `select` takes src0 where `cond`, which is like src0 but in s8, is not 0, and else src1.
    """

    driver: ClassVar[str] = "binary"
    scaled_roles: ClassVar[tuple[str, ...]] = ("src0", "src1")

    shape: tuple[Shape, ...] = param(shapes("src0", "src1"))
    alg: str = param(one_of("operator", (*OPERATORS, "select")))
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, *ROLES), "f32")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, *ROLES), "abx")

    def operands(self) -> dict[str, Tensor]:
        src0, src1 = self.shape
        shapes = {"src0": src0, "src1": src1, "dst": broadcast(src0, src1, ROLES)}
        tensors = main_tensors(shapes, self.dtype, self.layout)
        if self.alg == "select":
            tensors["cond"] = tensors["src0"]._replace(format=S8)
        return tensors

    @property
    def rare_values(self) -> list[str]:
        return super().rare_values + ["alg:select"] * (self.alg == "select")


CASE = Binary


def draw(rng: Random) -> str:
    dst = shape(rng, most=6)
    first, second = dst if rng.random() < 0.85 else thinned(rng, dst), thinned(rng, dst)
    tags = layouts(rng, first, second, dst, alike=0.3)
    if rng.random() < 0.4:  # as a framework has them: the result is laid out like the first
        tag = layout(rng, dst)
        tags = f"{tag}:{layout(rng, second)}:{tag}"
    return (
        f"shape={dims(first, second)} alg={rng.choice(OPERATORS)} dtype={types(rng, 3)} "
        f"layout={tags} {post_ops(rng, len(dst))} inplace={flag(rng, 0.15)} "
        f"scales={some(rng, 0.2, ['src0'], ['src1', 'src1:common:0.3'])}"
    )


def _from_benchdnn(row: Row) -> Values:
    tags = row.layouts([*row["stag"].split(":")[:2], row["dtag"]], ["abx", "any", "any"])
    inplace, src0_broadcasts = row["inplace"] == "true", row.frame.detail
    invalid_if(src0_broadcasts and inplace, "--inplace when src0 broadcasts")
    invalid_if(src0_broadcasts and row.has_sum, "a sum post-op when src0 broadcasts")
    invalid_if(inplace and row.has_sum, "--inplace with a sum post-op")
    if row["stag"].split(":")[2:] not in ([], row["stag"].split(":")[:1]):
        raise not_modelled("a condition in another layout than src0")
    return {"alg": row["alg"], "dtype": f"{row['sdt']}:{row['ddt']}", "layout": ":".join(tags)}


def _frame(given: list[Shape]) -> problems.Frame:
    src0_broadcasts = any(a == 1 != b for a, b in zip(*given, strict=False))
    return problems.Frame(len(given[0]), source="src0", detail=src0_broadcasts)


_OPTIONS = {
    "sdt": options.types(2, default="f32:f32"),
    "ddt": options.TYPE,
    "stag": options.tags(2, 3, default="abx:any"),
    "dtag": options.ANY_TAG,
    "strides": options.strides(3),
    "alg": options.Option("add", values.operator),
    **options.INPLACE,
}
BENCHDNN = Driver(_OPTIONS, problems.Shapes(2, _frame), _from_benchdnn)
