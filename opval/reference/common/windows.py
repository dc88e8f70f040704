"""Views of a sliding window, for convolutions and pooling."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import as_strided

from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.ops.common.windows import Window


def _inside(window: Window, lead: int) -> tuple[slice, ...]:
    spans = zip(window.padding, window.image, strict=True)
    return (*[slice(None)] * lead, *(slice(before, before + size) for (before, _), size in spans))


def _view(window: Window, padded: Array) -> Array:
    lead = padded.ndim - len(window.image)
    steps = padded.strides[lead:]
    taps = [step * dilation for step, dilation in zip(steps, window.dilation, strict=True)]
    places = [step * stride for step, stride in zip(steps, window.stride, strict=True)]
    shape = (*padded.shape[:lead], *window.kernel, *window.places)
    return as_strided(padded, shape, (*padded.strides[:lead], *taps, *places))


def gather(window: Window, image: Array, padding: float = 0) -> Array:
    """What each place sees: the image's leading axes, then the kernel's, then the places'."""
    lead = image.ndim - len(window.image)
    if window.padded == window.image:
        return _view(window, image)
    padded = np.full((*image.shape[:lead], *window.padded), padding, image.dtype)
    padded[_inside(window, lead)] = image
    return _view(window, padded)


def gathered(window: Window, image: Array, padding: float = 0) -> Array:
    """A copy of that, in which a reduction over the taps is ten times as quick."""
    return gather(window, image, padding).copy()


def scatter(window: Window, lead: Shape, from_tap: Callable[[Shape], Array]) -> Array:
    """The reverse: an image that sums, for each tap, what every place gives to it."""
    padded = None
    for tap in np.ndindex(window.kernel):
        values = from_tap(tap)
        if padded is None:
            padded = np.zeros((*lead, *window.padded), values.dtype)
            view = _view(window, padded)
        view[(*[slice(None)] * len(lead), *tap)] += values
    assert padded is not None
    return padded[_inside(window, len(lead))]


def tap_axes(window: Window) -> tuple[int, ...]:
    """The kernel's axes in what `gather` gives."""
    return tuple(range(-2 * len(window.kernel), -len(window.kernel)))


def taps_inside(window: Window) -> Array:
    """For each place, how many of its taps lie in the image."""
    return np.asarray(gather(window, np.ones((1, 1, *window.image))).sum(tap_axes(window)))
