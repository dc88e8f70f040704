"""Results that are quantised in groups, each by a scale that follows from its largest value.

`mx` is the rule of the OCP Microscaling Formats Specification, and `fp` that of NVFP4.
"""

from collections.abc import Iterator
from math import floor, log2

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT, round_to
from opval.ops.matmul import DYNAMIC_SCALES, Matmul
from opval.reference.common.epilogue import expect_whole
from opval.reference.common.trial import Expectation, Trial


def expect_scaled(trial: Trial[Matmul], unscaled: Iterator[Expectation]) -> Iterator[Expectation]:
    case = trial.case
    assert case.dynamic_scale
    (format, group), dst = DYNAMIC_SCALES[case.dynamic_scale], case.tensors["dst"]
    ends = np.empty((2, *dst.shape))
    for role, index, value in unscaled:
        if role != "dst":
            yield role, index, value
            continue
        assert isinstance(value, Interval)
        value = value.maybe_rounded().unconstrained(value.nan_allowed)
        ends[0][index], ends[1][index] = value.low, value.high
    low, high = ends.reshape(2, -1, group)
    least = np.maximum(low, -high).clip(0).max(1, keepdims=True)
    most = np.maximum(-low, high).max(1, keepdims=True)
    if case.dynamic_scale == "mx":
        top = floor(log2(dst.format.max))
        scales = [np.exp2(np.floor(np.log2(size)) - top) for size in (least, most)]
    else:
        sizes = least * (1 - 2 * UNIT), most * (1 + 2 * UNIT)
        scales = [round_to(size / dst.format.max, format).astype(np.float64) for size in sizes]
    # Neither rule says what a group gets whose scale is beyond its type.
    is_free: Array = ~(
        (scales[0] >= format.min_subnormal) & (scales[1] <= format.max) & (most <= F32.max)
    )
    quotients = Interval.hull([end / scale for end in (low, high) for scale in scales])
    quotients = quotients.widened(2 * UNIT * quotients.magnitude * (case.dynamic_scale == "fp"))
    low, high = (
        end.clip(dst.format.min, dst.format.max) for end in (quotients.low, quotients.high)
    )
    if error := trial.arithmetic.accuracy.get("cast"):
        low, high = (
            Interval(low, high).widened(error.relative * quotients.magnitude + error.absolute).ends
        )
    yield expect_whole(trial, "dst", Interval(low, high).unconstrained(is_free))
    yield expect_whole(trial, "group_scale", Interval(scales[0], scales[1]).unconstrained(is_free))
