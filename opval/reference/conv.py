"""Convolution and its transpose, whose passes are the same three sums in another order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import prod

import numpy as np

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import Array
from opval.numerics.threads import for_each, in_order
from opval.ops.common.passes import Direction
from opval.ops.common.windows import Window
from opval.ops.conv import Conv
from opval.reference.common.depthwise import draw_depthwise, expect_depthwise
from opval.reference.common.product_fills import Axes, draw_products
from opval.reference.common.product_sums import Sums, expect_products, is_exact, powers, sum_type
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.reference.common.windows import gather, scatter, tap_axes, taps_inside
from opval.results import Fill

_PATCH_ELEMENTS = 2**19


def _spreads(case: Conv) -> bool:
    """Whether this pass goes from the places to the image."""
    return case.transposed != (case.dir is Direction.BWD_DATA)


def draw(trial: Trial[Conv]) -> dict[str, Array]:
    case, window = trial.case, trial.case.window
    if case.dw:
        return draw(replace(trial, case=case.stages[0])) | draw_depthwise(trial)
    (images, *_), (outputs, inputs, *_) = case.shape
    first, second = (case.tensors[role] for role in case.product_roles[:2])
    if case.dir is Direction.BWD_WEIGHTS:
        axes = Axes((1, images, -1), outer=1)
        return draw_products(trial, axes, axes, taps=prod(window.places))
    taps = max(1, window.taps // prod(window.stride)) if _spreads(case) else window.taps
    if case.dir is Direction.BWD_DATA:
        depth, after, outer = outputs // case.groups, inputs * window.taps, 1
    else:
        depth, after, outer = inputs, window.taps, 0
    # With groups, the first axis counts them; it serves if each has only one channel.
    outer = (outer + 1) * (second.shape[outer + 1] > 1) if case.is_grouped else outer
    data = Axes((-1, depth, prod(first.shape[2:])), outer=0)
    return draw_products(trial, data, Axes((-1, depth, after), outer), taps)


def _patches[T](trial: Trial[Conv], image: Array, use: Callable[[Index, Array], T]) -> Iterator[T]:
    """What `use` makes of each block of (image, group, all, *places) and its terms by places."""
    window, kind = trial.case.window, sum_type(trial)
    # Narrow types are slow to widen, and each element is in many patches.
    seen = gather(window, image.astype(np.float32) if image.itemsize < 4 else image)
    terms, summed = image.shape[2] * window.taps, (slice(None),) * (1 + len(window.kernel))

    def of_block(index: Index) -> T:
        batch, group, *places = index
        patches = seen[(batch, group, *summed, *places)].astype(kind, "C", copy=False)
        return use(
            (batch, group, slice(None), *places), patches.reshape(*patches.shape[:2], terms, -1)
        )

    shape = (*image.shape[:2], *window.places)
    return in_order(of_block, blocks(shape, elements=_PATCH_ELEMENTS // terms))


def _per_channel(values: Array, window: Window) -> Array:
    return values.reshape(*values.shape[:-3], 1, -1, *[1] * len(window.kernel))


def _for_each_channel(per_group: Array, channels: int) -> Array:
    return per_group if per_group.shape[2] == 1 else np.repeat(per_group, channels, axis=2)


def _correlate(trial: Trial[Conv], image: Array, kernels: Array) -> Sums:
    """Of (image, group, channel, ...) with (group, output channel, channel, ...)."""
    window = trial.case.window
    rows = kernels.astype(sum_type(trial), "C", copy=False).reshape(*kernels.shape[:2], -1)
    sums = np.empty((len(image), *rows.shape[:2], *window.places), rows.dtype)
    for index, part in _patches(trial, image, lambda at, columns: (at, rows[at[1]] @ columns)):
        sums[index] = part.reshape(sums[index].shape)
    values, terms = sums.reshape(len(image), -1, *window.places), rows.shape[2]
    if is_exact(trial):
        return Sums(values, terms)
    seen = gather(window, powers(trial, image, 2)[:, :, :, 0]).sum(tap_axes(window))
    unconstrained = None
    if trial.fill is Fill.EDGE:
        # A weight that is Inf or NaN gives NaN over padding, or nothing if the tap is skipped.
        is_wild = _per_channel(np.asarray(~np.isfinite(rows).all(2, keepdims=True)), window)
        unconstrained = is_wild & (taps_inside(window) < window.taps)
    weights = _per_channel(powers(trial, rows, 2), window)
    return Sums(values, terms, _for_each_channel(seen, rows.shape[1]), weights, unconstrained)


def _spread(trial: Trial[Conv], places: Array, kernels: Array) -> Sums:
    """Of (image, group, channel, ...) with (group, channel, output channel, ...)."""
    window = trial.case.window
    groups, depth, channels = kernels.shape[:3]
    by_tap = np.ascontiguousarray(np.moveaxis(kernels, (0, 2, 1), (-3, -2, -1)), sum_type(trial))
    sums = np.empty((len(places), groups, channels, *window.image), by_tap.dtype)

    def of_images(index: Index) -> None:
        part = places[index].astype(by_tap.dtype, copy=False)
        lead, columns = (*part.shape[:2], channels), part.reshape(*part.shape[:3], -1)
        sums[index] = scatter(
            window,
            lead,
            lambda tap: (by_tap[tap][index[1]] @ columns).reshape(*lead, *window.places),
        )

    each = max(places[0, 0].size, sums[0, 0].size)
    for_each(of_images, blocks(places.shape[:2], elements=_PATCH_ELEMENTS // each))
    values, terms = sums.reshape(len(places), -1, *window.image), depth * window.taps
    if is_exact(trial):
        return Sums(values, terms)
    per_place = powers(trial, places, 2)[:, :, :, 0]
    seen = scatter(window, per_place.shape[:3], lambda tap: per_place)
    rows = kernels.swapaxes(1, 2).reshape(groups, channels, -1)
    unconstrained = None
    if trial.fill is Fill.EDGE:
        # As a convolution over an input with zeros put in, it would multiply those too.
        reached = scatter(window, (1, 1), lambda tap: np.ones(window.places))
        is_wild = _per_channel(np.asarray(~np.isfinite(rows).all(2, keepdims=True)), window)
        unconstrained = is_wild & (reached < window.taps)
    weights = _per_channel(powers(trial, rows, 2), window)
    return Sums(values, terms, _for_each_channel(seen, channels), weights, unconstrained)


def _weights_gradient(trial: Trial[Conv], src: Array, diff_dst: Array) -> Sums:
    case, window = trial.case, trial.case.window
    image, places = (diff_dst, src) if case.transposed else (src, diff_dst)
    sums = np.zeros((case.groups, places.shape[2], image.shape[2] * window.taps), sum_type(trial))

    def of_patches(index: Index, columns: Array) -> tuple[slice, Array]:
        rows = (
            places[index].astype(sums.dtype, "C").reshape(*columns.shape[:2], places.shape[2], -1)
        )
        return index[1], (rows @ columns.swapaxes(2, 3)).sum(0)

    for groups, part in _patches(trial, image, of_patches):
        sums[groups] += part

    def as_weights(values: Array) -> Array:
        """From (..., group, channel of the places, channel of the image, *kernel)."""
        values = values.swapaxes(-axes - 1, -axes - 2) if case.transposed else values
        return values if case.is_grouped else values.squeeze(-axes - 3)

    def per_channel(factor: Array) -> Array:
        return np.moveaxis(factor, 0, 2).reshape(*factor.shape[1:3], -1)

    axes, terms = len(window.kernel), len(src) * prod(window.places)
    values = as_weights(sums.reshape(*sums.shape[:2], -1, *window.kernel))
    if is_exact(trial):
        return Sums(values, terms)
    ones = [1] * axes
    of_image = powers(trial, per_channel(image), 2).reshape(2, case.groups, 1, -1, *ones)
    of_places = powers(trial, per_channel(places), 2).reshape(2, case.groups, -1, 1, *ones)
    unconstrained = None
    if trial.fill is Fill.EDGE and window.padded != window.image:
        is_wild = np.asarray(~np.isfinite(per_channel(places)).all(2))
        unconstrained = as_weights(is_wild.reshape(case.groups, -1, 1, *ones))
    sizes = (of_places, of_image) if case.transposed else (of_image, of_places)
    return Sums(values, terms, as_weights(sizes[0]), as_weights(sizes[1]), unconstrained)


def _sums(trial: Trial[Conv], first: Array, second: Array) -> Sums:
    case = trial.case

    def in_groups(data: Array) -> Array:
        return data.reshape(len(data), case.groups, -1, *data.shape[2:])

    if case.dir is Direction.BWD_WEIGHTS:
        return _weights_gradient(trial, in_groups(first), in_groups(second))
    kernels = second.reshape(case.groups, -1, *case.shape[1][1:])
    # Both sums take the channels of the places before those of the image.
    kernels = kernels.swapaxes(1, 2) if case.transposed else kernels
    return (_spread if _spreads(case) else _correlate)(trial, in_groups(first), kernels)


def expect(trial: Trial[Conv], inputs: Inputs) -> Iterator[Expectation]:
    if trial.case.dw:
        first = replace(trial, case=trial.case.stages[0])
        return expect_depthwise(trial, inputs, expect_products(first, inputs, _sums))
    return expect_products(trial, inputs, _sums)
