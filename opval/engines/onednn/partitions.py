"""A described graph, turned into a kernel that runs its partitions in order."""

import ctypes
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from opval.engines.common.device import addresses
from opval.engines.common.protocol import Kernel
from opval.engines.onednn.api import CONSTANTS, Handle, LogicalTensor, Unimplemented
from opval.engines.onednn.device import Device
from opval.engines.onednn.graph import Graph
from opval.numerics.buffer import Buffer


class _Compiled(NamedTuple):
    handle: Handle
    ports: list[list[LogicalTensor]]  # inputs, then outputs


class Partitions:
    def __init__(self, device: Device, graph: Graph, owner: ExitStack) -> None:
        self._device, self._api, self._owner = device, device.api, owner
        self._graph = graph
        self._api.graph_graph_finalize(graph.handle)
        self._api.graph_graph_filter(graph.handle, CONSTANTS["graph_partition_policy_fusion"])
        handles = list(map(Handle, self._listed("graph_get_partition", "s", graph.handle, Handle)))
        for handle in handles:
            owner.callback(self._api.graph_partition_destroy, handle)
        self._compiled = [self._compile(handle) for handle in handles]

    def kernel(self) -> Kernel:
        scratch, count = {}, len(self._compiled)
        for tensor in (output for part in self._compiled for output in part.ports[1]):
            if tensor.id not in self._graph.roles:
                size = ctypes.c_size_t()
                self._api.graph_logical_tensor_get_mem_size(tensor, ctypes.byref(size))
                scratch[self._name(tensor)] = size.value
        name = "graph:fused" if count == 1 else f"graph:{count}_partitions"
        return Kernel(self._run, name, scratch=scratch)

    def _listed(self, stem: str, ending: str, handle: Handle, kind: Any) -> Any:
        """By the pair of functions that give a list's length and its items."""
        count = ctypes.c_size_t()
        getattr(self._api, f"graph_{stem}_num")(handle, ctypes.byref(count))
        items = (kind * count.value)()
        getattr(self._api, f"graph_{stem}{ending}")(handle, count.value, items)
        return items

    def _compile(self, partition: Handle) -> _Compiled:
        api, is_supported = self._api, ctypes.c_uint8()
        api.graph_partition_is_supported(partition, ctypes.byref(is_supported))
        if not is_supported:
            raise Unimplemented("oneDNN has no implementation")
        ports = [
            list(self._listed(f"partition_get_{side}_ports", "", partition, LogicalTensor))
            for side in ("input", "output")
        ]
        kind = "graph_compiled_partition"
        handle = self._owner.enter_context(api.created(kind, f"{kind}_create", partition))
        arguments = _counted([list(map(ctypes.addressof, side)) for side in ports])
        api.graph_partition_compile(partition, handle, *arguments, self._device.engine)
        return _Compiled(handle, ports)

    def _name(self, tensor: LogicalTensor) -> str:
        return self._graph.roles.get(tensor.id, f"step {tensor.id}")

    def _run(self, buffers: Mapping[str, Buffer]) -> None:
        api, device = self._api, self._device

        def bound(tensor: LogicalTensor) -> Handle:
            address = self._graph.constants.get(tensor.id) or at[self._name(tensor)]
            made = api.created(
                "graph_tensor", "graph_tensor_create", tensor, device.engine, address
            )
            return tensors.enter_context(made)

        with addresses(device if device.is_gpu else None, buffers) as at, ExitStack() as tensors:
            for handle, ports in self._compiled:
                arguments = _counted([list(map(bound, side)) for side in ports])
                api.graph_compiled_partition_execute(handle, device.stream, *arguments)
            api.stream_wait(device.stream)


def _counted(sides: list[list[Any]]) -> list[Any]:
    """Each list of pointers as its length and a C array."""
    return [item for side in sides for item in (len(side), (Handle * len(side))(*side))]
