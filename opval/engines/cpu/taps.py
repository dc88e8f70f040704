"""Walking a window tap by tap, leaving out what lies in the padding."""

from collections.abc import Iterator

import numpy as np

from opval.numerics.layout import Shape
from opval.ops.common.windows import Window

type Slices = tuple[slice, ...]


def taps(window: Window) -> Iterator[tuple[Shape, Slices, Slices]]:
    """Each tap, with the pixels that it meets and their places, in tensors with two more axes."""
    for tap in np.ndindex(window.kernel):
        pixels, places = [slice(None)] * 2, [slice(None)] * 2
        for axis, stride in enumerate(window.stride):
            shift = tap[axis] * window.dilation[axis] - window.padding[axis][0]
            first = max(0, -(shift // stride))
            stop = min(window.places[axis], (window.image[axis] - 1 - shift) // stride + 1)
            places.append(slice(first, stop))
            pixels.append(slice(first * stride + shift, (stop - 1) * stride + shift + 1, stride))
        if all(part.start < part.stop for part in places[2:]):
            yield tap, tuple(pixels), tuple(places)
