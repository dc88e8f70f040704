from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional
from opval.engines.torch.windows import refuse_empty_images
from opval.ops.resampling import Resampling

KEYS = "alg"

_LINEAR = {3: "linear", 4: "bilinear", 5: "trilinear"}


def forward(case: Resampling, call: Call) -> Tensor:
    src, dst = case.shape
    refuse_empty_images(src)
    mode = "nearest-exact" if case.alg == "nearest" else _LINEAR[len(src)]
    return functional.interpolate(call["src"], dst[2:], mode=mode)
