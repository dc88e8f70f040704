"""The names of the element-wise functions and operators."""

_SIXTH = 0.1666666716337204  # in f32
# Each function's defaults for alpha and beta, as far as it has them.
FUNCTIONS: dict[str, tuple[float, ...]] = {
    "abs": (),
    "clip": (0, 6),
    "clip_v2": (0, 6),
    "elu": (1,),
    "exp": (),
    "gelu_erf": (),
    "gelu_tanh": (),
    "hardsigmoid": (_SIXTH, 0.5),
    "hardswish": (_SIXTH, 0.5),
    "linear": (1, 0),
    "log": (),
    "logistic": (),
    "mish": (),
    "pow": (1, 2),
    "relu": (0,),
    "round": (),
    "soft_relu": (1,),
    "sqrt": (),
    "square": (),
    "swish": (1,),
    "tanh": (),
}
# The functions whose derivative follows from their result.
FROM_DST = ("clip_v2", "elu", "exp", "logistic", "relu", "sqrt", "tanh")
# Other names in wide use.
_SYNONYMS = {"sigmoid": "logistic", "silu": "swish"}
COMPARISONS = ("eq", "ge", "gt", "le", "lt", "ne")
OPERATORS = ("add", "sub", "mul", "div", "max", "min", *COMPARISONS)


def function_name(text: str) -> str:
    return _SYNONYMS.get(text.lower(), text.lower())
