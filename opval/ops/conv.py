"""Convolution over one to three spatial axes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import ClassVar, NamedTuple
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import Format, parse_format
from opval.numerics.layout import ANY, ROW_MAJOR
from opval.ops.common.attributes import POST_OPS, SCALES, PostOp, Quantity, Sum
from opval.ops.common.benchdnn import Driver, Frame, Row, Values, attributes, options, problems
from opval.ops.common.case import Tensor, param
from opval.ops.common.products import LAYER_OPTIONS, LayerCase, draw_layer, layer_from_benchdnn
from opval.ops.common.text import FLAG, Codec, one_of, optional, whole_number
from opval.ops.common.windows import Window, WindowCase, draw_window
lazy from opval.ops.common.space import dims, layouts, sizes


class Depthwise(NamedTuple):
    """A second convolution, of each channel by itself, fused after a 1x1 one."""

    kernel: int
    stride: int
    pad: int
    format: Format  # of its result

    def __str__(self) -> str:
        return f"k{self.kernel}s{self.stride}p{self.pad}:{self.format}"


def _parse_depthwise(text: str) -> Depthwise:
    found = re.fullmatch(r"k([1-9]\d?)s([1-9]\d?)p(\d\d?)(?::(.+))?", text.lower(), re.ASCII)
    if not found:
        raise BadInput(f"{text!r} is not a kernel, stride, padding and type, as k3s1p1:f32")
    return Depthwise(int(found[1]), int(found[2]), int(found[3]), parse_format(found[4] or "f32"))


def fused_role(role: str) -> str:
    """What a case with `dw` calls a tensor of its second stage."""
    return {"dst": "dst", "src_scale": "dst_scale"}.get(role, f"dw_{role}")


@dataclass(frozen=True, kw_only=True)
class Conv(LayerCase, WindowCase):
    """`shape` is NxCx... : OCx(C/groups)x...; with groups, the wei tensor gains a first axis."""

    driver: ClassVar[str] = "conv"
    transposed: ClassVar[bool] = False

    groups: int = param(whole_number(1), "1")
    # Whether wei has that axis even for one group, for which oneDNN then picks other kernels.
    group_axis: bool = param(FLAG, "false")
    alg: str = param(one_of("algorithm", ("direct", "auto")), "direct")
    dw: Depthwise | None = param(optional(Codec(_parse_depthwise)), "none")
    dw_post_ops: tuple[PostOp, ...] = param(POST_OPS, "none")
    dw_scales: tuple[Quantity, ...] = param(SCALES, "none")

    def __post_init__(self) -> None:
        src, wei = self.shape
        if len(src) != len(wei):
            raise BadInput("src and wei need the same number of axes")
        if self.group_axis and self.groups > 1:
            raise BadInput("group_axis is for one group; with more, wei always has that axis")
        self.spell_out(len(src))
        super().__post_init__()

    @property
    def is_grouped(self) -> bool:
        return self.groups > 1 or self.group_axis

    @cached_property
    def window(self) -> Window:
        return self.slide(self.shape[0][2:], self.shape[1][2:], transposed=self.transposed)

    def operands(self) -> dict[str, Tensor]:
        src, wei = self.shape
        if src[1] != wei[1] * self.groups:
            raise BadInput(
                f"src has {src[1]} channels, but wei takes {wei[1]} in each of {self.groups} groups"
            )
        if wei[0] % self.groups:
            raise BadInput(f"{wei[0]} output channels do not divide into {self.groups} groups")
        dst = (src[0], wei[0], *(self.window.image if self.transposed else self.window.places))
        if self.is_grouped:
            wei = (self.groups, wei[0] // self.groups, *wei[1:])
        return self.factors(src, wei, dst, bias=self.masked("per_oc", "dst", dst))

    @cached_property
    def stages(self) -> tuple[Conv, Conv]:
        """With `dw`, the two convolutions. The first's scale of dst is the second's of src."""
        assert self.dw
        (kernel, stride, pad, format), (_, wei, middle) = self.dw, self.dtype
        first = replace(self, dw=None, dw_post_ops=(), dw_scales=())
        _, channels, *image = between = first.tensors["dst"].shape
        second = Conv(
            shape=(between, (channels, 1, kernel, kernel)),
            groups=channels,
            group_axis=channels == 1,
            stride=(stride,),
            pad=(pad,),
            pad_end=tuple((size - 1) // stride * stride + kernel - size - pad for size in image),
            dtype=(middle, wei, format),
            layout=(ROW_MAJOR, ANY, self.layout[2]),
            bias=self.bias,
            post_ops=self.dw_post_ops,
            scales=(
                *(replace(s, role="src") for s in self.scales if s.role == "dst"),
                *self.dw_scales,
            ),
        )
        return first, second

    def declare(self) -> dict[str, Tensor]:
        if not self.dw:
            if self.dw_post_ops or self.dw_scales:
                raise BadInput("dw_post_ops and dw_scales need dw")
            return super().declare()
        if self.transposed or self.is_backward or self.shape[1][2:] != (1, 1):
            raise BadInput("dw follows a forward 1x1 convolution over two axes")
        if self.zero_points or Sum in map(type, self.post_ops + self.dw_post_ops):
            raise BadInput("dw takes no zero points, and no sum post-op")
        if any(scale.role == "src" for scale in self.dw_scales):
            raise BadInput("dw_scales is for wei and dst")
        first, second = (stage.tensors for stage in self.stages)
        return {**first, **{fused_role(r): t for r, t in second.items() if r != "src"}}

    @property
    def working_elements(self) -> int:
        return super().working_elements + (4 * self.stages[0].tensors["dst"].size if self.dw else 0)

    def channel_axes(self, role: str, rank: int) -> tuple[int, ...]:
        return (0, 1) if role == "wei" and self.is_grouped else super().channel_axes(role, rank)


CASE = Conv


def draw(rng: Random, transposed: bool = False) -> str:
    groups, (inputs, outputs) = 1, sizes(rng, 2, 1200)
    if (kind := rng.random()) < 0.2:  # depthwise
        groups, inputs, outputs = sizes(rng, 1, 70)[0], 1, rng.choice((1, 1, 1, 2))
    elif kind < 0.35:
        groups, (inputs, outputs) = rng.randint(2, 4), sizes(rng, 2, 300)
    elif kind < 0.5:  # a first layer: channels too few to fill a vector get kernels of their own
        inputs, outputs = rng.choice((1, 1, 2, 3, 3, 4)), sizes(rng, 1, 70)[0]
    images = rng.choice((1, 1, 1, 2, 2, 3, 17))
    most = min(400, 3000 // (images * groups * max(inputs, outputs)))
    image, kernel, geometry = draw_window(rng, most, transposed)
    if inputs * outputs * prod(kernel) > 20_000:
        inputs = rng.randint(1, 4)
    src, wei = [images, groups * inputs, *image], [groups * outputs, inputs, *kernel]
    rank, rest = len(src), draw_layer(rng, len(src))
    if rng.random() < 0.7:  # the fast kernels choose the layout of their weights
        tag = rng.choice(("any", "any", "axb", "axb", "abx", "aBx8b", "aBx16b"))
        if ":s8:" in rest.split()[1] and rng.random() < 0.7:  # int8 is mostly channels-last
            tag = rng.choice(("any", "axb"))
        tags = f"{tag}:any:{tag}"
    else:
        tags = layouts(rng, src, rank + (groups > 1), rank)
    return f"shape={dims(src, wei)} groups={groups} {geometry} layout={tags} {rest}"


def _sizes(given: problems.Descriptor) -> problems.Sizes:
    groups = int(given["g"])
    wei = (int(given["oc"]), given.src[1] // (groups or 1), *given.along("k"))
    _, found = given.sizes(wei, groups=str(groups or 1), group_axis=str(groups == 1))
    return Frame(len(wei), is_grouped=groups > 0), found


def _from_benchdnn(row: Row) -> Values:
    """Takes from the row the attributes that belong to a dw post-op."""
    found = layer_from_benchdnn(row)
    if parts := attributes.split_at_dw(row["attr-post-ops"], row["attr-scales"]):
        (row["attr-post-ops"], row["attr-scales"]), (window, kind), (steps, scales) = parts
        frame = row.frame._replace(is_grouped=True)
        found["dw"] = f"{window}:{kind or 'f32'}"
        found["dw_post_ops"] = attributes.post_ops_text(steps, frame, kind)
        found["dw_scales"] = attributes.quantities_text(scales, "1", frame)
    return found


BENCHDNN = Driver(
    LAYER_OPTIONS
    | {"strides": options.strides(3), "alg": options.algorithm("direct auto wino", "convolution_")},
    PROBLEM := problems.Entries("g mb ic! i* oc! o* k* s* p* d*", _sizes),
    _from_benchdnn,
)
