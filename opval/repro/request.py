"""What the process that writes a reproducer is asked for."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opval.engines.common.implementations import prepare_named
from opval.engines.common.protocol import Engine, Kernel
from opval.numerics.arithmetic import IEEE
from opval.ops.common.case import Case, parse_case
from opval.planning.settings import Settings
from opval.results import Fill
lazy from opval.reference.common.trial import Trial
lazy from opval.repro.sample import Sample, sample_of


@dataclass(frozen=True)
class Request:
    settings: Settings
    text: str
    fill: Fill
    implementation: str  # empty for the library's own choice
    path: Path
    is_portable: bool

    @cached_property
    def case(self) -> Case:
        return parse_case(self.text)

    @property
    def title(self) -> str:
        return self.text if self.case.has_own_data else f"{self.text}, on {self.fill} data"

    @property
    def threads(self) -> int:
        return self.case.threads or self.settings.threads

    @property
    def timeout(self) -> float:
        return self.settings.timeout

    def prepare(self, engine: Engine) -> AbstractContextManager[Kernel]:
        if self.implementation:
            return prepare_named(engine, self.case, self.implementation)
        return engine.prepare(self.case)

    def sample(self, engine: Engine, kernel: Kernel) -> Sample:
        declared = kernel.arithmetic or engine.arithmetic(self.case)
        arithmetic = IEEE if self.settings.strict else declared
        return sample_of(Trial(self.case, self.fill, self.settings.seed, arithmetic), kernel)
