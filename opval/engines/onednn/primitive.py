"""A described case, turned into a kernel that runs on opval's buffers."""

from collections.abc import Mapping
from contextlib import ExitStack

from opval.engines.common.device import addresses
from opval.engines.common.protocol import DeviceMemory, Kernel
from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.builder import Builder
from opval.engines.onednn.chosen import proven_layout
from opval.engines.onednn.device import Device
from opval.engines.onednn.implementations import name_of
from opval.engines.onednn.step import Place, Step
from opval.numerics.buffer import Buffer
from opval.numerics.layout import Layout
from opval.ops.common.case import Access, Tensor


class Primitive:
    def __init__(
        self, device: Device, memory: DeviceMemory | None, build: Builder, owner: ExitStack
    ) -> None:
        self._device, self._api, self._memory, self._owner = device, device.api, memory, owner
        self._build = build
        self._layouts: dict[str, Layout] = {}
        self._scratch = dict(build.scratch)
        self._steps: list[Step] = []
        self._forward_outputs: dict[int, Place] = {}

    def kernel(self) -> Kernel:
        build = self._build
        if build.forward and self._size(build.chosen(CONSTANTS["ARG_WORKSPACE"])):
            self._add_step(build.forward, "forward ")
        self._add_step(build, "")
        name = name_of(self._api, build.descriptor)
        return Kernel(self._run, name, self._layouts, self._scratch)

    def _add_step(self, build: Builder, prefix: str) -> None:
        """A step with a `prefix` is not under test, and writes only to scratch memory."""
        places = {number: self._forward_outputs[number] for number in build.from_forward}
        places |= build.staged
        unpacking = []
        for role, (number, given) in build.arguments.items():
            tensor = build.case.tensors[role]
            places[number] = place = Place(given or build.chosen(number), role)
            if prefix and Access.WRITE in tensor.access:
                place = self._reserve(prefix + role, place.descriptor)
                places[number] = self._forward_outputs[number] = place
            elif not given and tensor.size and not self._lay_out(place, tensor, bool(prefix)):
                plain = self._as_given(role, tensor)
                places[number] = self._reserve(f"packed {prefix}{role}", place.descriptor)
                if Access.READ in tensor.access:
                    self._steps.append(self._reorder(plain, places[number]))
                if Access.WRITE in tensor.access:
                    unpacking.append(self._reorder(places[number], plain))
        for name, key in [
            ("workspace", "ARG_WORKSPACE"),
            (f"{prefix}scratchpad", "ARG_SCRATCHPAD"),
        ]:
            if self._size(descriptor := build.chosen(CONSTANTS[key])):
                places[CONSTANTS[key]] = self._reserve(name, descriptor)
        self._steps += [Step(self._device, build.descriptor, places, self._owner), *unpacking]

    def _lay_out(self, place: Place, tensor: Tensor, is_forward: bool) -> bool:
        """Whether opval can write the chosen layout itself. If not, the buffer is row-major."""
        forward = self._build.forward
        other = self._build if is_forward else self._forward_outputs and forward
        if other and place.name in other.arguments:  # both passes read it, each in its own way
            number, given = other.arguments[place.name]
            theirs = given or other.chosen(number)
            if not self._api.memory_desc_equal(place.descriptor, theirs):
                return False
        if layout := proven_layout(self._device, place.descriptor, tensor):
            self._layouts[place.name] = layout
        return layout is not None

    def _as_given(self, role: str, tensor: Tensor) -> Place:
        """The case's own buffer, which is row-major unless the case says otherwise."""
        if given := self._build.arguments[role][1]:
            return Place(given, role)
        plain = self._device.plain(tensor.shape, tensor.format.name)
        return Place(plain.given_to(self._owner), role)

    def _reorder(self, source: Place, target: Place) -> Step:
        engine, attributes = self._device.engine, self._build.packing_attributes
        arguments = source.descriptor, engine, target.descriptor, engine, attributes
        places = {CONSTANTS["ARG_SRC_0"]: source, CONSTANTS["ARG_DST"]: target}
        with self._api.created("primitive_desc", "reorder_primitive_desc_create", *arguments) as it:
            return Step(self._device, it, places, self._owner)

    def _reserve(self, name: str, descriptor: Handle) -> Place:
        self._scratch[name] = self._size(descriptor)
        return Place(descriptor, name)

    def _size(self, descriptor: Handle) -> int:
        return int(self._api.memory_desc_get_size(descriptor))

    def _run(self, buffers: Mapping[str, Buffer]) -> None:
        for prepare in self._build.before:
            prepare(buffers)
        with addresses(self._memory, buffers) as at:
            for step in self._steps:
                step.run(at, buffers)
        for collect in self._build.after:
            collect(buffers)
