from opval.engines.ascend.api import KEEP_DTYPE
from opval.engines.ascend.plan import FLOATS, Plan, View
from opval.errors import Unsupported
from opval.numerics.formats import BF16
from opval.ops.pool import Pool

KEYS = "alg dir kernel pad stride"


def _as_image(view: View) -> View:
    """A line is an image of one row."""
    shape, strides = view.layout.shape, view.layout.strides
    if len(shape) == 3:
        row = shape[2] * strides[2]
        view = view.arranged((*shape[:2], 1, shape[2]), (*strides[:2], row, strides[2]))
    return view.with_channels()


def describe(case: Pool, plan: Plan) -> None:
    if len(case.kernel) == 3:
        raise Unsupported("the ascend engine has no pooling in 3D")
    plan.require_one_type(integers=case.alg == "max")
    src, dst = _as_image(plan.view("src")), _as_image(plan.view("dst"))
    kernel, stride, pad = (1, *case.kernel)[-2:], (1, *case.stride)[-2:], (0, *case.pad)[-2:]
    plan.is_within_limits = all(2 * p <= k for p, k in zip(pad, kernel, strict=True))
    if case.alg == "max":
        plan.documented_formats = FLOATS if plan.family == "950" else FLOATS - {BF16}
        auto_pad, dilation, ceil_mode = 0, (1, 1), 0
        plan.call("MaxPool", src, kernel, stride, auto_pad, pad, dilation, ceil_mode, dst)
    else:
        ceil_mode, counts_padding, divisor = False, case.alg == "avg_p", 0
        options = ceil_mode, counts_padding, divisor, KEEP_DTYPE
        plan.call("AvgPool2d", src, kernel, stride, pad, *options, dst)
