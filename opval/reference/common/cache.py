"""Work that neighbouring cases share, kept within one process and one run."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from math import prod
from typing import Any, Concatenate

from opval.numerics.formats import Array
from opval.reference.common.trial import Source, Trial

# A tiny value costs far more memory than its elements.
_MOST_ENTRIES = 1024


def trial_key(trial: Trial[Any], ignored: frozenset[str]) -> Hashable:
    """Equal for trials that differ only in the `ignored` parameters."""
    texts = tuple([text for key, text in trial.case.texts.items() if key not in ignored])
    return trial.case.driver, texts, trial.fill, trial.seed, trial.repeat, trial.arithmetic.key


class LruCache[T]:
    """Holds the most recently used values, up to a total size in bytes."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._used = capacity, 0
        self._values: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()

    def get(self, key: Hashable, size: int, make: Callable[[], T]) -> T:
        # A case's three fills take turns, so a value must leave room for two more to be of use.
        if 3 * size > self._capacity:
            return make()
        if key not in self._values:
            size = max(size, self._capacity // _MOST_ENTRIES)
            while self._used + size > self._capacity:
                self._used -= self._values.popitem(last=False)[1][1]
            self._values[key] = make(), size
            self._used += size
        self._values.move_to_end(key)
        return self._values[key][0]


_DRAWN: LruCache[Array] = LruCache(16 * 2**20)


def drawn_once[**P](
    make: Callable[Concatenate[Source, P], Array],
) -> Callable[Concatenate[Source, P], Array]:
    """For a function of hashable arguments alone, as most of a batch's cases share tensors."""

    @wraps(make)
    def shared(source: Source, /, *arguments: P.args, **named: P.kwargs) -> Array:
        size = 4 * prod(source.shape)
        if size > 2**21:
            return make(source, *arguments, **named)
        key = make, source, arguments, *named.items()
        return _DRAWN.get(key, size, lambda: make(source, *arguments, **named)).copy()

    return shared
