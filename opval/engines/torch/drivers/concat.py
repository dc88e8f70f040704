from opval.engines.torch.call import Call, convert
from opval.engines.torch.epilogue import scaled
from opval.engines.torch.library import Tensor, torch
from opval.ops.concat import Concat

KEYS = "axis"


def forward(case: Concat, call: Call) -> Tensor:
    call.keep_type()
    if not call.is_widened and not case.scales:
        return torch.cat([call[role] for role in case.sources], case.axis, out=call.out())
    dst = call.given["dst"]
    parts = dst.split_with_sizes([shape[case.axis] for shape in case.shape], case.axis)
    for role, part in zip(case.sources, parts, strict=True):
        convert(scaled(case, call, call.given[role], role), part)
    return dst
