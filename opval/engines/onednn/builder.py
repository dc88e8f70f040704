"""Describing one case to oneDNN: its tensors and its primitive."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cache, cached_property
from typing import Any

import numpy as np

from opval.engines.onednn.api import CONSTANTS, Handle
from opval.engines.onednn.device import Device, HostScalar, splits_bytes
from opval.engines.onednn.step import Place
from opval.errors import Unsupported
from opval.numerics.buffer import Buffer
from opval.numerics.formats import F32, Format
from opval.numerics.layout import ANY, ROW_MAJOR, Shape, Tag
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Case, Tensor
from opval.ops.common.passes import DirectedCase, Direction
from opval.ops.common.products import ProductCase

type HostStep = Callable[[Mapping[str, Buffer]], None]

_SPELLINGS = {"src": "src_0", "src0": "src_0", "src1": "src_1", "src2": "src_2", "wei": "weights"}
_SPELLINGS |= {f"wei_{kind}": f"weights_{kind}" for kind in ("iter", "peephole", "projection")}
_SPELLINGS |= {"attention": "augru_attention", "cond": "src_2", "dropout_mask": "attr_dropout_mask"}
_PROPAGATIONS = {
    Direction.FWD: "forward_inference",
    Direction.FWD_TRAIN: "forward_training",
    Direction.BWD_DATA: "backward_data",
    Direction.BWD: "backward",
}


@cache
def argument_number(role: str) -> int:
    plain = role.removeprefix("diff_")
    return CONSTANTS[f"ARG_{role.removesuffix(plain)}{_SPELLINGS.get(plain, plain)}".upper()]


def _has_no_accumulator(case: ProductCase) -> bool:
    """oneDNN calls that invalid, not unimplemented (default_accum_data_type in its source)."""
    src, wei, _ = case.dtype
    return not src.is_float and (wei is F32 or (src.bits == 4 and not wei.is_float))


class Builder:
    def __init__(
        self,
        device: Device,
        case: Case,
        describe: Callable[[Any, Builder], Handle],
        describe_attributes: Callable[[Builder], Handle],
        owner: ExitStack,
    ) -> None:
        self.api, self.case, self.version = device.api, case, device.api.release
        self.is_gpu, self.type_of = device.is_gpu, device.type_of
        self._device, self._describe, self._owner = device, describe, owner
        self._describe_attributes = describe_attributes
        # Each role's argument number, and its descriptor unless the library is to choose one.
        self.arguments: dict[str, tuple[int, Handle | None]] = {}
        self.forward: Builder | None = None
        self.from_forward: list[int] = []  # the arguments that the forward pass writes for it
        self.packing_attributes: Handle | None = None  # for a reorder into a chosen layout
        # Arguments that are in no tensor of the case, by number; the sizes of their buffers; and
        # the work on the host that fills those before a run, and reads them after it.
        self.staged: dict[int, Place] = {}
        self.scratch: dict[str, int] = {}
        self.before: list[HostStep] = []
        self.after: list[HostStep] = []
        self.descriptor = describe(case, self)

    def tensor(
        self, role: str, *, flat: bool = False, may_choose: bool = True, argument: int = 0
    ) -> Handle | None:
        """The descriptor of a tensor, or None if the case lacks it.

        `flat` makes it one-dimensional. Where oneDNN does not choose layouts, `any` is row-major.
        """
        case = self.case
        if not (tensor := case.tensors.get(case.aliases.get(role, role))):
            return None
        if flat:
            tensor = Tensor((tensor.size,), tensor.format)
        number = argument or argument_number(role)
        open_axes = case.runtime_mask(role) if isinstance(case, FusedCase) else 0
        is_shared = role in case.aliases or role in case.aliases.values()
        if tensor.tag == ANY and may_choose and not (is_shared or open_axes):
            self.arguments[role] = number, None
            return self._tagged(tensor.shape, tensor.format, ANY)
        self.arguments[role] = number, (descriptor := self.exact(tensor))
        if not open_axes:
            return descriptor
        sizes = enumerate(tensor.shape)
        shape = tuple(CONSTANTS["RUNTIME_DIM_VAL"] if open_axes >> at & 1 else n for at, n in sizes)
        return self._tagged(shape, tensor.format, ROW_MAJOR if tensor.tag == ANY else tensor.tag)

    def described(self, tensor: Tensor) -> Handle:
        """The descriptor of a tensor that is no argument."""
        return (
            self._tagged(tensor.shape, tensor.format, ANY)
            if tensor.tag == ANY
            else self.exact(tensor)
        )

    def scalar(self, name: str, value: float, format: Format, on_host: bool) -> None:
        """Passes a number of the case as the argument `DNNL_ARG_ATTR_<name>`."""
        data = np.array([value], format.dtype).view(np.uint8)
        descriptor = self.host_scalar(format) if on_host else self.exact(Tensor((1,), format))
        self.stage(CONSTANTS[f"ARG_ATTR_{name.upper()}"], descriptor, {name: data.size})
        self.before.append(lambda buffers: np.copyto(buffers[name].bytes, data))

    def host_scalar(self, format: Format) -> HostScalar:
        made = self.new("memory_desc", "memory_desc_create_host_scalar", self.type_of(format))
        return HostScalar(made.value)

    def number_of(self, role: str) -> int:
        """The argument number of a tensor that has been described."""
        return self.arguments[role][0] if role in self.arguments else argument_number(role)

    def stage(self, number: int, descriptor: Handle, sizes: Mapping[str, int]) -> Handle:
        """Gives an argument guarded buffers of its own, with these names and sizes in bytes."""
        first, *more = sizes
        self.staged[number] = Place(descriptor, first, (*more,))
        self.scratch |= sizes
        return descriptor

    @property
    def propagation(self) -> int:
        assert isinstance(self.case, DirectedCase)
        return CONSTANTS[_PROPAGATIONS[self.case.dir]]

    def hint(self) -> Handle:
        """The forward pass's descriptor. If that has a workspace, it is run first to fill it."""
        assert isinstance(self.case, DirectedCase)
        self.forward = Builder(
            self._device, self.case.forward, self._describe, self._describe_attributes, self._owner
        )
        return self.forward.descriptor

    def forward_output(self, role: str) -> Handle | None:
        """The descriptor of a tensor that the forward pass writes, and this one reads."""
        assert self.forward
        if role not in self.forward.arguments:
            return None
        number, given = self.forward.arguments[role]
        self.from_forward.append(number)
        return given or self.forward.chosen(number)

    def chosen(self, number: int) -> Handle:
        """The descriptor that the library expects of an argument."""
        query = CONSTANTS["query_exec_arg_md"]
        return Handle(self.api.primitive_desc_query_md(self.descriptor, query, number))

    @cached_property
    def attributes(self) -> Handle:
        """Those that drivers share. A driver may add its own, once it has described its tensors."""
        return self._describe_attributes(self)

    def primitive_descriptor(self, kind: str, *arguments: Any, suffix: str = "") -> Handle:
        """Calls `dnnl_<kind>_primitive_desc_create(engine, *arguments, attributes)`."""
        if isinstance(self.case, ProductCase) and _has_no_accumulator(self.case):
            raise Unsupported(f"oneDNN has no accumulator for {self.case.texts['dtype']}")
        create, engine = f"{kind}_primitive_desc_create{suffix}", self._device.engine
        return self.new("primitive_desc", create, engine, *arguments, self.attributes)

    def reorder_descriptor(self, dst: Handle | None = None) -> Handle:
        """From `src` to `dst`."""
        engine, src = self._device.engine, self.tensor("src", may_choose=False)
        dst = dst or self.tensor("dst", may_choose=False)
        arguments = src, engine, dst, engine, self.attributes
        return self.new("primitive_desc", "reorder_primitive_desc_create", *arguments)

    def sources(self, roles: list[str]) -> Any:
        """An array of descriptors, for the primitives that take any number."""
        first = CONSTANTS["ARG_MULTIPLE_SRC"]
        numbered = enumerate(roles, first)
        handles = [
            self.tensor(role, may_choose=False, argument=number) for number, role in numbered
        ]
        return (Handle * len(handles))(*handles)

    def new(self, kind: str, create: str, *arguments: Any) -> Handle:
        return self.api.created(kind, create, *arguments).given_to(self._owner)

    def exact(self, tensor: Tensor) -> Handle:
        is_tagged = self.case.driver == "reorder" and tensor.tag.text.isalpha()
        is_taken = is_tagged and self.version < (3, 13)  # which checks a tag's strides too
        if splits_bytes(tensor) and not (is_taken or tensor.layout.blocks):
            raise Unsupported("oneDNN has no rows that start inside a byte")
        return self._device.described(tensor).given_to(self._owner)

    def _tagged(self, shape: Shape, format: Format, tag: Tag) -> Handle:
        self.type_of(format)
        tagged = self._device.tagged(shape, format.name, tag.spelled_out(len(shape)))
        return tagged.given_to(self._owner)
