"""A kernel that slides over one to three spatial axes: convolutions and pooling."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import ClassVar
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.layout import Shape
from opval.ops.common.case import param
from opval.ops.common.passes import DirectedCase
from opval.ops.common.text import optional, per_axis, whole_number
lazy from opval.ops.common.space import dims, sizes


@dataclass(frozen=True)
class Window:
    """Each of the `places` sees a window of the padded `image`."""

    image: Shape
    places: Shape
    kernel: Shape
    stride: Shape
    dilation: Shape
    padding: tuple[tuple[int, int], ...]

    @property
    def taps(self) -> int:
        return prod(self.kernel)

    @cached_property
    def padded(self) -> Shape:
        return tuple(n + a + max(b, 0) for n, (a, b) in zip(self.image, self.padding, strict=True))


def reach(kernel: Shape, dilation: Shape) -> Shape:
    return tuple((k - 1) * d + 1 for k, d in zip(kernel, dilation, strict=True))


@lru_cache(4096)
def _slide(
    given: Shape,
    kernel: Shape,
    strides: Shape,
    dilation: Shape,
    pad: Shape,
    pad_end: Shape,
    transposed: bool,
) -> Window:
    if 0 in kernel:
        raise BadInput("the kernel has an axis of size 0")
    padding = tuple(zip(pad, pad_end, strict=True))
    found = []
    axes = zip(given, padding, reach(kernel, dilation), strides, strict=True)
    for size, (before, after), span, stride in axes:
        if transposed:
            found.append((size - 1) * stride + span - before - after)
            if found[-1] < 1:
                raise BadInput("the padding leaves no output")
        elif (padded := before + size + after) < span:
            raise BadInput(f"the kernel spans {span}, but the padded input only {padded}")
        else:
            found.append((padded - span) // stride + 1)
    image, places = (tuple(found), given) if transposed else (given, tuple(found))
    return Window(image, places, kernel, strides, dilation, padding)


@dataclass(frozen=True, kw_only=True)
class WindowCase(DirectedCase):
    may_skip_last_place: ClassVar[bool] = False  # with a pad_end of minus the stride

    stride: Shape = param(per_axis(whole_number(1)), "1")
    dilation: Shape = param(per_axis(whole_number(1)), "1")
    pad: Shape = param(per_axis(whole_number(0)), "0")
    # None: the same as `pad`. A negative one leaves the end of the image unread.
    pad_end: Shape | None = param(optional(per_axis(whole_number())), "none")

    @property
    def window(self) -> Window:
        raise NotImplementedError

    @property
    def rare_values(self) -> list[str]:
        skips = any(-after == n for after, n in zip(self.pad_end or (), self.stride, strict=False))
        return super().rare_values + ["pad_end:-stride"] * skips

    def spell_out(self, rank: int, *more_keys: str) -> None:
        """Give each spatial axis its own value."""
        if not 3 <= rank <= 5:
            raise BadInput(f"src needs 3 to 5 axes, not {rank}")
        for key in ("stride", "dilation", "pad", "pad_end", *more_keys):
            if (values := getattr(self, key)) and len(values) != rank - 2:
                if len(values) != 1:
                    raise BadInput(f"{key} has {len(values)} values for {rank - 2} spatial axes")
                object.__setattr__(self, key, values * (rank - 2))
        if self.pad_end == self.pad:
            object.__setattr__(self, "pad_end", None)

    def slide(self, given: Shape, kernel: Shape, *, transposed: bool = False) -> Window:
        """`given` is the image, or if `transposed`, the places."""
        for after, stride in zip(self.pad_end or self.pad, self.stride, strict=True):
            if after < (least := 1 - stride - self.may_skip_last_place):
                raise BadInput(f"pad_end {after} must be at least {least} for the stride {stride}")
        return _slide(
            given,
            kernel,
            self.stride,
            self.dilation,
            self.pad,
            self.pad_end or self.pad,
            transposed,
        )

    @property
    def working_elements(self) -> int:
        window, first = self.window, next(iter(self.tensors.values()))
        padding = prod(window.padded) - prod(window.image)
        return super().working_elements + prod(first.shape[:2]) * padding


def draw_window(
    rng: Random, most: int, transposed: bool = False
) -> tuple[list[int], list[int], str]:
    """An image of about `most` pixels at most, a kernel, and the other parameters."""
    spatial = rng.choice((1, 2, 2, 2, 3))
    is_pointwise, is_dilated = rng.random() < 0.2, rng.random() < 0.25
    axes, rooms = [], sizes(rng, spatial, max(most, 4))
    if rng.random() < 0.5:  # kernels unroll along a row, so that is where length tells
        rooms.sort()
    for room in rooms:
        kernel = 1 if is_pointwise else rng.choice((1, 2, 3, 3, 4, 5, 7)[: 10 - 2 * spatial])
        stride = rng.choice((1, 1, 1, 2, 2, 3))
        dilation = rng.choice((1, 2, 3)) if is_dilated else 1
        span = (kernel - 1) * dilation + 1
        same = (span - 1) // 2, span // 2
        uneven = rng.randrange(span), rng.randrange(1 - stride, span)
        beyond = rng.randrange(span + 2), rng.randrange(span + 2)
        before, after = rng.choices(((0, 0), same, uneven, beyond), (4, 4, 2, 1))[0]
        uncovered = (span - before - after - 1) * (-1 if transposed else 1)
        axes.append((room + max(0, uncovered), kernel, stride, dilation, before, after))
    image, kernels, *rest = map(list, zip(*axes, strict=True))
    keys = "stride", "dilation", "pad", "pad_end"
    return image, kernels, " ".join(f"{k}={dims(v)}" for k, v in zip(keys, rest, strict=True))
