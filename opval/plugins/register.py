"""Engines and drivers from outside, checked as they come in."""

import inspect
from collections.abc import Callable

from opval.engines.common.protocol import Engine, EngineOptions
from opval.errors import BadInput, EngineUnavailable
from opval.ops.common.case import Case
from opval.registry import drivers, engines, references
from opval.results import EngineInfo
lazy from opval.reference.common.trial import Reference


def register_engine(name: str, open_engine: Callable[[EngineOptions], Engine]) -> None:
    """`open_engine`, such as a subclass of Engine, is called once in each worker."""
    if not callable(open_engine):
        raise BadInput(f"engine {name!r} needs a class or a function that opens it")
    if missing := getattr(open_engine, "__abstractmethods__", None):
        raise BadInput(f"engine {name!r} lacks {', '.join(sorted(missing))}")

    def opened(options: EngineOptions) -> Engine:
        engine = open_engine(options)
        if not isinstance(engine, Engine) or not isinstance(getattr(engine, "info", 0), EngineInfo):
            raise EngineUnavailable(f"{name} must open as an Engine whose `info` is an EngineInfo")
        return engine

    engines.register(name, opened)


def register_driver(case: type[Case], reference: Reference) -> None:
    """`case` is a frozen dataclass whose fields come from `param`."""
    if not (isinstance(case, type) and issubclass(case, Case) and "driver" in vars(case)):
        raise BadInput(f"{case!r} is not a subclass of Case with a `driver` name of its own")
    if "__dataclass_fields__" not in vars(case):
        raise BadInput(f"{case.__name__} needs @dataclass(frozen=True, kw_only=True)")
    try:
        case.parameters()
    except KeyError:
        raise BadInput(f"each field of {case.__name__} must be declared with param()") from None
    if inspect.isfunction(reference):
        raise BadInput(f"give {reference.__name__} as opval.Formula({reference.__name__})")
    for method in ("draw", "expect"):
        if not callable(getattr(reference, method, None)):
            raise BadInput(f"the reference of {case.driver} lacks {method}")
    drivers.register(case.driver, case)
    references.register(case.driver, reference)
