"""Describing a tensor's mismatches in bounded memory: the worst, their sizes, and their places."""

from collections import Counter

import numpy as np

from opval.judge.tally import WORST_SHOWN
from opval.numerics.formats import Array
from opval.numerics.layout import Shape

_LONGEST_COUNTED_AXIS = 2**20
_PERIODS = (256, 128, 64, 32, 16, 8, 4, 2)
_CLUSTER_SHARE = 0.9
_LEAST_IN_PERIOD = {2: 16, 4: 8}  # else 4; fewer fall together by chance
_DECADE_OFFSET, _NOT_FINITE = 400, 0
_BAR = 30
_MOST_BARS = 12

type Place = tuple[int, ...]


class Differences:
    """Places count from the start of the view that is compared."""

    def __init__(self, shape: Shape) -> None:
        self.shape, self.count = shape, 0
        self.worst: list[tuple[float, Place]] = []
        self._decades: Counter[int] = Counter()
        self._by_index = [np.zeros(n * (n <= _LONGEST_COUNTED_AXIS), np.int64) for n in shape]
        self._by_residue = np.zeros(_PERIODS[0], np.int64)
        self._first, self._last = list(shape), [0] * len(shape)

    def add(self, places: list[Array], errors: Array) -> None:
        """`places` has the coordinates along each axis."""
        self.count += errors.size
        errors = np.nan_to_num(errors.astype(np.float64), nan=np.inf, posinf=np.inf)
        if len(self.worst) < WORST_SHOWN or errors.max() > self.worst[-1][0]:
            for at in np.argsort(-errors, kind="stable")[:WORST_SHOWN]:
                self.worst.append((errors[at], tuple(int(along[at]) for along in places)))
            self.worst = sorted(self.worst, key=lambda entry: -entry[0])[:WORST_SHOWN]
        decades = np.nan_to_num(np.floor(np.log10(errors)) + _DECADE_OFFSET, posinf=_NOT_FINITE)
        counts = np.bincount(decades.astype(np.intp))
        self._decades.update({int(at): int(counts[at]) for at in np.flatnonzero(counts)})
        self._by_residue += np.bincount(places[-1] % _PERIODS[0], minlength=_PERIODS[0])
        for axis, along in enumerate(places):
            first, last = int(along.min()), int(along.max())
            self._first[axis] = min(self._first[axis], first)
            self._last[axis] = max(self._last[axis], last)
            if self._by_index[axis].size:
                self._by_index[axis][first : last + 1] += np.bincount(along - first)

    def histogram(self) -> list[str]:
        """Mismatches by the decade of their absolute error."""
        decades = sorted(self._decades.keys() - {_NOT_FINITE})
        step = max(1, -(-len(decades) // _MOST_BARS))
        rows = {}
        for start in range(0, len(decades), step):
            group = decades[start : start + step]
            label = f"1e{group[0] - _DECADE_OFFSET} to 1e{group[-1] + 1 - _DECADE_OFFSET}"
            rows[label] = sum(self._decades[decade] for decade in group)
        if self._decades[_NOT_FINITE]:
            rows["NaN or Inf"] = self._decades[_NOT_FINITE]
        most = max(rows.values())
        return [
            f"{label:<16} {count:>{len(str(most))}} {'#' * -(-_BAR * count // most)}"
            for label, count in rows.items()
        ]

    def clusters(self) -> list[str]:
        spans = zip(self._first, self._last, strict=True)
        found = [
            "within [" + ", ".join(f"{a}" if a == b else f"{a}:{b + 1}" for a, b in spans) + "]"
        ]
        if self.count < 2:
            return found
        rank, is_one_column = len(self.shape), False
        for axis, counts in enumerate(self._by_index):
            if counts.size > 1 and (share := self._share(counts)):
                at, is_one_column = int(counts.argmax()), axis == rank - 1
                noun = "column" if is_one_column else "row" if axis == rank - 2 else "index"
                noun = "channel" if axis == 1 and rank > 3 else noun
                which = f"the last {noun}" if at == counts.size - 1 else f"{noun} {at}"
                found.append(f"{share} in {which} (axis {axis})")
        for period in _PERIODS if not is_one_column else ():
            counts = self._by_residue.reshape(-1, period).sum(axis=0)
            is_enough = self.count >= _LEAST_IN_PERIOD.get(period, 4)
            if is_enough and (share := self._share(counts)):
                every = f"{period}{'nd' if period in (2, 32) else 'th'}"
                found.append(f"{share} at every {every} element of a row, from {counts.argmax()}")
                break
        return found

    def _share(self, counts: Array) -> str:
        """Of the fullest bin, if it holds nearly all."""
        share = counts.max() / self.count
        return "all" if share == 1 else f"{int(share * 100)}%" if share >= _CLUSTER_SHARE else ""
