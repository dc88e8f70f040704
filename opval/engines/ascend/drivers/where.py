from dataclasses import replace

from opval.engines.ascend.plan import BYTE_FLOATS, Plan
from opval.numerics.formats import FORMATS, U8
from opval.ops.where import Where

KEYS = "cond sources"


def describe(case: Where, plan: Plan) -> None:
    plan.documented_formats = frozenset(FORMATS.values()) - BYTE_FLOATS
    # Of the two types that it takes, only u8 may hold any byte. Scalars broadcast.
    cond = replace(plan.view("cond"), format=U8)
    plan.call("SWhere", cond, *map(plan.view, ("src0", "src1", "dst")))
