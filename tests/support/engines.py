"""The cpu engine, changed in one way, and checked in this process."""

from contextlib import contextmanager
from dataclasses import replace

from opval.checking.check import Checker
from opval.engines.common.protocol import EngineOptions
from opval.engines.cpu import CpuEngine
from opval.numerics.arithmetic import IEEE
from opval.ops.common.case import parse_case
from opval.results import Task


class Altered(CpuEngine):
    """`run(real, buffers)` stands in for the kernel, `compute(real, inputs)` for its arithmetic."""

    def __init__(self, run=None, compute=None, arithmetic=IEEE):
        super().__init__(EngineOptions())
        self._run, self._compute, self._arithmetic = run, compute, arithmetic

    def arithmetic(self, case):
        return self._arithmetic

    @contextmanager
    def prepare(self, case):
        with super().prepare(case) as kernel:
            yield replace(kernel, run=lambda b: self._run(kernel.run, b)) if self._run else kernel

    def compute(self, case, inputs):
        def real(changed):
            return CpuEngine.compute(self, case, changed)["dst"]

        if self._compute:
            return {"dst": self._compute(real, dict(inputs))}
        return super().compute(case, inputs)


def check(text, engine=None, **options):
    case = parse_case(text)
    return Checker(engine or Altered(), **options).check(Task(str(case), case.driver))


def faults(result):
    """The fault on each fill that has one."""
    return {str(failure.fill): str(failure.fault) for failure in result.failures}
