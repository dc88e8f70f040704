"""One primitive with its memory objects, which are made once and then pointed at each fill."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple

from opval.engines.onednn.api import Argument, Handle
from opval.engines.onednn.device import Device, HostScalar
from opval.numerics.buffer import Buffer


class Place(NamedTuple):
    descriptor: Handle
    name: str  # of its buffer
    more: tuple[str, ...] = ()  # the other buffers of a sparse tensor


class Step:
    def __init__(
        self, device: Device, descriptor: Handle, places: Mapping[int, Place], owner: ExitStack
    ) -> None:
        """`places` is by argument number."""
        self._device, self._api, self._places = device, device.api, list(places.values())
        self._table = (Argument * len(places))(*map(Argument, places))
        self._memories: list[Handle] = []
        primitive = self._api.created("primitive", "primitive_create", descriptor)
        self._primitive = primitive.given_to(owner)
        # A scalar is copied when its object is made.
        self._is_fixed = any(type(p.descriptor) is HostScalar or p.more for p in self._places)
        owner.callback(self._destroy_memories)

    def run(self, at: Mapping[str, int], buffers: Mapping[str, Buffer]) -> None:
        """To the end, given the address of each buffer on the device."""
        api = self._api
        if self._memories and not self._is_fixed:
            for memory, place in zip(self._memories, self._places, strict=True):
                api.memory_set_data_handle(memory, at[place.name])
        else:
            self._destroy_memories()
            for entry, (descriptor, name, more) in zip(self._table, self._places, strict=True):
                address = buffers[name].address if type(descriptor) is HostScalar else at[name]
                self._memories.append(
                    self._device.memory(descriptor, address, *map(at.__getitem__, more)).handle
                )
                entry.memory = self._memories[-1]
        api.primitive_execute(self._primitive, self._device.stream, len(self._table), self._table)
        api.stream_wait(self._device.stream)

    def _destroy_memories(self) -> None:
        while self._memories:
            self._api.memory_destroy(self._memories.pop())
