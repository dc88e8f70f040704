"""Layer and RMS normalisation: statistics over the last axis."""

from dataclasses import dataclass
from typing import ClassVar
lazy from random import Random

from opval.numerics.formats import F32, Format
from opval.numerics.layout import Shape, Tag
from opval.ops.common.benchdnn import Driver, Frame, Row, Values, options, problems, values
from opval.ops.common.case import Tensor, param
from opval.ops.common.norms import NORM_OPTIONS, NormCase, draw_norm, norm_flags, norm_from_benchdnn
from opval.ops.common.text import FORMAT, TAG
lazy from opval.ops.common.space import FLOATS, dims, layout, layouts, shape


@dataclass(frozen=True, kw_only=True)
class LayerNorm(NormCase):
    driver: ClassVar[str] = "lnorm"
    scaled_roles: ClassVar[tuple[str, ...]] = ("src", "dst")

    flags: str = norm_flags("GCHM")
    param_dtype: Format = param(FORMAT, "f32")  # of scale and shift
    stat_layout: Tag = param(TAG, "abx")

    @property
    def channel_axis(self) -> int:
        return len(self.shape) - 1

    @property
    def parameter_format(self) -> Format:
        return self.param_dtype

    @property
    def statistics_view(self) -> Shape:
        return (*self.shape[:-1], 1)

    def statistics(self) -> Tensor:
        return Tensor(self.shape[:-1], F32, self.stat_layout)


CASE = LayerNorm


def draw(rng: Random) -> str:
    src = shape(rng, least=2)
    return (
        f"shape={dims(src)} layout={layouts(rng, src, src, alike=0.8)} "
        f"stat_layout={rng.choice(('abx', 'any', layout(rng, src[:-1])))} "
        f"param_dtype={rng.choice(('f32', 'f32', *FLOATS))} "
        f"{draw_norm(rng, len(src), 'GCHM', scaled=0.3)}"
    )


def _from_benchdnn(row: Row) -> Values:
    return norm_from_benchdnn(row) | {
        "eps": "0.0625",
        "stat_layout": values.layout(row["stat_tag"], row.frame.rank - 1),
        "param_dtype": row["ss_dt"] if {"C", "H"} & set(row["flags"]) else "f32",
    }


BENCHDNN = Driver(
    NORM_OPTIONS
    | {"stat_tag": options.ANY_TAG, "ss_dt": options.TYPE, "flags": options.letters("GCHM")},
    problems.Shapes(1, lambda given: Frame(len(given[0]), post_op_channel_axis=-1)),
    _from_benchdnn,
)
