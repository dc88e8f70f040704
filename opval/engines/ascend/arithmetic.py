"""Where CANN's documents and sources depart from IEEE arithmetic. None of it was seen on a card."""

from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.formats import F16
from opval.ops.cast import Cast
from opval.ops.common.case import Case
from opval.ops.pool import Pool


def declared_arithmetic(case: Case, family: str) -> Arithmetic:
    if isinstance(case, Pool) and case.dtype[0] is F16 and family == "A2":
        # ops-nn, aclnn_avgpool2d.cpp: the reciprocal of the window's size is rounded to f16.
        # Where padding is not counted, the sum is.
        return Arithmetic(accuracy={"mean": Accuracy(relative=2.0**-F16.precision)})
    if not isinstance(case, Cast):
        return IEEE
    source, target = case.dtype
    if source.is_float and target.is_float and target.bits > 8:  # the overflow mode decides
        return IEEE
    # aclnnCast's manual promises nothing out of range, and excludes some such values by name.
    # Its kernels (ops-math, math/cast/op_kernel) saturate for some pairs, and not for others.
    return Arithmetic(casts_only_in_range=True)
