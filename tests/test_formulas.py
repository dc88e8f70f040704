"""A formula's bound holds the same formula in f32, and not one in fewer bits."""

from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from scipy.special import erf, expit

import opval
from opval.checking.check import Checker
from opval.numerics.rounding import shortened
from opval.registry import drivers, references
from opval.results import Fault, Task


@dataclass(frozen=True, kw_only=True)
class Pair(opval.Case):
    driver: ClassVar[str] = "pair"
    shape: opval.Shape = opval.param(opval.SHAPE)
    dtype: opval.Format = opval.param(opval.FORMAT, "f32")

    def declare(self):
        tensor = opval.Tensor(self.shape, self.dtype)
        return {"x": tensor, "y": tensor, "dst": tensor.used_for(opval.Access.WRITE)}


class Computes(opval.Engine):
    def __init__(self, function, arithmetic):
        self.function, self.declared = function, arithmetic

    @contextmanager
    def prepare(self, case):
        def run(buffers):
            result = self.function(*(buffers[role].read().astype(np.float32) for role in "xy"))
            buffers["dst"].write(result.astype(case.dtype.dtype))

        yield opval.Kernel(run, arithmetic=self.declared)


@pytest.fixture
def failures(monkeypatch):
    def run(
        formula, kernel, dtype="f32", adjust=None, arithmetic=opval.IEEE, seed=0, shape="64x64"
    ):
        monkeypatch.setitem(drivers._loaded, "pair", Pair)
        monkeypatch.setitem(references._loaded, "pair", opval.Formula(formula, adjust))
        task = Task(f"pair shape={shape} dtype={dtype}", "pair")
        return Checker(Computes(kernel, arithmetic), seed).check(task).failures

    return run


def softmax(x, y):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def layer_norm(x, y):
    x = x - np.mean(x, axis=1, keepdims=True)
    x *= ((x**2).mean(1)[:, None] + 1e-5) ** -0.5
    return x * y


def rotated(x, y):
    first, second = np.split(x, 2, axis=1)
    return x * np.cos(y) + np.concatenate([-second, first], 1) * np.sin(y)


FORMULAS = {
    "softmax": softmax,
    "layer norm": layer_norm,
    "rotation": rotated,
    "product": lambda x, y: x @ y.T / 8,
    "triangle": lambda x, y: np.tril(x) @ y,
    "swiglu": lambda x, y: x * expit(x) * y,
    "soft cap": lambda x, y: 30 * np.tanh(x / 30),
    "huber": lambda x, y: np.where(abs(x - y) < 1, 0.5 * (x - y) ** 2, abs(x - y) - 0.5),
    "step": lambda x, y: np.where((x / 3 > y / 3) | (y < -2), x, -y),
    "clipped": lambda x, y: np.clip(x * y, -3, 3) + np.maximum(x, 0.1) - x.min(0),
    "power": lambda x, y: (1 + x * x) ** np.tanh(y) + np.log(np.sqrt(2 + y * y)),
    "scalars": lambda x, y: x * (x[0, :8] @ y[0, :8]) / np.sqrt(np.square(y[0, :4]).sum()),
    "moved": lambda x, y: np.stack([x[::-1, ::2], y[:, 1::2]], -1).reshape(64, 64).swapaxes(0, 1),
}


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_f32_passes_and_fewer_bits_fail(failures, formula):
    for seed, dtype in enumerate(["f32", "f32", "bf16", "f16"]):
        assert failures(formula, formula, dtype, seed=seed) == []
    coarse = failures(formula, lambda x, y: formula(shortened(x, 15), shortened(y, 15)))
    assert {failure.fault for failure in coarse} == {Fault.MISMATCH}


def test_other_ways_to_the_same_value_pass(failures):
    def plain_softmax(x, y):
        return np.exp(x) / np.exp(x).sum(-1, keepdims=True)

    def in_order(x, y):
        return np.add.accumulate(x[:, :, None] * y, 1)[:, -1]

    assert failures(plain_softmax, lambda x, y: softmax(x, y)) == []
    assert failures(lambda x, y: x @ y, in_order) == []
    assert (
        failures(lambda x, y: x.apply("gelu_erf"), lambda x, y: x / 2 * (1 + erf(x / 2**0.5))) == []
    )


@pytest.mark.parametrize("shape", ["64x64", "300"])
def test_the_edge_fill_finds_a_lost_nan_and_an_unstable_kernel(failures, shape):
    for kernel in (lambda x, y: np.nan_to_num(expit(x)), lambda x, y: np.exp(x) / (1 + np.exp(x))):
        found = failures(lambda x, y: expit(x), kernel, shape=shape)
        assert [failure.fill for failure in found] == ["edge"]


def test_a_formula_takes_declared_accuracy_and_roundings(failures):
    def rough(x, y):
        return np.exp(x) * np.float32(1 - 2**-13)

    def rounding(x, y):
        return (x * y).astype(np.float16) * y

    declared = opval.Arithmetic(accuracy={"exp": opval.Accuracy(2**-12)})
    assert failures(lambda x, y: np.exp(x), rough)
    assert not failures(lambda x, y: np.exp(x), rough, arithmetic=declared)
    assert failures(lambda x, y: x * y * y, rounding)
    assert not failures(lambda x, y: (x * y).held_in("f16") * y, rounding)


def test_inputs_are_adjusted_to_a_domain(failures):
    def roots(x, y):
        return np.sqrt(x) + np.log(y)

    def positive(trial, inputs):
        return {role: abs(values) for role, values in inputs.items()}

    assert "no bound for most of dst" in failures(roots, roots)[0].reason
    assert failures(roots, roots, adjust=positive) == []


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda x, y: np.arctan(x), "cannot use arctan"),
        (lambda x, y: np.sort(x), "cannot use sort"),
        (lambda x, y: np.asarray(x), "would lose the error bound"),
        (lambda x, y: x if x.sum() > 0 else y, "cannot branch"),
        (lambda x, y: x * (x > 0), "can only go to np.where"),
        (lambda x, y: x.sum(0), "has shape (64,), not (64, 64)"),
        (lambda x, y: {"out": x}, "must return a dict of dst"),
    ],
)
def test_what_has_no_bound_is_refused(failures, formula, message):
    assert message in failures(formula, lambda x, y: x)[0].reason
