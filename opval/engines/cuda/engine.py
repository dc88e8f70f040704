from contextlib import ExitStack
from typing import Any, Protocol

from opval.engines.common.library import LibraryEngine
from opval.engines.common.parameters import unread
from opval.engines.common.protocol import Accepts, Kernel, NoneAccepted, variables_set
from opval.engines.cuda.arithmetic import declared_arithmetic
from opval.engines.cuda.device import Device
from opval.engines.cuda.plan import Plan
from opval.errors import require
from opval.numerics.arithmetic import Arithmetic
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Case
from opval.registry import Table
from opval.results import EngineInfo

# NVIDIA_TF32_OVERRIDE is left as it is: if it lowers f32 on this machine, that must show.
_STEERING = ("NVIDIA_TF32_OVERRIDE", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")
_PLAIN_KEYS = {"shape", "dir", "alg", "axis", "flags", "kernel", "stride", "pad"}


class Driver(Protocol):
    def describe(self, case: Any, plan: Plan) -> None: ...


drivers: Table[Driver] = Table("CUDA driver", "opval.engines.cuda.drivers")


class CudaEngine(LibraryEngine):
    drivers = drivers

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

    def documents(self, case: Case) -> bool:
        return not unread(case, _PLAIN_KEYS)

    def build(self, case: Case, accepts: Accepts, owner: ExitStack) -> Kernel:
        require(all(t.size for t in case.tensors.values()), "CUDA takes no empty tensors")
        scales = case.scales if isinstance(case, FusedCase) else ()
        require(all(s.mask != "host" for s in scales), "the cuda engine has no host scales")
        plan = Plan(self.device, case, owner, accepts)
        drivers[case.driver].describe(case, plan)
        if not accepts(plan.implementation):
            raise NoneAccepted
        return plan.kernel()
