"""The element-wise operations, which are both drivers' algorithms and post-ops."""

from dataclasses import dataclass

from opval.errors import BadInput, unknown
from opval.numerics.function_names import FUNCTIONS, function_name
from opval.ops.common.text import parse_f32, show_f32


@dataclass(frozen=True)
class Function:
    name: str
    alpha: float = 0.0
    beta: float = 0.0

    def __str__(self) -> str:
        defaults = FUNCTIONS[self.name]
        values = (self.alpha, self.beta)[: len(defaults)]
        return self.name if values == defaults else ":".join([self.name, *map(show_f32, values)])


def parse_function(text: str) -> Function:
    """`name[:alpha[:beta]]`."""
    name, *numbers = text.lower().split(":")
    if (name := function_name(name)) not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS)
    defaults = FUNCTIONS[name]
    if len(numbers) > len(defaults):
        takes = ("no numbers", "only alpha", "only alpha and beta")[len(defaults)]
        raise BadInput(f"{text!r}: {name} takes {takes}")
    function = Function(name, *map(parse_f32, numbers), *defaults[len(numbers) :])
    if name.startswith("clip") and function.alpha > function.beta:
        raise BadInput(f"{text!r}: the lower bound is above the upper")
    if name == "soft_relu" and function.alpha == 0:
        raise BadInput(f"{text!r}: soft_relu divides by alpha, so it cannot be 0")
    return function
