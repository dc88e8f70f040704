"""Views of a sliding window, for convolutions and pooling."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from opval.numerics.formats import Array
from opval.numerics.layout import Shape
from opval.ops.common.windows import Window, reach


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


def _along(window: Window, axis: int, padded: Array) -> Array:
    """As taps x places x the rest, of an array whose first axis is the window's `axis`."""
    step, *others = padded.strides
    shape = window.kernel[axis], window.places[axis], *padded.shape[1:]
    strides = step * window.dilation[axis], step * window.stride[axis], *others
    return np.ndarray(shape, padded.dtype, padded, strides=strides)


def pooled(window: Window, image: Array, combine: np.ufunc = np.add, padding: float = 0) -> Array:
    """The sum, or the like, of each window of batch x channels x pixels."""
    # One axis at a time, from the last. Each is moved to the front, so that NumPy's loops are long.
    for axis in reversed(range(len(window.image))):
        before = window.padding[axis][0]
        padded = np.empty((window.padded[axis], *image.shape[:-1]), image.dtype)
        end = before + window.image[axis]
        padded[:before] = padded[end:] = padding
        padded[before:end] = image.transpose(-1, *range(image.ndim - 1))
        image = combine.reduce(_along(window, axis, padded))
    return _channels_first(image)


def unpooled(window: Window, values: Array) -> Array:
    """The reverse: for each pixel, the sum of the values of the windows that it lies in."""
    for axis in reversed(range(len(window.image))):
        values = values.transpose(-1, *range(values.ndim - 1)).copy()
        padded = np.zeros((window.padded[axis], *values.shape[1:]), values.dtype)
        view = _along(window, axis, padded)
        if len(view) <= len(values):
            for tap in view:
                tap += values
        else:
            for place, value in enumerate(values):
                view[:, place] += value
        values = padded[window.padding[axis][0] :][: window.image[axis]]
    return _channels_first(values)


def _channels_first(values: Array) -> Array:
    return np.ascontiguousarray(values.transpose(-2, -1, *range(values.ndim - 2)))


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


class Strip(NamedTuple):
    """A part of a window, with its rows. Rows lie along the first axis."""

    window: Window
    pixels: slice
    places: slice


def strip_of(window: Window, wanted: slice, of_image: bool) -> Strip:
    """What some rows of the places, or of the image, depend on."""
    if wanted == slice(0, (window.image if of_image else window.places)[0]):
        return Strip(window, slice(0, window.image[0]), slice(0, window.places[0]))
    stride, before, size = window.stride[0], window.padding[0][0], window.image[0]
    span, first, last = reach(window.kernel, window.dilation)[0], wanted.start, wanted.stop - 1
    if of_image:
        first, last = (
            min(max(row // stride, 0), window.places[0] - 1)
            for row in (first + before - span + 1, last + before)
        )
    start = first * stride - before
    end = max(last * stride - before + span, wanted.stop if of_image else start)
    top, bottom = (min(max(row, 0), size) for row in (start, end))
    above = min(max(-start, 0), end - start)
    part = replace(
        window,
        image=(bottom - top, *window.image[1:]),
        places=(last + 1 - first, *window.places[1:]),
        padding=((above, end - start - above - (bottom - top)), *window.padding[1:]),
    )
    return Strip(part, slice(top, bottom), slice(first, last + 1))


def tap_axes(window: Window) -> tuple[int, ...]:
    """The kernel's axes in what `gather` gives."""
    return tuple(range(-2 * len(window.kernel), -len(window.kernel)))


def taps_inside(window: Window) -> Array:
    """For each place, how many of its taps lie in the image."""
    return pooled(window, np.ones((1, 1, *window.image)))
