from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, Protocol

from opval.engines.common.protocol import Engine, EngineOptions, Kernel, variables_set
from opval.engines.onednn.api import CONSTANTS, Api, Handle, Unimplemented
from opval.engines.onednn.arithmetic import declared_arithmetic
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.device import Device
from opval.engines.onednn.isa import LEVELS
from opval.engines.onednn.primitive import Primitive
from opval.engines.onednn.threads import thread_count
from opval.errors import LibraryError, Unsupported
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.formats import F32
from opval.numerics.layout import ANY, ROW_MAJOR
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Case
from opval.registry import Table
from opval.results import EngineInfo

_STEERING = [f"{a}_{b}" for a in ("ONEDNN", "DNNL") for b in ("MAX_CPU_ISA", "CPU_ISA_HINTS")]


class Driver(Protocol):
    def describe(self, case: Any, build: Builder) -> Handle:
        """The case's primitive descriptor."""


drivers: Table[Driver] = Table("oneDNN driver", "opval.engines.onednn.drivers")


class OneDnnEngine(Engine):
    def __init__(self, api: Api, options: EngineOptions) -> None:
        self._api, self._threads, self._owner = api, options.threads, ExitStack()
        self.device = device = Device(api, options.device, self._owner)
        self.memory = device if device.is_gpu else None
        gpus = api.engine_get_count(CONSTANTS["gpu"])
        self.info = EngineInfo(
            name="onednn",
            product="oneDNN",
            version=".".join(map(str, api.release)),
            library=api.path,
            device=device.name,
            devices=("cpu", *(f"gpu:{index}" for index in range(gpus))),
            isa="" if device.is_gpu else api.isa,
            isas=() if device.is_gpu or not api.isa else tuple(LEVELS),
            host_memory=not device.is_gpu,
            takes_library=True,
            environment=variables_set(_STEERING),
        )

    def close(self) -> None:
        self._owner.close()

    def arithmetic(self, case: Case) -> Arithmetic:
        return declared_arithmetic(case, self.info.isa)

    @contextmanager
    def prepare(self, case: Case) -> Iterator[Kernel]:
        if case.driver not in drivers:
            raise Unsupported(f"the onednn engine has no {case.driver}")
        with ExitStack() as owner:
            if not self.device.is_gpu:
                owner.enter_context(thread_count(self._api, case.threads or self._threads))
            try:
                build = Builder(self.device, case, drivers[case.driver].describe, owner)
            except Unsupported as error:
                if isinstance(error, Unimplemented) and _is_promised(case):
                    raise LibraryError(f"{error}, though oneDNN documents plain f32") from None
                raise Unsupported(f"{error} for {case.driver} {case.texts['dtype']}") from None
            kernel = Primitive(self.device, self.memory, build, owner).kernel()
            arithmetic = declared_arithmetic(case, self.info.isa, kernel.implementation)
            yield replace(kernel, arithmetic=arithmetic)


def _is_promised(case: Case) -> bool:
    """Whether every build must run it, so that declining it is a fault, ours or the library's."""
    if isinstance(case, FusedCase) and (case.post_ops or case.quantities):
        return False
    if case.texts.get("saturate") == "true":
        return False
    if case.texts.get("runtime", "0") != "0" or not all(t.size for t in case.tensors.values()):
        return False
    return all(t.format is F32 and t.tag in (ANY, ROW_MAJOR) for t in case.tensors.values())
