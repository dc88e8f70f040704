"""The geometry of convolutions and pools."""

from math import prod
from random import Random

from opval.explore.spaces.common.attributes import layer
from opval.explore.spaces.common.tensors import dims, layouts, sizes


def window(rng: Random, most: int, transposed: bool = False) -> tuple[list[int], list[int], str]:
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


def convolution(rng: Random, transposed: bool) -> str:
    groups, (inputs, outputs) = 1, sizes(rng, 2, 1200)
    if (kind := rng.random()) < 0.2:  # depthwise
        groups, inputs, outputs = sizes(rng, 1, 70)[0], 1, rng.choice((1, 1, 1, 2))
    elif kind < 0.35:
        groups, (inputs, outputs) = rng.randint(2, 4), sizes(rng, 2, 300)
    elif kind < 0.5:  # a first layer: channels too few to fill a vector get kernels of their own
        inputs, outputs = rng.choice((1, 1, 2, 3, 3, 4)), sizes(rng, 1, 70)[0]
    images = rng.choice((1, 1, 1, 2, 2, 3, 17))
    most = min(400, 3000 // (images * groups * max(inputs, outputs)))
    image, kernel, geometry = window(rng, most, transposed)
    if inputs * outputs * prod(kernel) > 20_000:
        inputs = rng.randint(1, 4)
    src, wei = [images, groups * inputs, *image], [groups * outputs, inputs, *kernel]
    rank, rest = len(src), layer(rng, len(src))
    if rng.random() < 0.7:  # the fast kernels choose the layout of their weights
        tag = rng.choice(("any", "any", "axb", "axb", "abx", "aBx8b", "aBx16b"))
        if ":s8:" in rest.split()[1] and rng.random() < 0.7:  # int8 is mostly channels-last
            tag = rng.choice(("any", "axb"))
        tags = f"{tag}:any:{tag}"
    else:
        tags = layouts(rng, src, rank + (groups > 1), rank)
    return f"shape={dims(src, wei)} groups={groups} {geometry} layout={tags} {rest}"
