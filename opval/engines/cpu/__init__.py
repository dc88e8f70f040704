"""`cpu`: NumPy in the case's own precision, written apart from the reference on purpose."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from opval.engines.common.protocol import Engine, EngineOptions, Kernel
from opval.engines.cpu.convert import convert
from opval.errors import Unsupported
from opval.numerics.blocks import PIECE_ELEMENTS, blocks
from opval.numerics.buffer import Buffer
from opval.numerics.formats import F32, Array
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Access, Case
from opval.ops.common.sources import only_moves_bytes
from opval.registry import Table
from opval.results import EngineInfo


class Driver(Protocol):
    def compute(self, case: Any, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        """Each output by role, not yet converted to its type."""


_DRIVERS: Table[Driver] = Table("cpu driver", "opval.engines.cpu.drivers")
_TAKE_OUT = ("binary", "concat", "matmul", "reduction")


class CpuEngine(Engine):
    def __init__(self, options: EngineOptions, offers_out: bool = False) -> None:
        """With `offers_out`, a driver may get dst as `out`, for NumPy to write it in place."""
        self._offers_out = offers_out
        options.refuse_library_and_device("cpu")
        self.info = EngineInfo("cpu", "NumPy", np.__version__, str(Path(np.__file__).parent))
        self._threads = options.threads
        self._pools = ThreadpoolController()

    @contextmanager
    def prepare(self, case: Case) -> Iterator[Kernel]:
        if case.driver not in _DRIVERS:
            raise Unsupported(f"the cpu engine has no {case.driver}")

        overflowed: set[str] = set()

        def run(buffers: Mapping[str, Buffer]) -> None:
            overflowed.clear()
            if case.is_empty:
                return
            read = [role for role, tensor in case.tensors.items() if Access.READ in tensor.access]
            inputs = {role: buffers[role].read() for role in read}
            if only_moves_bytes(case) and inputs["src"].size > PIECE_ELEMENTS:
                buffers["dst"].write(self._in_pieces(case, inputs["src"]))
                return
            if self._offers_out and case.driver in _TAKE_OUT and _is_one_f32_step(case):
                inputs["out"] = buffers["dst"].array
            for role, values in self.compute(case, inputs).items():
                if values is inputs.get("out"):
                    continue
                format = buffers[role].format
                stored = convert(values, format)
                if case.overflow and np.isinf(stored).any():
                    overflowed.add(role)
                if case.overflow == "saturate":
                    stored = np.nan_to_num(stored.astype(np.float32)).clip(format.min, format.max)
                buffers[role].write(stored)

        with self._pools.limit(limits=case.threads or self._threads):
            yield Kernel(run, "numpy", probe=lambda: bool(overflowed))

    def _in_pieces(self, case: Case, src: Array) -> Array:
        """Billions of bytes have no room in f32."""
        dst = np.empty_like(src)
        for index in blocks(src.shape, (), PIECE_ELEMENTS):
            values = self.compute(case, {"src": src[index]})["dst"]
            dst[index] = convert(values, case.tensors["dst"].format)
        return dst

    def compute(self, case: Case, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return _DRIVERS[case.driver].compute(case, inputs)


def _is_one_f32_step(case: Case) -> bool:
    if not isinstance(case, FusedCase) or case.post_ops or case.quantities or case.overflow:
        return False
    dst = case.tensors.get("dst")
    is_plain = dst is not None and dst.access is Access.WRITE and not dst.layout.blocks
    return is_plain and all(tensor.format is F32 for tensor in case.tensors.values())


def open_engine(options: EngineOptions) -> Engine:
    return CpuEngine(options, offers_out=True)
