"""opval --plugin=own_driver.py --engine=toy --test='test_l2norm*'"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

import opval


@dataclass(frozen=True, kw_only=True)
class L2Norm(opval.Case):
    """Gives each row a length of 1, and then a weight for each column."""

    driver: ClassVar[str] = "l2norm"

    shape: opval.Shape = opval.param(opval.SHAPE)
    dtype: opval.Format = opval.param(opval.FORMAT, "f32")

    def declare(self) -> dict[str, opval.Tensor]:
        return {
            "src": opval.Tensor(self.shape, self.dtype),
            "wei": opval.Tensor(self.shape[-1:], self.dtype),
            "dst": opval.Tensor(self.shape, self.dtype, access=opval.Access.WRITE),
        }


def l2norm(src, wei):
    return src / np.sqrt((src * src).sum(-1, keepdims=True) + 1e-12) * wei


class Toy(opval.Engine):
    def __init__(self, options: opval.EngineOptions) -> None:
        options.refuse_library_and_device("toy")
        self.info = opval.EngineInfo("toy", "Toy", "1.0", __file__)

    @contextmanager
    def prepare(self, case: opval.Case) -> Iterator[opval.Kernel]:
        if not isinstance(case, L2Norm):
            raise opval.Unsupported(f"toy has no {case.driver}")

        def run(buffers: Mapping[str, opval.Buffer]) -> None:
            src, wei = (buffers[role].read().astype(np.float32) for role in ("src", "wei"))
            gains = (np.vecdot(src, src)[..., None] + 1e-12) ** -0.5
            buffers["dst"].write((src * wei * gains).astype(case.dtype.dtype))

        yield opval.Kernel(run, "np.vecdot")


opval.register_driver(L2Norm, opval.Formula(l2norm))
opval.register_space("l2norm", lambda rng: f"shape={rng.randint(1, 9)}x{rng.randint(1, 99)}")
opval.register_engine("toy", Toy)


@opval.case_test
def test_l2norm() -> Iterator[str]:
    for dtype in ("f32", "bf16"):
        yield f"l2norm shape=37x333 dtype={dtype}"


@opval.behaviour_test
def test_l2norm_names_its_implementation(engine: opval.Engine) -> None:
    with engine.prepare(opval.parse_case("l2norm shape=8")) as kernel:
        assert kernel.implementation
