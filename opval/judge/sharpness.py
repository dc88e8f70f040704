"""Whether the bounds of an output can tell a right answer from a plainly wrong one."""

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.formats import F32, Format

# A bound is wide if it takes an answer that is off by this share of itself, either way.
_PLAINLY_WRONG = 1 / 8
_MOST_WIDE_PER_NARROW = 15
_SAMPLED = 1024


class Sharpness:
    def __init__(self, format: Format) -> None:
        # An integer may be rounded either way, however narrow its bound.
        self._step = 0 if format.is_float else 1
        self._wide = self._narrow = 0.0

    def add(self, expected: Interval, count: int) -> None:
        """A block of `count` elements, from a sample."""
        if expected.is_point:
            self._narrow += count
            return
        sample = slice(None, None, expected.low.size // _SAMPLED | 1)
        low, high = expected.low.flat[sample], expected.high.flat[sample]
        # A result of 0 has no size to compare with, and proves little: only its freedom counts.
        size, width = np.abs(low + high), high - low
        is_zero = size < F32.min_normal
        is_wide = (width > np.maximum(size * _PLAINLY_WRONG, self._step)) & ~is_zero
        is_wide |= np.isinf(width)
        self._wide += count / size.size * np.count_nonzero(is_wide)
        self._narrow += count / size.size * np.count_nonzero(~(is_wide | is_zero))

    @property
    def is_enough(self) -> bool:
        return self._wide <= _MOST_WIDE_PER_NARROW * self._narrow
