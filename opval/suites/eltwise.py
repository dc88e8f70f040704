from collections.abc import Iterator
from itertools import product

from opval.numerics.function_names import FUNCTIONS
from opval.registry import case_test


@case_test
def test_eltwise() -> Iterator[str]:
    """Every function, on a size with a tail."""
    functions = [name for name in FUNCTIONS if name != "linear"] + ["linear:0.5:-2", "relu:0.1"]
    for function, dtype in product(functions, ["f32", "f16", "bf16"]):
        yield f"eltwise shape=3x347 alg={function} dtype={dtype}"
    for function, dtype in product(["relu", "relu:0.25", "linear:0.5:3"], ["s8", "u8", "s32"]):
        yield f"eltwise shape=3x347 alg={function} dtype={dtype}"


@case_test
def test_eltwise_layouts() -> Iterator[str]:
    """logistic(0) is not 0, so a kernel that runs over padding shows."""
    for layout in ["axb", "dcba", "abx+3", "aBx8b", "aBx16b"]:
        yield f"eltwise shape=2x19x3x5 alg=logistic layout={layout}"
