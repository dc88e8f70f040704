"""How large a failure is said to be, and how severe."""

from contextlib import contextmanager
from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

from opval.checking.check import Checker
from opval.engines.common.protocol import EngineOptions
from opval.engines.cpu import CpuEngine
from opval.judge.size import measure
from opval.numerics.formats import F32, S8
from opval.results import Task

MATMUL = "matmul shape=32x300:300x24"


class Changed(CpuEngine):
    def __init__(self, before=lambda x: x, after=lambda x: x):
        super().__init__(EngineOptions())
        self.before, self.after = before, after

    def compute(self, case, inputs):
        outputs = super().compute(case, {role: self.before(x) for role, x in inputs.items()})
        return {role: self.after(x) for role, x in outputs.items()}


def check(text, engine):
    return Checker(engine).check(Task(text, text.split()[0]))


def as_bf16(values):
    return values.astype(ml_dtypes.bfloat16).astype(np.float32)


def without_last_term(values):
    return np.where(np.arange(values.shape[-1]) == 299, 0, values)


def test_each_measure_on_literal_numbers():
    step = 2.0**-23
    size = measure(*np.array([[1 + 12 * step], [1.0], [1 + 4 * step]]), F32)
    assert (size.absolute, size.ulps, size.over_bound) == (10 * step, 10, 5)
    assert size.relative == pytest.approx(8 * step)
    assert not size.is_gross
    assert not measure(*np.array([[3], [2], [2]]), S8).is_gross
    assert measure(*np.array([[4], [2], [2]]), S8).is_gross
    assert measure(*np.array([[np.nan], [2], [2]]), F32).relative == np.inf


@pytest.mark.parametrize(
    ("text", "engine", "severity"),
    [
        (MATMUL, Changed(before=as_bf16), "inexact"),
        ("softmax shape=8x100", Changed(after=as_bf16), "inexact"),
        (MATMUL, Changed(before=without_last_term), "wrong"),
        (f"{MATMUL} dtype=bf16", Changed(before=without_last_term), "wrong"),
        ("eltwise shape=999 alg=relu", Changed(after=np.nan_to_num), "special"),
        (MATMUL, Changed(after=lambda x: 1 / 0), "broken"),
    ],
)
def test_severity(text, engine, severity):
    assert check(text, engine).severity == severity


@pytest.mark.parametrize(
    "text",
    [
        MATMUL,
        f"{MATMUL} dtype=bf16",
        f"{MATMUL} dtype=u8:s8:s8",
        "softmax shape=8x1000 dtype=f16",
        "lnorm shape=8x100",
        "reorder shape=8x100 dtype=f32:bf16",
    ],
)
def test_zeros_are_off_by_all_of_the_value(text):
    failures = check(text, Changed(after=np.zeros_like)).failures
    assert len(failures) == 3
    assert all(failure.error.relative > 0.9 and failure.error.is_gross for failure in failures)


def test_values_are_judged_after_a_memory_fault():
    class Scribbler(Changed):
        @contextmanager
        def prepare(self, case):
            with super().prepare(case) as kernel:

                def run(buffers):
                    kernel.run(buffers)
                    buffers["src"].bytes[0] ^= 1

                yield replace(kernel, run=run)

    result = check(f"{MATMUL} fill=exact", Scribbler(after=np.zeros_like))
    assert [failure.fault for failure in result.failures] == ["input_modified", "mismatch"]
