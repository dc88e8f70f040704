from opval.engines.ascend.api import KEEP_DTYPE
from opval.engines.ascend.plan import Plan, View
from opval.errors import Unsupported
from opval.numerics.formats import F32
from opval.ops.conv import Conv

KEYS = "alg bias dilation dir group_axis groups pad pad_end stride"

_LONGEST_AXIS = 1_000_000


def _without_group_axis(wei: View) -> View:
    (groups, each, *shape), (across, within, *strides) = wei.layout.shape, wei.layout.strides
    if each > 1 and across != each * within:
        raise Unsupported("aclnnConvolution needs output channels at equal steps across groups")
    return wei.arranged((groups * each, *shape), (within if each > 1 else across, *strides))


def describe(case: Conv, plan: Plan) -> None:
    format, window = plan.require_one_type(), case.window
    padding = [end for ends in window.padding for end in ends] if case.pad_end else case.pad
    if min(padding) < 0 or len(padding) > 4:
        raise Unsupported("aclnnConvolution has no negative padding, and in 3D no uneven padding")
    if max(max(shape) for shape in case.shape) > _LONGEST_AXIS:
        raise Unsupported(f"aclnnConvolution takes at most {_LONGEST_AXIS:,} along an axis")
    plan.is_within_limits = (
        (format is not F32 or plan.family == "950")  # before it, strict f32 is not documented
        and max(*window.kernel, *padding, *case.dilation) <= 255
        and max(case.stride) <= 63
        and case.groups <= 65535
    )
    src, wei, dst = map(plan.view, ("src", "wei", "dst"))
    bias = plan.optional("bias")
    plan.call(
        "Convolution",
        src.with_channels(),
        (_without_group_axis(wei) if case.is_grouped else wei).with_channels(),
        bias and bias.arranged(case.shape[1][:1], (1,)),
        case.stride,
        padding,
        case.dilation,
        False,  # transposed
        [0] * len(case.stride),  # output padding
        case.groups,
        dst.with_channels(),
        KEEP_DTYPE,
    )
