from collections.abc import Mapping

import numpy as np

from opval.engines.cpu.epilogue import f32
from opval.engines.cpu.functions import FUNCTIONS, SLOPES
from opval.numerics.formats import Array
from opval.ops.glu import Glu


def compute(case: Glu, inputs: Mapping[str, Array]) -> dict[str, Array]:
    halves = np.split(inputs["src"], 2, -1) if case.packed else (inputs["gate"], inputs["up"])
    gate, up = map(f32, halves)
    name, constants = case.alg.name, (case.alg.alpha, case.alg.beta)
    activation = FUNCTIONS[name](gate, *constants)
    if not case.is_backward:
        return {"dst": activation * up}
    incoming = f32(inputs["diff_dst"])
    of_gate, of_up = incoming * up * f32(SLOPES[name](gate, *constants)), incoming * activation
    if case.packed:
        return {"diff_src": np.concatenate([of_gate, of_up], -1)}
    return {"diff_gate": of_gate, "diff_up": of_up}
