from opval.engines.torch.call import Call, saving
from opval.engines.torch.functions import apply, operator_of
from opval.engines.torch.library import Tensor, functional, torch
from opval.ops.common.sources import only_moves_bytes
from opval.ops.eltwise import Eltwise

KEYS = "alg use_dst"

# For these, autograd rounds the result, or a power, before another operator makes the gradient.
_GRADIENT_IN_STEPS = ("exp", "logistic", "pow", "sqrt", "square", "tanh")


def forward(case: Eltwise, call: Call) -> Tensor:
    operator = operator_of(case.alg)
    if not operator or _would_round_arguments(case, call):
        call.widen()
    if only_moves_bytes(case):
        call.keep_type()
    if case.is_backward:
        return _differentiable(case, call)
    has_in_place_form = operator is not None and hasattr(torch.ops.aten, f"{operator[0]}_")
    in_place = case.inplace and has_in_place_form and call.out() is not None
    return apply(case.alg, call["src"], in_place)


def _would_round_arguments(case: Eltwise, call: Call) -> bool:
    """PyTorch converts bounds and exponents to the tensor's type."""
    arguments = torch.tensor([case.alg.alpha, case.alg.beta])
    is_held = arguments.to(call.dtype).float().equal(arguments)
    return case.alg.name in ("clip", "clip_v2", "pow") and not is_held


def _differentiable(case: Eltwise, call: Call) -> Tensor:
    function = case.alg
    if case.use_dst:
        with saving(call["dst"]):  # elu saves its result only if it works in place
            return apply(function, call["src"].clone(), in_place=function.name == "elu")
    if function.name in (*_GRADIENT_IN_STEPS, "clip"):
        call.widen()
    src = call["src"]
    if (
        function.name == "clip"
    ):  # its slope is 1 at the upper bound, where clamp's differs by release
        raised = functional.threshold(src, function.alpha, function.alpha)
        return raised.masked_fill(raised > function.beta, function.beta)
    if operator_of(function):
        return apply(function, src)
    # The slope first: a large gradient would overflow on its way back through several operators.
    (slope,) = torch.autograd.grad(apply(function, src).sum(), src)
    return src * slope
