"""What a run was asked to do, as far as checking goes."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from opval.engines.common.protocol import Engine, EngineOptions
from opval.errors import BadInput
from opval.float_mode import library_mode
from opval.ops.common.implementations import ImplFilter, pattern_for
from opval.registry import engines, load_plugins
from opval.results import Condition, EngineInfo, Fill, Task


class GivenSeconds(float):
    """A time limit that the user asked for. Only such a one holds for a native program."""


@dataclass(frozen=True)
class Settings:
    prefer_ymm: ClassVar[bool] = False

    engine: str = "cpu"
    library: str = ""
    device: str = ""
    thread_counts: tuple[int, ...] = (1,)
    isas: tuple[str, ...] = ()  # names of instruction sets, or "all"
    jobs: int | None = None  # None: as many as fit; 0: in this process
    timeout: float = 300.0
    seed: int = 0
    strict: bool = False
    memory: int | None = None  # bytes for all workers; None: by what the machine has
    golden_dir: str = ""  # where a batch's input and golden files are, if not beside it
    dump: str = ""  # a folder for the tensors of the first failing cases
    plugins: tuple[str, ...] = ()
    fills: tuple[Fill, ...] = tuple(Fill)
    impl: tuple[str, ...] = ()  # names, globs or "all"
    skip_impl: tuple[str, ...] = ()

    @property
    def wanted(self) -> ImplFilter:
        return ImplFilter(self.impl, self.skip_impl)

    @property
    def threads(self) -> int:
        return self.thread_counts[0]

    @property
    def lacks_fills(self) -> bool:
        return set(self.fills) != set(Fill)

    @property
    def isa(self) -> str:
        """The one instruction set to which the engine is held, if there is one."""
        return self.isas[0] if len(self.isas) == 1 and "all" not in self.isas else ""

    def under(self, condition: Condition) -> Settings:
        threads = condition.threads or self.threads
        isas = tuple(filter(None, [condition.isa or self.isa]))
        return replace(self, thread_counts=(threads,), isas=isas)

    def check_lists(self) -> None:
        if self.jobs == 0 and self.under(Condition()) != self:
            raise BadInput("a list in --isa or --threads needs workers, which --jobs=0 lacks")

    def open_engine(self) -> Engine:
        # Plug-ins may import NumPy, which some built-in engines' libraries must precede.
        if self.engine not in engines:
            load_plugins(self.plugins)
        options = EngineOptions(self.library, self.device, self.threads, self.isa, self.prefer_ymm)
        with library_mode.loading():
            engine = engines[self.engine](options)
        load_plugins(self.plugins)
        return engine

    def replay_command(self, info: EngineInfo, task: Task, after: Sequence[str] = ()) -> str:
        own = self.under(task.condition)
        options = [
            *(("plugin", path) for path in self.plugins),
            ("engine", self.engine),
            ("library", info.library if info.takes_library else self.library),
            ("device", self.device),
            ("isa", own.isa),
            ("threads", own.threads > 1 and own.threads),
            ("timeout", self.timeout != Settings.timeout and f"{self.timeout:g}"),
            ("seed", self.seed),
            ("fill", self.lacks_fills and ",".join(self.fills)),
            ("impl", pattern_for(task.impl) or ",".join(self.impl)),
            ("skip-impl", not task.impl and ",".join(self.skip_impl)),
            ("benchdnn-program", task.program)
            if task.is_for_benchdnn
            else ("gtests", task.program and Path(task.program).parent),
            ("jobs", bool(after) and 1),
            *(("case" if " " in text else "test", text) for text in after),
            ("case" if task.driver or task.is_for_benchdnn else "test", task.text),
        ]
        # A variable that `--isa` sets need not be given too.
        variables = [f"{k}={shlex.quote(v)}" for k, v in info.environment if v != own.isa]
        flags = [f"--{name}={shlex.quote(str(value))}" for name, value in options if value]
        return " ".join([*variables, "opval", *["--strict"] * self.strict, *flags])


class PreferringYmm(Settings):
    """For the workers of cases with that key, which is no flag of a run."""

    prefer_ymm = True
