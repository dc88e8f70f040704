"""Where oneDNN departs from IEEE arithmetic by design, each rule with its evidence.

A real defect does not belong here, but in known_failures.yaml.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import Any

from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.formats import BF16, F4_E2M1, F8_E4M3, F8_E5M2, F16, F32, S8, Format
from opval.numerics.function_names import FUNCTIONS
from opval.ops.cast import Cast
from opval.ops.common.case import Case
from opval.ops.common.products import ProductCase

_WITHOUT_FMA = ("sse41", "avx")
_WITHOUT_VNNI = (*_WITHOUT_FMA, "avx2", "avx512_core")
_BY_WAY_OF_F16 = (F8_E4M3, F8_E5M2)
# exp is 0 below -86.99, where the right answer is 1.7e-38.
_EXP_FLOOR = 1.8e-38
# These were not seen to inherit the errors of exp and logistic.
_ACCURATE = ["tanh", "gelu_tanh", "elu", *(f"{name} backward" for name in FUNCTIONS)]
_ACCURACY = dict.fromkeys(_ACCURATE, Accuracy()) | {
    "exp": Accuracy(absolute=_EXP_FLOOR),
    "logistic": Accuracy(absolute=_EXP_FLOOR),
    "swish": Accuracy(absolute=87 * _EXP_FLOOR),
    "log": Accuracy(absolute=3.5e-6),
    "mish": Accuracy(absolute=1.1e-6),
    "soft_relu": Accuracy(absolute=7.7e-6),
}
_RANGE_REDUCTION = Accuracy(relative=4e-6, absolute=87 * _EXP_FLOOR)
_ACCURACY_WITHOUT_FMA = (
    _ACCURACY
    | dict.fromkeys(("exp", "logistic", "swish"), _RANGE_REDUCTION)
    | {"log": Accuracy(absolute=6.3e-6)}
)


@dataclass(frozen=True)
class Code:
    """The implementation that runs a case."""

    name: str
    is_reference: bool  # plain C++, on the C library's functions
    isas: frozenset[str]  # those for which its kernels were generated

    def uses(self, *globs: str) -> bool:
        return any(fnmatchcase(isa, glob) for isa in self.isas for glob in globs)


@dataclass(frozen=True, eq=False)
class Rule:
    evidence: str
    applies: Callable[[Case, Code], bool]
    effect: dict[str, Any]  # fields of Arithmetic; sets and mappings add up


def _is_int8_product(case: Case) -> bool:
    return isinstance(case, ProductCase) and case.is_integral


def _rounds_to_fp8(case: Case) -> bool:
    if isinstance(case, Cast) and not case.can_round:
        return False
    return "dst" in case.tensors and case.tensors["dst"].format in _BY_WAY_OF_F16


def _rounds_by_chance_to(format: Format, case: Case, code: Code) -> bool:
    return "stochastic" in case.given and case.tensors["dst"].format is format


def _has_16_bit_gradient(case: Case) -> bool:
    return "diff_src" in case.tensors and case.tensors["diff_src"].format in (BF16, F16)


def _averages_bf16_gradient(case: Case) -> bool:
    is_average = case.driver == "pool" and case.texts["alg"] != "max"
    return is_average and "diff_src" in case.tensors and case.tensors["diff_src"].format is BF16


RULES = (
    Rule(
        "Seen on 3.2 and 3.13.4 over 3.5 million f32 inputs; the eltwise page states no accuracy",
        lambda case, code: not code.is_reference,
        {"accuracy": _ACCURACY},
    ),
    Rule(
        "Seen on 3.13.4 with SSE4.1: without FMA, exp's range reduction rounds once more",
        lambda case, code: code.uses(*_WITHOUT_FMA),
        {"accuracy": _ACCURACY_WITHOUT_FMA},
    ),
    Rule(
        "jit_uni_eltwise_injector.cpp: for AVX-512, erf is 23 polynomials of degree 5. Over every "
        "f32 they err by up to 1.3e-6, between 2.5 and 4, which is 3.3e-7 beyond the usual formula",
        lambda case, code: code.uses("avx512*", "avx10*"),
        {"accuracy": {"gelu_erf": Accuracy(absolute=3.4e-7)}},
    ),
    Rule(
        "API page: NaN inputs have no promised result. These were seen to give a number",
        lambda case, code: True,
        {
            "drops_nan": frozenset(
                ["relu", "clip", "clip_v2", "hardsigmoid", "exp", "logistic", "ge", "gt", "softmax"]
            )
        },
    ),
    Rule(
        "The same page. Seen, and in math_utils.hpp: this slope is logistic, which drops NaN",
        lambda case, code: case.driver == "eltwise",
        {"drops_nan": frozenset(["soft_relu backward"])},
    ),
    Rule(
        "The same page. Seen: after a NaN, the running max or min starts again",
        lambda case, code: case.driver == "reduction",
        {"drops_nan": frozenset(["max of many", "min of many"])},
    ),
    Rule(
        "Seen, and in the source: the running max or min starts at the type's finite limit",
        lambda case, code: case.driver in ("pool", "reduction"),
        {"extremes_start_finite": True},
    ),
    Rule(
        "Seen, and in the source of jit_uni_lrn_kernel: it adds one square and takes one off",
        lambda case, code: (
            case.driver == "lrn" and case.texts["alg"] == "across" and code.name.startswith("jit:")
        ),
        {"slides_sums": True},
    ),
    Rule(
        "LRN page: the workspace saves steps of the forward pass. In the source it has src's type",
        lambda case, code: (
            case.driver == "lrn" and "jit" in code.name and _has_16_bit_gradient(case)
        ),
        {"stages_in_output": True},
    ),
    Rule(
        "Pooling page: the average of bf16 is accumulated in bf16. Seen in the backward pass",
        lambda case, code: _averages_bf16_gradient(case) and code.name.startswith(("jit:", "ref:")),
        {"stages_in_output": True},
    ),
    Rule(
        "Data Types page, and seen in binary and eltwise: s32 values are converted to f32",
        lambda case, code: True,
        {"integers_in_f32": True},
    ),
    Rule(
        "Data Types page: hardware for low precision may flush. Seen in conversions to bf16",
        lambda case, code: any(tensor.format is BF16 for tensor in case.tensors.values()),
        {"flushes": frozenset([BF16])},
    ),
    Rule(
        "The same page. Seen in bf16 matmul, whose dot product also flushes its f32 sums",
        lambda case, code: (
            isinstance(case, ProductCase)
            and (case.dtype[0] is BF16 or case.fpmath != "strict")
            and not code.is_reference
        ),
        {"flushes": frozenset([BF16, F32])},
    ),
    *(
        Rule(
            "math_utils.hpp: stochastic rounding is meant to flush subnormals",
            partial(_rounds_by_chance_to, format),
            {"flushes": frozenset([format])},
        )
        for format in (F16, F8_E4M3, F8_E5M2, F4_E2M1)
    ),
    Rule(
        "Nuances of int8 Computations: without VNNI, pairs of products saturate at 16 bits",
        lambda case, code: code.uses(*_WITHOUT_VNNI) and _is_int8_product(case),
        {"weight_limit": 64},
    ),
    Rule(
        "The same page: nor does RNN avoid that, and its weights should stay within 63",
        lambda case, code: code.uses(*_WITHOUT_VNNI) and case.driver == "rnn",
        {"weight_limit": 63},
    ),
    Rule(
        "Nuances of int8 Computations: to avoid that, s8 by s8 convolution halves its weights",
        lambda case, code: (
            code.uses(*_WITHOUT_VNNI)
            and case.driver in ("conv", "deconv")
            and _is_int8_product(case)
            and case.tensors["src"].format is S8
        ),
        {"weight_step": 2},
    ),
    Rule(
        "Reorder page: it adds a zero point and the old output, so -0 becomes +0. And seen: a NaN "
        "becomes an integer type's least or greatest value",
        lambda case, code: case.driver == "cast",
        {"accuracy": {"cast": Accuracy()}, "drops_nan": frozenset(["cast"])},
    ),
    Rule(
        "Data Types page: conversion to fp8 or fp4 may round twice. Seen by way of f16",
        lambda case, code: _rounds_to_fp8(case),
        {"accuracy": {"cast": Accuracy(relative=2**-11, absolute=2**-25)}},
    ),
)


def declared_arithmetic(case: Case, isa: str, implementation: str = "") -> Arithmetic:
    """`isa` is the highest that the library may use."""
    has_blocks_of_4 = any(tensor.layout.blocks == ((1, 4),) for tensor in case.tensors.values())
    code = _code(implementation, isa, has_blocks_of_4)
    return _combined(tuple(rule for rule in RULES if rule.applies(case, code)))


@cache
def _code(name: str, highest: str, has_blocks_of_4: bool) -> Code:
    """A name is its nested implementations joined by +, such as conv:any+jit:avx2."""
    if re.fullmatch(r"(.*\+)?ref\w*:any", name):
        return Code(name, True, frozenset())
    # Those that name none, such as jit:uni and gemm:jit, take the highest that suits the layout.
    named = re.findall(r":((?:sse|avx)\w*)", name) or [highest, *["sse41"] * has_blocks_of_4]
    return Code(name, False, frozenset(named))


@cache
def _combined(rules: tuple[Rule, ...]) -> Arithmetic:
    arithmetic = IEEE
    for rule in rules:
        effect = dict(rule.effect)
        for name in effect.keys() & {"flushes", "drops_nan", "accuracy"}:
            effect[name] = getattr(arithmetic, name) | effect[name]
        arithmetic = replace(arithmetic, **effect)
    return arithmetic
