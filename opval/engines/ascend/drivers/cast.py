"""aclnnCast takes no mode: it rounds to the nearest float, and truncates to an integer."""

from dataclasses import replace

from opval.engines.ascend.plan import BYTE_FLOATS, FLOATS, Plan, View
from opval.errors import Unsupported
from opval.numerics.formats import BOOL, FORMATS, U8
from opval.ops.cast import Cast

KEYS = "rounding saturate tile"  # the library chooses its own tiles
_ROUNDERS = {"rint": "Round", "floor": "Floor", "ceil": "Ceil", "trunc": "Trunc"}
_TIES_AWAY = 4


def describe(case: Cast, plan: Plan) -> None:
    (source, target), src = case.dtype, plan.view("src")
    if case.saturate and (case.can_overflow or (source.has_nan and target.is_float)):
        raise Unsupported("aclnnCast has no saturating form")
    plan.documented_formats = frozenset(FORMATS.values())
    if not FLOATS & {source, target}:
        plan.documented_formats -= BYTE_FLOATS
    if source is BOOL:  # opval's may hold any byte, and aclnn's only 0 or 1
        truth = plan.temporary("truth", case.shape, BOOL)
        plan.call("Cast", replace(src, format=U8), BOOL, truth)
        src = truth
    if case.can_round and target.is_float and case.mode != target.nearest:
        raise Unsupported(f"aclnnCast has no rounding mode {case.mode} for floats")
    if case.can_round and not target.is_float and case.rounding != "none":
        src = _rounded(case, plan, src)
    plan.call("Cast", src, target, plan.view("dst"))


def _rounded(case: Cast, plan: Plan, src: View) -> View:
    whole = plan.temporary("rounded", case.shape, src.format)
    plan.is_within_limits = src.format in FLOATS
    if case.mode in _ROUNDERS:
        plan.call(_ROUNDERS[case.mode], src, whole)
    elif case.mode == "round":
        operator = "ForeachRoundOffNumberV2"
        plan.call(operator, [src.contiguous(operator)], _TIES_AWAY, [whole])
    else:
        raise Unsupported(f"aclnn has no rounding mode {case.mode} for integers")
    return whole
