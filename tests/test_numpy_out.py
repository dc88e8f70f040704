"""The cpu engine lets NumPy write into the guarded output, as users do with `out=`."""

import numpy as np
import pytest
from support.engines import check

from opval import EngineOptions
from opval.engines.cpu import open_engine
from opval.results import Status


@pytest.mark.parametrize(
    "text",
    [
        "matmul shape=5x7:7x9 layout=ab:ab:ba+2",
        "matmul shape=5x7:7x9 bias=f32",
        "binary shape=5x9:1x9 alg=ge inplace=true",
        "reduction shape=5x9:1x9 alg=mean layout=ab+1",
        "concat shape=2x3:2x5 layout=ba",
        "rnn shape=3x4x5 activation=relu",
    ],
)
def test_results_written_in_place_are_right(text):
    assert check(text, open_engine(EngineOptions())).status is Status.PASSED


def test_a_numpy_that_ignores_the_strides_of_out_fails(monkeypatch):
    def matmul(src, wei, out):
        dense = np.lib.stride_tricks.as_strided(out, (out.size,), (out.itemsize,))
        dense[:] = (src @ wei).ravel()
        return out

    monkeypatch.setattr("opval.engines.cpu.drivers.matmul.np", type("np", (), {"matmul": matmul}))
    result = check("matmul shape=5x7:7x9 layout=ab:ab:ab+2", open_engine(EngineOptions()))
    assert {failure.fault for failure in result.failures} == {"out_of_bounds", "unwritten"}
