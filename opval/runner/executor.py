"""Where a run's tasks are checked: in workers, or in this process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from opval.planning.settings import Settings
from opval.registry import engines, load_plugins
from opval.workers.pool import Pool
lazy from opval.workers.in_process import InProcess

type Executor = Pool | InProcess


@contextmanager
def open_executor(settings: Settings) -> Iterator[Executor]:
    """With the plug-ins loaded. The engine goes on opening until `start` is called."""
    settings.check_lists()
    with closing((InProcess if settings.jobs == 0 else Pool)(settings)) as executor:
        load_plugins(settings.plugins)
        engines.require(settings.engine)
        yield executor
