from opval.engines.ascend.plan import FLOATS, Plan
from opval.errors import Unsupported
from opval.numerics.formats import S8, S32
from opval.ops.eltwise import Eltwise

KEYS = "alg dir"
# By the function's text, so only with its default numbers. aclnnGelu is the tanh form.
_PLAIN = {"logistic": "Sigmoid", "swish": "Silu", "gelu_tanh": "Gelu"} | {
    name: name.title() for name in ("abs", "exp", "log", "mish", "relu", "round", "sqrt", "tanh")
}
_ERF = 0


def describe(case: Eltwise, plan: Plan) -> None:
    function, src, dst = case.alg, plan.view("src"), plan.view("dst")
    plan.require_one_type(integers=str(function) == "relu")
    plan.documented_formats = FLOATS | {S8, S32}
    alpha, beta = float(function.alpha), float(function.beta)
    if operator := _PLAIN.get(str(function)):
        plan.call(operator, src, dst.contiguous(operator) if operator == "Log" else dst)
    elif function.name == "relu":
        plan.call("LeakyRelu", src, alpha, dst)
    elif function.name == "elu":
        plan.call("Elu", src, alpha, 1.0, 1.0, dst)
    elif function.name == "gelu_erf":
        plan.call("GeluV2", src, _ERF, dst)
    elif function.name in ("clip", "clip_v2"):
        plan.call("Clamp", src, alpha, beta, dst)
    elif function.name == "square":
        plan.call("Mul", src, src, dst)
    else:
        raise Unsupported(f"the ascend engine has no {function}")
