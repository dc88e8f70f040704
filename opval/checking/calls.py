"""What stands around each call into the engine."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

lazy from threadpoolctl import ThreadpoolController

from opval.float_mode import library_mode
from opval.results import Fill

# Wraps a call, given the fill and the implementation's name where known.
type Watch = Callable[[Fill | None, str], AbstractContextManager[object]]


def unwatched(fill: Fill | None, implementation: str) -> AbstractContextManager[object]:
    return nullcontext()


class Calls:
    """Each is watched, and runs in the library's floating-point mode."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._blas_limit: Any = None

    @contextmanager
    def __call__(self, fill: Fill | None, implementation: str) -> Iterator[None]:
        if self._blas_limit:
            self._blas_limit = self._blas_limit.restore_original_limits()
        try:
            with self._watch(fill, implementation), library_mode:
                yield
        finally:
            # BLAS threads that started in a call keep its mode, so the reference must use none.
            if library_mode.name:
                self._blas_limit = _blas().limit(limits=1)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
