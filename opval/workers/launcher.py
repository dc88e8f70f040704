"""Starting fresh workers, as cheaply as the engine allows."""

from opval.planning.settings import Settings
from opval.results import EngineInfo
from opval.workers.worker import Worker


class Launcher:
    """Of workers with the same settings.

    The first process opens the engine. If that survives a fork, it checks nothing itself, and each
    worker is a copy of it, made in milliseconds. Otherwise it is the first worker, and each of the
    others is a new process.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._first = Worker(settings)
        self._is_first_taken = False

    @property
    def info(self) -> EngineInfo:
        """Waits for the engine to open."""
        return self._first.greet().info

    def launch(self) -> Worker:
        if self._first.greet().can_fork:
            if self._first.is_lost:
                self._first.close()
                self._first = Worker(self.settings)
                return self.launch()
            return Worker(self.settings, parent=self._first)
        if self._is_first_taken:
            return Worker(self.settings)
        self._is_first_taken = True
        return self._first

    def close(self, grace: float = 0) -> None:
        """After its workers."""
        self._first.close(grace)
