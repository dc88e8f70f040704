"""Kernels that are inexact by design: right once declared, and their mistakes still wrong.

`scripts/mutations --match=designs` runs the same kernels on whole batches.
"""

from dataclasses import replace
from importlib import import_module

import pytest
from support.command import ROOT
from support.engines import check

import opval
from opval.checking.assumptions import assumptions
from opval.checking.check import Checker
from opval.plugins import kernels
from opval.registry import engines
from opval.results import Fault, Status, Task

SDPA = "sdpa shape=1x4x19x32:1x2x70x32:1x2x70x32"
QMATMUL = "qmatmul shape=9x768:768x32"
CASES = {
    "has an f16 cache and sum": f"{SDPA} dtype=f32 mask=causal",
    "has scores and weights in f16": f"{SDPA} dtype=bf16:bf16:bf16:f32 mask=additive",
    "has scores and weights in bf16": f"{SDPA} dtype=bf16 softcap=5",
    "sums the weights in f16": SDPA,
    "rounds the scaled query": SDPA,
    "quantises activations to Q8_0": QMATMUL,
    "quantises 256 activations with one f32 scale": f"{QMATMUL} format=q4_k",
    "multiplies the offsets by f16 sums of activations": QMATMUL,
    "rounds to bf16 before it scales": "add_rmsnorm shape=37x67 dtype=bf16",
    "rounds every step to f16": "lnorm shape=37x67 dtype=f16 flags=CH",
    "rounds the gate to bf16": "glu shape=37x67 dtype=bf16",
}


@pytest.fixture(scope="module")
def variants():
    pytest.importorskip("gguf")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "scripts")
        patch.setattr(engines, "_loaded", dict(engines._loaded))
        patch.setattr(kernels, "DECLARED", {})
        yield import_module("mutants.designs").VARIANTS


def engine_of(variant, **takes):
    variant = replace(variant, family=variant.family.taking(**takes))
    return engines[variant.register()](opval.EngineOptions())


def design(variants, name):
    driver = CASES[name].split()[0]
    return next(it for it in variants if (it.name, it.family.driver) == (name, driver))


def is_wrong(result):
    return {failure.fault for failure in result.failures} == {Fault.MISMATCH}


@pytest.mark.parametrize("name", CASES)
def test_a_design_passes_only_when_declared(variants, name):
    variant, case = design(variants, name), CASES[name]
    assert check(case, engine_of(variant, dtype="*")).status is Status.PASSED
    assert is_wrong(check(case, engine_of(variant, dtype="*", arithmetic=opval.IEEE)))


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("but sums in bf16", SDPA),
        ("but sums the weights in bf16", SDPA),
        ("but rounds the query to bf16", SDPA),
        ("but stops after 262 keys", "sdpa shape=1x2x3x32:1x2x263x32:1x2x263x32"),
        ("sum, but sees one key too many", f"{SDPA} mask=causal window=7"),
        ("f16, but masks with -10000", "sdpa shape=1x1x63x8:1x1x63x8:1x1x63x8 mask=causal"),
        ("but truncates them", QMATMUL),
        ("but rounds their scale to bf16", QMATMUL),
        ("Q8_0, but reads -128 as -127", f"{QMATMUL} format=q8_0"),
        ("bf16 before it scales, but accumulates in bf16", "add_rmsnorm shape=3x999 dtype=bf16"),
    ],
)
def test_a_mistake_fails_under_the_declaration(variants, name, case):
    driver = case.split()[0]
    variant = next(it for it in variants if it.name.endswith(name) and it.family.driver == driver)
    assert is_wrong(check(case, engine_of(variant)))


@pytest.mark.parametrize(
    ("name", "case", "declaration"),
    [
        ("has an f16 cache and sum", f"{SDPA} dtype=f16", "{'accumulator': 'f16'}"),
        ("has an f16 cache and sum", SDPA, "'value': 'f16', 'accumulator': 'f16'}"),
        ("has scores and weights in bf16", f"{SDPA} dtype=bf16", "{'scores': 'bf16'}"),
        ("quantises activations to Q8_0", QMATMUL, "Quantisation('s8', block=32, scale='f16')"),
        ("rounds to bf16 before it scales", None, "{'normalised': 'bf16'}"),
        ("rounds the gate to bf16", None, "{'activated': 'bf16'}"),
    ],
)
def test_explain_offers_the_declaration_first(variants, name, case, declaration):
    case = opval.parse_case(case or CASES[name])
    checker = Checker(engine_of(design(variants, name), arithmetic=opval.IEEE))
    first = next(
        each
        for says, each in assumptions(case).items()
        if not checker.check(Task(str(case), case.driver, assumption=says)).failures
    )
    assert declaration in first.declaration
    assert eval(first.declaration) == opval.Arithmetic(**first.arithmetic)
