import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from opval.engines.common.library import Declined, LibraryEngine
from opval.engines.common.protocol import (
    Accepts,
    EngineOptions,
    Kernel,
    NoneAccepted,
    variables_set,
)
from opval.engines.torch import isa
from opval.engines.torch.arithmetic import declared_arithmetic, with_onednn
from opval.engines.torch.attention import BACK_ENDS, only
from opval.engines.torch.call import Call, blanks
from opval.engines.torch.device import (
    Memory,
    available_devices,
    choose_device,
    set_math_mode,
    views,
    watching_device,
)
from opval.engines.torch.epilogue import finish
from opval.engines.torch.library import Tensor, torch
from opval.engines.torch.trace import components, device_kernels, onednn_kernels
from opval.errors import EngineUnavailable, Unsupported
from opval.numerics.arithmetic import Arithmetic
from opval.numerics.buffer import Buffer
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Case
from opval.ops.conv import Conv
from opval.registry import Table
from opval.results import EngineInfo

_STEERING = (*isa.VARIABLES, "DNNL_MAX_CPU_ISA")
_OLDEST = "2.11"


class Driver(Protocol):
    def forward(self, case: Any, call: Call) -> Tensor:
        """dst before its post-ops. Autograd derives the backward pass from it."""


drivers: Table[Driver] = Table("PyTorch driver", "opval.engines.torch.drivers")


class TorchEngine(LibraryEngine):
    drivers = drivers
    KEYS = "shape dtype layout dir inplace post_ops scales zero_points threads"
    TAKES_ZERO_STRIDES = True
    memory: Memory | None

    def __init__(self, options: EngineOptions) -> None:
        if options.library:
            raise EngineUnavailable("the torch engine takes no --library; it tests `import torch`")
        if torch.__version__ < _OLDEST:  # which compares as a version, not as text
            raise EngineUnavailable(f"PyTorch {torch.__version__} is older than {_OLDEST}")
        self._device, self._threads = choose_device(options.device or "cpu"), options.threads
        on_host = self._device.type == "cpu"
        if options.isa and on_host:
            isa.hold_to(options.isa)
        self.memory = None if on_host else Memory(self._device)
        # Known failures match on it, so that the CPU's excuse no other device.
        level = torch.backends.cpu.get_cpu_capability().lower() if on_host else self._device.type
        self.info = EngineInfo(
            name="torch",
            product="PyTorch",
            version=str(torch.__version__),
            library=str(Path(torch.__file__).parent),
            device=str(self._device),
            devices=available_devices(),
            isa=level,
            isas=isa.LEVELS if level in isa.LEVELS else (),
            host_memory=on_host,
            environment=variables_set(_STEERING),
            components=components(),
        )

    def arithmetic(self, case: Case) -> Arithmetic:
        return declared_arithmetic(case, self._device.type)

    def documents(self, case: Case) -> bool:
        return self._device.type in ("cpu", "cuda") and super().documents(case)

    def build(self, case: Case, accepts: Accepts, owner: ExitStack) -> Kernel:
        if accepts((default := self._kernel(case)).implementation):
            return default
        if BACK_ENDS.keys() & default.implementation.split(", "):
            for back_end in BACK_ENDS:
                with suppress(Unsupported):
                    if accepts((kernel := self._kernel(case, back_end)).implementation):
                        return kernel
        raise NoneAccepted

    def _kernel(self, case: Case, back_end: str = "") -> Kernel:
        torch.set_num_threads(case.threads or self._threads)
        set_math_mode(case.texts.get("fpmath", "strict"))

        def run(buffers: Mapping[str, Buffer]) -> None:
            with watching_device(), only(back_end), views(self.memory, buffers) as tensors:
                _compute(case, tensors)

        with only(back_end), onednn_kernels() as kernels, _refusing_transforms(case, self._device):
            call = self._rehearse(case)
        arithmetic = self.arithmetic(case)
        if ran := "+".join(kernels):
            call.kernels.append(f"oneDNN {ran}")
            arithmetic = with_onednn(arithmetic, call, ran)
        return Kernel(run, call.describe(), arithmetic=arithmetic)

    def _rehearse(self, case: Case) -> Call:
        """PyTorch tells what it lacks only when it is called, so call it on zeros."""
        try:
            with watching_device():
                return _compute(case, blanks(case, self._device))
        except NotImplementedError as error:
            if not self._is_refusal(case, str(error)):
                raise
            raise Declined(f"PyTorch: {str(error).splitlines()[0][:160]}") from None

    def _is_refusal(self, case: Case, message: str) -> bool:
        """Whether it is about the case or the device. Anything else may be our own mistake."""
        if self._device.type != "cpu":
            return True
        # The CPU has every operator in f32 and s64, into which the drivers widen.
        is_about_type = "not implemented for '" in message
        return is_about_type and not message.endswith(("'Float'", "'Long'", "'Bool'"))


@contextmanager
def _refusing_transforms(case: Case, device: torch.device) -> Iterator[None]:
    """In f32, cuDNN may choose FFT or Winograd, whose errors are not those of a sum of products."""
    if not (device.type == "cuda" and isinstance(case, Conv)):
        yield
        return
    with device_kernels() as kernels:
        yield
    if not kernels and not case.is_empty:
        raise Unsupported("the profiler cannot tell which kind of convolution cuDNN chose")
    if re.search("fft|winograd", " ".join(kernels), re.IGNORECASE):
        raise Unsupported("cuDNN chose FFT or Winograd, for which opval has no bounds")


def _compute(case: Case, tensors: Mapping[str, Tensor]) -> Call:
    call = Call(case, tensors)
    dst = drivers[case.driver].forward(case, call)
    if call.is_backward:
        roles = [f"diff_{role}" for role in call.leaves]
        outputs = {"dst": dst} | {r: it for r, it in call.extras.items() if f"diff_{r}" in tensors}
        incoming = [call[f"diff_{role}"] for role in outputs]
        gradients = torch.autograd.grad([*outputs.values()], [*call.leaves.values()], incoming)
        call.store(dict(zip(roles, gradients, strict=True)))
    else:
        dst = finish(case, call, dst) if isinstance(case, FusedCase) else dst
        call.store({"dst": dst} | call.extras)
    return call
