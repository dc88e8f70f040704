"""What an engine is. This imports no NumPy: some libraries must be loaded before it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from opval.errors import EngineUnavailable, Unsupported
from opval.numerics.arithmetic import IEEE, Arithmetic
from opval.numerics.layout import Layout
from opval.ops.common.case import Case
from opval.results import EngineInfo
lazy from opval.numerics.buffer import Buffer

# As an alias it stays lazy: a dataclass evaluates its annotations, which would import NumPy.
type Run = Callable[[Mapping[str, Buffer]], None]


def variables_set(names: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """Those of the environment variables that are set, with their values, for a replay."""
    return tuple((name, os.environ[name]) for name in names if name in os.environ)


@dataclass(frozen=True)
class EngineOptions:
    library: str = ""
    device: str = ""
    threads: int = 1
    isa: str = ""  # the instruction set to which to hold the library: see EngineInfo.isas
    prefer_ymm: bool = False  # for the cases with that key, since a process can be told only once

    def refuse_library_and_device(self, engine: str) -> None:
        if self.library or self.device not in ("", "0", "cpu"):
            raise EngineUnavailable(
                f"the {engine} engine takes no --library or --device; name the engine that you "
                "mean with --engine"
            )


@dataclass(frozen=True)
class Kernel:
    """A case made ready to run. `run` is called once for each fill, on new buffers."""

    run: Run
    implementation: str = ""
    # The engine's choice for tensors whose layout is `any`.
    layouts: Mapping[str, Layout] = frozendict()
    # Working memory in bytes by name. It is passed to `run` too, poisoned and guarded.
    scratch: Mapping[str, int] = frozendict()
    # Given only if the kernel runs in the mode that `case.overflow` names: whether this kernel
    # overflowed in its last run. Without it, such a case is skipped.
    probe: Callable[[], bool] | None = None
    # How the implementation that was picked computes, where the engine's own answer is not that.
    arithmetic: Arithmetic | None = None


class DeviceMemory(Protocol):
    def allocate(self, size: int) -> AbstractContextManager[int]:
        """The device address of `size` new bytes, which are freed on exit."""

    def upload(self, address: int, data: memoryview) -> None: ...

    def download(self, address: int, data: memoryview) -> None: ...


# Asked about each implementation's name in turn, until it takes one.
type Accepts = Callable[[str], bool]


class NoneAccepted(Unsupported):
    """The library has implementations of the case, and none of them was wanted."""


class Engine(ABC):
    info: EngineInfo
    memory: DeviceMemory | None = None  # None: kernels work on host memory

    @abstractmethod
    def prepare(self, case: Case) -> AbstractContextManager[Kernel]:
        """Raises Unsupported if the library declines the case."""

    @contextmanager
    def prepare_first(self, case: Case, accepts: Accepts) -> Iterator[Kernel]:
        """For `--impl`: the first implementation that is accepted, in the library's own order.

        An engine overrides this if it has several for one case.
        """
        with self.prepare(case) as kernel:
            if not accepts(kernel.implementation):
                raise NoneAccepted
            yield kernel

    def arithmetic(self, case: Case) -> Arithmetic:
        return IEEE

    def close(self) -> None:  # noqa: B027
        """Free what opening the engine created."""
