from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Protocol

import numpy as np

from opval.engines.ascend.api import Api, CallFailed, Missing
from opval.engines.ascend.arithmetic import declared_arithmetic
from opval.engines.ascend.device import VARIABLE, Device, device_index
from opval.engines.ascend.launch import WORKSPACE, launch
from opval.engines.ascend.plan import Plan, family
from opval.engines.common.device import addresses
from opval.engines.common.library import Declined, LibraryEngine
from opval.engines.common.protocol import (
    Accepts,
    EngineOptions,
    Kernel,
    NoneAccepted,
    variables_set,
)
from opval.errors import EngineUnavailable, LibraryError, Unsupported
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.buffer import Buffer, byte_size
from opval.numerics.formats import F32
from opval.ops.common.case import Case
from opval.registry import Table
from opval.results import EngineInfo

_STEERING = (VARIABLE, "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_OPP_PATH", "ASCEND_CUSTOM_OPP_PATH")
# An operator answers with these both for what it lacks and for a caller's mistake.
_REFUSALS = (
    "ACLNN_ERR_PARAM_INVALID",
    "ACLNN_ERR_INNER_TILING_ERROR",
    "ACLNN_ERR_INNER_FIND_KERNEL_ERROR",
    "ACLNN_ERR_INNER_NULLPTR",
    "ACL_ERROR_RT_FEATURE_NOT_SUPPORT",
)


def _padded(size: int) -> int:
    """Kernels move blocks of 32 bytes, and aclrtMalloc's manual gives them this much room."""
    return -(-size // 32) * 32 + 32


class Driver(Protocol):
    def describe(self, case: Any, plan: Plan) -> None:
        """Add the case's calls to the plan."""


drivers: Table[Driver] = Table("Ascend driver", "opval.engines.ascend.drivers")


class AscendEngine(LibraryEngine):
    drivers = drivers
    KEYS = "shape dtype layout overflow"

    def __init__(self, api: Api, options: EngineOptions) -> None:
        index = device_index(options.device)
        with ExitStack() as owner:
            try:
                self.memory = self._device = device = Device(api, index, owner)
                version = device.version()
            except (LibraryError, Missing) as error:
                raise EngineUnavailable(
                    f"{api.path} cannot open device {index}: {error}; `npu-smi info` shows "
                    "whether the driver sees a card"
                ) from None
            self._owner = owner.pop_all()
        self.info = EngineInfo(
            name="ascend",
            product="CANN",
            version=version,
            library=api.path,
            device=f"device {index}",
            devices=tuple(map(str, range(device.count))),
            isa=device.soc,
            host_memory=False,
            takes_library=True,
            environment=variables_set(_STEERING),
        )

    def close(self) -> None:
        self._owner.close()

    def arithmetic(self, case: Case) -> Arithmetic:
        return declared_arithmetic(case, family(self._device.soc))

    def documents(self, case: Case) -> bool:
        return self._plan(case).is_promised

    def build(self, case: Case, accepts: Accepts, owner: ExitStack) -> Kernel:
        plan, device = self._plan(case), self._device
        if not accepts(name := " + ".join(name for name, _ in plan.calls)):
            raise NoneAccepted
        stream = owner.enter_context(device.stream(case.overflow))
        if size := self._rehearse(plan, stream):
            plan.scratch[WORKSPACE] = size
        has_inf = False

        def run(buffers: Mapping[str, Buffer]) -> None:
            nonlocal has_inf
            with addresses(device, buffers, _padded) as at:
                if case.overflow == "saturate":
                    device.api.aclrtResetOverflowStatus(stream)
                launch(device, stream, plan, at)
            if case.overflow == "inf_nan":
                has_inf = bool(np.isinf(buffers["dst"].read()).any())

        def probe() -> bool:
            # CANN documents the status for saturation only. Otherwise its own libraries look for
            # Inf in the output.
            return device.has_overflowed(stream) if case.overflow == "saturate" else has_inf

        return Kernel(run, name, scratch=plan.scratch, probe=probe)

    def _plan(self, case: Case) -> Plan:
        driver, soc = drivers[case.driver], self._device.soc
        if case.texts.get("dir", "").startswith("bwd"):
            raise Unsupported("the ascend engine has no backward passes")
        plan = Plan(case, soc)
        if case.overflow == "saturate" and case.tensors["dst"].format is F32:
            raise Unsupported("Ascend documents saturation only for f16 and bf16")
        has_floats = any(tensor.format.is_float for tensor in case.tensors.values())
        computes = has_floats and case.driver not in ("where", "concat")
        if computes and self._device.mode == "saturate" and not case.overflow:
            raise Unsupported(f"{soc} always saturates, and the reference expects Inf and NaN")
        driver.describe(case, plan)
        return plan

    def _rehearse(self, plan: Plan, stream: int) -> int:
        """Learn whether the library takes the calls, and how much workspace they need.

        Only running them frees their executors, so they run, on whatever the memory holds.
        """
        sizes = {role: byte_size(t.format, t.layout) for role, t in plan.case.tensors.items()}
        with ExitStack() as owner:
            at = {
                role: owner.enter_context(self._device.allocate(size))
                for role, size in (sizes | plan.scratch).items()
            }
            try:
                return launch(self._device, stream, plan, at)
            except CallFailed as error:
                if not (error.function.startswith("aclnn") and error.status in _REFUSALS):
                    raise
                raise Declined(str(error)) from None
