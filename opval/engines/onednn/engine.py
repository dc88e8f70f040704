from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Protocol

from opval.engines.common.library import LibraryEngine
from opval.engines.common.protocol import (
    Accepts,
    EngineOptions,
    Kernel,
    NoneAccepted,
    variables_set,
)
from opval.engines.onednn.api import CONSTANTS, PREFER_YMM, Api, Handle
from opval.engines.onednn.arithmetic import declared_arithmetic
from opval.engines.onednn.attributes import describe_attributes
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.device import Device
from opval.engines.onednn.implementations import advance
from opval.engines.onednn.isa import LEVELS
from opval.engines.onednn.primitive import Primitive
from opval.engines.onednn.threads import thread_count
from opval.errors import Unsupported
from opval.numerics.arithmetic import Arithmetic
from opval.ops.common.case import Case
from opval.registry import Table
from opval.results import EngineInfo

_STEERING = [f"{a}_{b}" for a in ("ONEDNN", "DNNL") for b in ("MAX_CPU_ISA", "CPU_ISA_HINTS")]


class Driver(Protocol):
    def describe(self, case: Any, build: Builder) -> Handle:
        """The case's primitive descriptor."""


class OtherDriver(Protocol):
    def prepare(self, case: Any, device: Device, owner: ExitStack) -> Kernel:
        """For what is no primitive, such as a graph."""


drivers: Table[Driver | OtherDriver] = Table("oneDNN driver", "opval.engines.onednn.drivers")


class OneDnnEngine(LibraryEngine):
    drivers = drivers
    KEYS = (
        "shape dtype layout dir inplace scales zero_points threads prefer_ymm deterministic "
        "post_ops post_ops:select post_ops:sum:type dropout dropout_mask dropout_on_host stochastic"
    )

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

    def build(self, case: Case, accepts: Accepts, owner: ExitStack) -> Kernel:
        if case.prefer_ymm and self._api.get_cpu_isa_hints() != PREFER_YMM:
            raise Unsupported("prefer_ymm needs a worker, and a build of oneDNN that takes hints")
        if not self.device.is_gpu:
            owner.enter_context(thread_count(self._api, case.threads or self._threads))
        driver = drivers[case.driver]
        if hasattr(driver, "describe"):
            build = Builder(self.device, case, driver.describe, describe_attributes, owner)
            advance(self._api, build.descriptor, accepts)
            kernel = Primitive(self.device, self.memory, build, owner).kernel()
        else:
            kernel = driver.prepare(case, self.device, owner)
            if not accepts(kernel.implementation):
                raise NoneAccepted
        arithmetic = declared_arithmetic(case, self.info.isa, kernel.implementation)
        return replace(kernel, arithmetic=arithmetic)
