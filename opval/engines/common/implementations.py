"""Listing an engine's implementations of a case, and preparing those that a filter picks."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from opval.engines.common.protocol import Accepts, Engine, Kernel, NoneAccepted
from opval.errors import Unsupported
from opval.ops.common.case import Case
from opval.ops.common.implementations import ImplFilter


def implementations(engine: Engine, case: Case) -> list[str]:
    """Each name once, the library's own choice first. Raises Unsupported if it has none."""
    offered: dict[str, None] = {}

    def note(name: str) -> bool:
        offered[name] = None
        return False

    with suppress(NoneAccepted), engine.prepare_first(case, note):
        pass
    return list(offered)


def picked(engine: Engine, case: Case, wanted: ImplFilter) -> list[str]:
    offered = implementations(engine, case)
    if not (names := wanted.pick(offered)):
        raise Unsupported(f"{wanted} leaves none of {'; '.join(offered)}")
    return names


def prepare_named(engine: Engine, case: Case, name: str) -> AbstractContextManager[Kernel]:
    return _prepare(engine, case, name.__eq__, f"impl={name}")


def preparations(
    engine: Engine, case: Case, wanted: ImplFilter
) -> list[AbstractContextManager[Kernel]]:
    """One for each implementation that is to run."""
    if not wanted:
        return [engine.prepare(case)]
    if wanted.needs_list:
        return [prepare_named(engine, case, name) for name in picked(engine, case, wanted)]
    return [_prepare(engine, case, wanted.accepts, str(wanted))]


@contextmanager
def _prepare(engine: Engine, case: Case, accepts: Accepts, wish: str) -> Iterator[Kernel]:
    offered: dict[str, None] = {}

    def noting(name: str) -> bool:
        offered[name] = None
        return accepts(name)

    with ExitStack() as owner:
        try:
            kernel = owner.enter_context(engine.prepare_first(case, noting))
        except NoneAccepted:
            raise Unsupported(f"{wish} leaves none of {'; '.join(offered)}") from None
        yield kernel
