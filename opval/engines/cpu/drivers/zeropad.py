from collections.abc import Mapping

from opval.numerics.formats import Array
from opval.ops.zeropad import ZeroPad


def compute(case: ZeroPad, inputs: Mapping[str, Array]) -> dict[str, Array]:
    """Writing a tensor back zeroes its padding."""
    return {"dst": inputs["dst"].copy()}
