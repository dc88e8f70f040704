"""Choosing a device, setting it up for a case, and seeing buffers as its tensors."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count

from opval.engines.common.device import addresses
from opval.engines.torch.library import Tensor, dtype_of, torch
from opval.errors import DeviceLost, EngineUnavailable
from opval.numerics.buffer import Buffer

_ACCELERATORS = ("cuda", "xpu", "npu", "mps")
_BLOCK_STEP = 2**48


def available_devices() -> tuple[str, ...]:
    names = ["cpu"]
    for kind in _ACCELERATORS:
        if (backend := getattr(torch, kind, None)) and backend.is_available():
            names += [f"{kind}:{index}" for index in range(backend.device_count())]
    return tuple(names)


def choose_device(text: str) -> torch.device:
    parts = re.fullmatch(rf"cpu|({'|'.join(_ACCELERATORS)})(?::([0-9]{{1,9}}))?", text.lower())
    if not parts:
        raise EngineUnavailable(
            f"the torch engine takes --device=cpu|{'|'.join(_ACCELERATORS)}, with an index as in "
            f"cuda:1, not {text!r}"
        )
    if parts[1] == "npu":
        with suppress(ModuleNotFoundError):
            __import__("torch_npu")  # which adds torch.npu
    name = f"{parts[1]}:{int(parts[2] or 0)}" if parts[1] else "cpu"
    if name not in (devices := available_devices()):
        raise EngineUnavailable(
            f"PyTorch {torch.__version__} has no device {name} here, only {', '.join(devices)}"
        )
    return torch.device(name)


def set_math_mode(mode: str) -> None:
    """Let products round their f32 factors only as far as a case's `fpmath` says."""
    backends = torch.backends
    on_cuda = "ieee" if mode == "strict" else "tf32"
    for operator in ("matmul", "conv"):
        getattr(backends.mkldnn, operator).fp32_precision = "ieee" if mode == "strict" else mode
    backends.cuda.matmul.fp32_precision = on_cuda
    getattr(backends.cudnn, "conv").fp32_precision = on_cuda  # noqa: B009
    # By default, cuBLAS may add up partial sums in 16 bits.
    backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    if npu := getattr(torch, "npu", None):
        npu.matmul.allow_hf32 = npu.conv.allow_hf32 = mode != "strict"


@contextmanager
def watching_device() -> Iterator[None]:
    """After an error such as CUDA's illegal address, every later call would fail too."""
    try:
        yield
    except torch.AcceleratorError as error:
        raise DeviceLost(str(error)) from None


class Memory:
    """Blocks of bytes on a device. Their addresses are our own, since MPS has none to give."""

    def __init__(self, device: torch.device) -> None:
        self._device, self._numbers = device, count(1)
        self._blocks: dict[int, Tensor] = {}

    @contextmanager
    def allocate(self, size: int) -> Iterator[int]:
        number = next(self._numbers)
        self._blocks[number] = torch.empty(size, dtype=torch.uint8, device=self._device)
        try:
            yield number * _BLOCK_STEP
        finally:
            del self._blocks[number]

    def bytes_at(self, address: int, size: int) -> Tensor:
        number, offset = divmod(address, _BLOCK_STEP)
        return self._blocks[number][offset : offset + size]

    def upload(self, address: int, data: memoryview) -> None:
        self.bytes_at(address, data.nbytes).copy_(torch.frombuffer(data, dtype=torch.uint8))

    def download(self, address: int, data: memoryview) -> None:
        torch.frombuffer(data, dtype=torch.uint8).copy_(self.bytes_at(address, data.nbytes))


@contextmanager
def views(memory: Memory | None, buffers: Mapping[str, Buffer]) -> Iterator[dict[str, Tensor]]:
    """Each buffer as a tensor with its strides, in its guarded memory or a device's copy of it."""
    distinct = {id(buffer): buffer for buffer in buffers.values()}  # in place, two roles share one
    with addresses(memory, {str(key): buffer for key, buffer in distinct.items()}) as found:
        tensors = {}
        for key, buffer in distinct.items():
            start, size = buffer.offset, buffer.bytes.size
            if memory:
                raw = memory.bytes_at(found[str(key)], size)
            else:
                raw = torch.from_numpy(buffer.guarded[start:])[:size]
            layout = buffer.layout
            tensors[key] = raw.view(dtype_of(buffer.format)).as_strided(
                layout.shape, layout.strides
            )
        yield {role: tensors[id(buffer)] for role, buffer in buffers.items()}
