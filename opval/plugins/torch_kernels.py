"""Calling a function on PyTorch tensors that lie in guarded memory, on any device."""

from collections.abc import Callable, Mapping
from typing import Any

from opval.engines.common.protocol import EngineOptions, Run
from opval.engines.torch.device import Memory, choose_device, views, watching_device
from opval.engines.torch.library import Tensor, dtype_of, torch
from opval.errors import LibraryError, Unsupported
from opval.numerics.buffer import Buffer
from opval.ops.common.case import Case
from opval.plugins.outputs import returned_outputs


class TorchCaller:
    def __init__(self, options: EngineOptions) -> None:
        self.device, self._threads = choose_device(options.device or "cpu"), options.threads
        self.memory = None if self.device.type == "cpu" else Memory(self.device)

    def prepare(self, function: Callable[..., Any], case: Case, writes_in_place: bool) -> Run:
        for tensor in case.tensors.values():
            dtype_of(tensor.format)
            if (layout := tensor.layout) and layout.blocks:
                raise Unsupported("PyTorch has no tensors in blocked layouts")
        torch.set_num_threads(case.threads or self._threads)

        def run(buffers: Mapping[str, Buffer]) -> None:
            with watching_device(), views(self.memory, buffers) as tensors:
                if writes_in_place:
                    function(**tensors)
                    return
                # Detached, so that a kernel may ask for an input's gradient.
                outputs = returned_outputs(function, case, lambda role: tensors[role].detach())
                for role, output in outputs.items():
                    wanted, got = _describe(tensors[role]), _describe(output)
                    if got != wanted:
                        raise LibraryError(f"{role} must be {wanted}, not {got}")
                    tensors[role].copy_(output.detach().clone())  # which may be a view of it

        return run


def _describe(value: object) -> str:
    if isinstance(value, Tensor):
        return f"{value.dtype} {tuple(value.shape)}"
    return "None" if value is None else type(value).__name__
