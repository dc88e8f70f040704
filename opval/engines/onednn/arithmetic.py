"""Where oneDNN departs from IEEE arithmetic by design, each rule with its evidence.

A real defect does not belong here, but in known_failures.yaml.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.formats import BF16, F8_E4M3, F8_E5M2, F32, S8
from opval.ops.cast import Cast
from opval.ops.common.case import Case
from opval.ops.common.products import ProductCase
from opval.ops.conv import Conv

_WITHOUT_FMA = ("sse41", "avx")
_WITHOUT_VNNI = (*_WITHOUT_FMA, "avx2", "avx512_core")
_BY_WAY_OF_F16 = (F8_E4M3, F8_E5M2)
# exp is 0 below -86.99, where the right answer is 1.7e-38.
_EXP_FLOOR = 1.8e-38
_ACCURACY = {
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


@dataclass(frozen=True, eq=False)
class Rule:
    evidence: str
    applies: Callable[[Case, str], bool]  # given the case and the ISA
    effect: dict[str, Any]  # fields of Arithmetic; sets and mappings add up


def _is_int8_product(case: Case) -> bool:
    return isinstance(case, ProductCase) and case.is_integral


def _rounds_to_fp8(case: Case) -> bool:
    if isinstance(case, Cast) and not case.can_round:
        return False
    return "dst" in case.tensors and case.tensors["dst"].format in _BY_WAY_OF_F16


def _may_fall_to_sse41(case: Case) -> bool:
    """On any CPU, the SSE4.1 kernels get what later ones decline.

    Seen: blocks of 4; int8 pooling and deconvolution; depthwise convolution with wide windows.
    """
    if isinstance(case, Conv):
        is_depthwise = case.groups > 1 and case.shape[1][1] == 1
        if case.is_integral if case.transposed else is_depthwise:
            return True
    if case.driver == "pool" and "src" in case.tensors and not case.tensors["src"].format.is_float:
        return True
    return any(tensor.layout.blocks == ((1, 4),) for tensor in case.tensors.values())


RULES = (
    Rule(
        "Seen on 3.2 and 3.13.4 over 3.5 million f32 inputs; the eltwise page states no accuracy",
        lambda case, isa: True,
        {"accuracy": _ACCURACY},
    ),
    Rule(
        "Seen on 3.13.4 with SSE4.1: without FMA, exp's range reduction rounds once more",
        lambda case, isa: isa in _WITHOUT_FMA or _may_fall_to_sse41(case),
        {"accuracy": _ACCURACY_WITHOUT_FMA},
    ),
    Rule(
        "API page: NaN inputs have no promised result. These were seen to give a number",
        lambda case, isa: True,
        {
            "drops_nan": frozenset(
                ["relu", "clip", "clip_v2", "hardsigmoid", "exp", "logistic", "ge", "gt", "softmax"]
            )
        },
    ),
    Rule(
        "The same page. Seen, and in math_utils.hpp: this slope is logistic, which drops NaN",
        lambda case, isa: case.driver == "eltwise",
        {"drops_nan": frozenset(["soft_relu backward"])},
    ),
    Rule(
        "The same page. Seen: after a NaN, the running max or min starts again",
        lambda case, isa: case.driver == "reduction",
        {"drops_nan": frozenset(["max of many", "min of many"])},
    ),
    Rule(
        "Seen, and in the source: the running max or min starts at the type's finite limit",
        lambda case, isa: case.driver in ("pool", "reduction"),
        {"extremes_start_finite": True},
    ),
    Rule(
        "Seen, and in the source of jit_uni_lrn_kernel: it adds one square and takes one off",
        lambda case, isa: case.driver == "lrn" and case.texts["alg"] == "across",
        {"slides_sums": True},
    ),
    Rule(
        "Data Types page, and seen in binary and eltwise: s32 values are converted to f32",
        lambda case, isa: True,
        {"integers_in_f32": True},
    ),
    Rule(
        "Data Types page: hardware for low precision may flush. Seen in conversions to bf16",
        lambda case, isa: any(tensor.format is BF16 for tensor in case.tensors.values()),
        {"flushes": frozenset([BF16])},
    ),
    Rule(
        "The same page. Seen in bf16 matmul, whose dot product also flushes its f32 sums",
        lambda case, isa: (
            isinstance(case, ProductCase) and (case.dtype[0] is BF16 or case.fpmath != "strict")
        ),
        {"flushes": frozenset([BF16, F32])},
    ),
    Rule(
        "Nuances of int8 Computations: without VNNI, pairs of products saturate at 16 bits",
        lambda case, isa: isa in _WITHOUT_VNNI and _is_int8_product(case),
        {"weight_limit": 64},
    ),
    Rule(
        "Nuances of int8 Computations: to avoid that, s8 by s8 convolution halves its weights",
        lambda case, isa: (
            isa in _WITHOUT_VNNI
            and case.driver in ("conv", "deconv")
            and _is_int8_product(case)
            and case.tensors["src"].format is S8
        ),
        {"weight_step": 2},
    ),
    Rule(
        "Reorder page: it adds a zero point and the old output, so -0 becomes +0. And seen: a NaN "
        "becomes an integer type's least or greatest value",
        lambda case, isa: case.driver == "cast",
        {"accuracy": {"cast": Accuracy()}, "drops_nan": frozenset(["cast"])},
    ),
    Rule(
        "Data Types page: conversion to fp8 or fp4 may round twice. Seen by way of f16",
        lambda case, isa: _rounds_to_fp8(case),
        {"accuracy": {"cast": Accuracy(relative=2**-11, absolute=2**-25)}},
    ),
)


def declared_arithmetic(case: Case, isa: str) -> Arithmetic:
    return _combined(tuple(rule for rule in RULES if rule.applies(case, isa)))


@cache
def _combined(rules: tuple[Rule, ...]) -> Arithmetic:
    arithmetic = IEEE
    for rule in rules:
        effect = dict(rule.effect)
        for name in effect.keys() & {"flushes", "drops_nan", "accuracy"}:
            effect[name] = getattr(arithmetic, name) | effect[name]
        arithmetic = replace(arithmetic, **effect)
    return arithmetic
