from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

from opval.engines.common.protocol import Engine, Kernel, variables_set
from opval.engines.cuda.api import Declined
from opval.engines.cuda.arithmetic import declared_arithmetic
from opval.engines.cuda.device import Device
from opval.engines.cuda.plan import Plan, require
from opval.errors import LibraryError
from opval.numerics.arithmetic import Arithmetic
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Case
from opval.registry import Table
from opval.results import EngineInfo

# NVIDIA_TF32_OVERRIDE is left as it is: if it lowers f32 on this machine, that must show.
_STEERING = ("NVIDIA_TF32_OVERRIDE", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")
# These concern the data or the checking, and no engine.
_RUNNERS_KEYS = Case.parameters().keys() - {"threads", "overflow"}
_PLAIN_KEYS = {"shape", "dir", "alg", "axis", "flags", "kernel", "stride", "pad"} | _RUNNERS_KEYS


class Driver(Protocol):
    KEYS: str  # the parameters that it reads. A case that sets any other is skipped.

    def describe(self, case: Any, plan: Plan) -> None: ...


drivers: Table[Driver] = Table("CUDA driver", "opval.engines.cuda.drivers")


class CudaEngine(Engine):
    def __init__(self, device: Device) -> None:
        self.device = self.memory = device
        *libraries, (_, version) = device.versions.items()
        self.info = EngineInfo(
            name="cuda",
            product=f"{', '.join(map(' '.join, libraries))}, CUDA driver",
            version=version,
            library=device.library,
            device=f"{device.index} ({device.name})",
            devices=tuple(map(str, range(device.count))),
            isa=f"sm_{device.capability}",
            host_memory=False,
            takes_library=True,
            environment=variables_set(_STEERING),
            components=tuple(libraries),
        )

    def close(self) -> None:
        self.device.close()

    def arithmetic(self, case: Case) -> Arithmetic:
        return declared_arithmetic(case)

    @contextmanager
    def prepare(self, case: Case) -> Iterator[Kernel]:
        require(case.driver in drivers, f"the cuda engine has no {case.driver}")
        driver = drivers[case.driver]
        given = {key for key, text in case.texts.items() if text != case.parameter(key).default}
        unread = sorted(given - _RUNNERS_KEYS - {"shape", "dtype", "layout", *driver.KEYS.split()})
        require(not unread, f"CUDA's {case.driver} has no {', '.join(unread)}")
        require(all(t.size for t in case.tensors.values()), "CUDA takes no empty tensors")
        scales = case.scales if isinstance(case, FusedCase) else ()
        require(all(s.mask != "host" for s in scales), "the cuda engine has no host scales")
        with ExitStack() as owner:
            plan = Plan(self.device, case, owner)
            try:
                driver.describe(case, plan)
                kernel = plan.kernel()
            except Declined as error:
                if given <= _PLAIN_KEYS:
                    raise LibraryError(f"{error}, though NVIDIA documents plain f32") from None
                raise Declined(f"{error} for {case.driver} {case.texts['dtype']}") from None
            yield kernel
