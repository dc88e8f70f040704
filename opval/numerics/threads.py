"""Spreading the blocks of a large tensor over the cores that no other worker is using.

NumPy releases the GIL within a block. How work is cut up never depends on the number of cores, and
so neither does any result.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar, copy_context
lazy from concurrent.futures import Future, ThreadPoolExecutor

# With more, they would only wait for the GIL.
_MOST_THREADS = 8

free_cores: ContextVar[Callable[[], int]] = ContextVar("free_cores", default=lambda: 1)


def in_order[T, R](work: Callable[[T], R], items: Iterable[T], least_each: int = 4) -> Iterator[R]:
    """Like `map`, with threads working a few items ahead.

    A thread needs `least_each` items, so that a few huge blocks are not all in memory at once.
    """
    items = list(items)
    most = min(len(items) // least_each, _MOST_THREADS)
    if most < 2 or (count := min(most, free_cores.get()())) < 2:
        return map(work, items)
    return _on_threads(work, items, count)


def for_each[T](work: Callable[[T], object], items: Iterable[T]) -> None:
    """For work that writes its results in place, and needs little memory of its own."""
    deque(in_order(work, items, least_each=1), maxlen=0)


def _on_threads[T, R](work: Callable[[T], R], items: list[T], count: int) -> Iterator[R]:
    context = copy_context()  # which also has NumPy's error state
    context.run(free_cores.set, lambda: 1)
    ahead: deque[Future[R]] = deque()
    with ThreadPoolExecutor(count) as pool:
        for item in items:
            ahead.append(pool.submit(context.copy().run, work, item))
            if len(ahead) > 2 * count:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
