"""Putting results back in the order of their tasks."""

from collections.abc import Iterator

from opval.results import Result


class InOrder:
    def __init__(self, finished: Iterator[tuple[int, Result]]) -> None:
        self._finished, self._position = finished, 0
        self.early: dict[int, Result] = {}  # those that came before their turn

    def take(self, count: int) -> Iterator[Result]:
        """The results of the next so many tasks, less those that a stopped run did not reach."""
        places = range(self._position, self._position + count)
        self._position += count
        return filter(None, map(self._await, places))

    def _await(self, place: int) -> Result | None:
        while place not in self.early and (arrival := next(self._finished, None)):
            self.early[arrival[0]] = arrival[1]
        return self.early.pop(place, None)
