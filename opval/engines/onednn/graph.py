"""Describing a case as a graph of operators, for oneDNN to fuse."""

import ctypes
from contextlib import ExitStack
from math import prod
from typing import Any

from opval.engines.onednn.api import CONSTANTS, Dims, Handle, LogicalTensor
from opval.engines.onednn.device import Device
from opval.errors import Unsupported
from opval.numerics.formats import BOOL, F32, Array, Format
from opval.numerics.layout import ROW_MAJOR, Shape
from opval.ops.common.case import Case

_FIRST_RELEASE = 3, 11  # of those that this was checked against
# With the length that stands for a single value.
_ATTRIBUTE_TYPES: dict[type, tuple[str, Any, int]] = {
    bool: ("bool", ctypes.c_uint8, 1),
    int: ("s64", ctypes.c_int64, 0),
}


class Graph:
    def __init__(self, device: Device, case: Case, owner: ExitStack) -> None:
        self._device, self._api, self._case, self._owner = device, device.api, case, owner
        if self._api.release < _FIRST_RELEASE:
            raise Unsupported("opval uses oneDNN's graph API from release 3.11 on")
        if not hasattr(self._api.library, "dnnl_graph_graph_create"):
            raise Unsupported("this build of oneDNN has no graph API")
        kind = CONSTANTS["gpu" if device.is_gpu else "cpu"]
        self.handle = self._new("graph_graph", kind)
        # Each of these is by the tensors' ids.
        self.tensors: list[LogicalTensor] = []
        self.roles: dict[int, str] = {}
        self.constants: dict[int, int] = {}  # their addresses on the device

    def tensor(self, role: str, shape: Shape = (), strides: Shape = ()) -> LogicalTensor:
        """One of the case's, or another view of its memory."""
        tensor = self._case.tensors[role]
        if tensor.layout.blocks:
            raise Unsupported("oneDNN's graphs take no blocked layouts")
        self.roles[len(self.tensors)] = role
        return self._add(shape or tensor.shape, tensor.format, strides or tensor.layout.strides)

    def constant(self, values: Array, format: Format = F32) -> LogicalTensor:
        values = values.astype(format.dtype, order="C")
        address = self._owner.enter_context(self._device.allocate(values.nbytes))
        self._device.upload(address, values.data.cast("B"))
        self.constants[len(self.tensors)] = address
        return self.step(values.shape, format)

    def step(self, shape: Shape, format: Format = F32) -> LogicalTensor:
        """A result between two operators, which needs no memory if they are fused."""
        return self._add(shape, format, ROW_MAJOR.layout(shape).strides)

    def apply(
        self, kind: str, *inputs: LogicalTensor, into: LogicalTensor | None = None, **named: int
    ) -> LogicalTensor:
        """Adds an operator with `named` attributes. By default its result is f32, and as large as
        its largest input."""
        into = into or self.step(max((tuple(it.dims[: it.ndims]) for it in inputs), key=prod))
        operator = self._new("graph_op", into.id, CONSTANTS[f"graph_op_{kind}"], kind.encode())
        for tensor in inputs:
            self._api.graph_op_add_input(operator, tensor)
        self._api.graph_op_add_output(operator, into)
        for name, value in named.items():
            suffix, scalar, length = _ATTRIBUTE_TYPES[type(value)]
            setter = getattr(self._api, f"graph_op_set_attr_{suffix}")
            setter(
                operator, CONSTANTS[f"graph_op_attr_{name}"], ctypes.byref(scalar(value)), length
            )
        self._api.graph_add_op(self.handle, operator)
        return into

    def _add(self, shape: Shape, format: Format, strides: Shape) -> LogicalTensor:
        tensor, name = LogicalTensor(), "boolean" if format is BOOL else format.name
        details = CONSTANTS[name], len(shape), Dims(*shape), Dims(*strides)
        variable = CONSTANTS["graph_tensor_property_variable"]
        self._api.graph_logical_tensor_init_with_strides(
            tensor, len(self.tensors), *details, variable
        )
        self.tensors.append(tensor)
        return tensor

    def _new(self, kind: str, *arguments: object) -> Handle:
        return self._owner.enter_context(self._api.created(kind, f"{kind}_create", *arguments))
