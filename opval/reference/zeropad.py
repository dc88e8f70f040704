"""The elements stay as they are. The padding is checked for every driver, with the guards."""

from collections.abc import Iterator

from opval.judge.exact import Exact
from opval.numerics.blocks import blocks
from opval.numerics.codes import decode
from opval.numerics.formats import Array
from opval.ops.zeropad import ZeroPad
from opval.reference.common.trial import Expectation, Inputs, Trial


def draw(trial: Trial[ZeroPad]) -> dict[str, Array]:
    return {"dst": decode(trial.draw("dst").codes(), trial.case.dtype)}


def expect(trial: Trial[ZeroPad], inputs: Inputs) -> Iterator[Expectation]:
    return (("dst", index, Exact(inputs["dst"][index])) for index in blocks(trial.case.shape))
