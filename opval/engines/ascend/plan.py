"""A case as a list of aclnn calls, before any memory exists."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from opval.engines.ascend.api import DATA_TYPES
from opval.errors import Unsupported
from opval.numerics.formats import BF16, F8_E4M3, F8_E5M2, F16, F32, HIF8, Format
from opval.numerics.layout import ROW_MAJOR, Layout, Shape
from opval.ops.common.case import Case

FLOATS = frozenset({F32, F16, BF16})
BYTE_FLOATS = frozenset({F8_E4M3, F8_E5M2, HIF8})
_MOST_AXES = 8
_CHANNEL_FORMATS = {2: "NC", 3: "NCL", 4: "NCHW", 5: "NCDHW"}
# The first that matches a SoC's name. `Ascend910B` without a digit is a first-generation 910.
_FAMILIES = {
    "950": r"Ascend(950|910_95)",
    "A2": r"Ascend(910B\d|910_93)",  # and A3, which has the same operators
    "310B": r"Ascend310B",
    "first": r"Ascend(910(A|B|Pro|Premium|\b)|310)",
}
_LACKING = {"A2": BYTE_FLOATS, "310B": BYTE_FLOATS, "first": BYTE_FLOATS | {BF16}}


def family(soc: str) -> str:
    return next((name for name, form in _FAMILIES.items() if re.match(form, soc)), "")


def data_type(format: Format) -> int:
    return DATA_TYPES[format.name][1]


@dataclass(frozen=True)
class View:
    """An aclTensor to be, over the buffer of `role`."""

    role: str
    format: Format
    layout: Layout
    axis_names: str = "ND"

    @property
    def is_contiguous(self) -> bool:
        shape = self.layout.shape
        steps = zip(shape, self.layout.strides, ROW_MAJOR.layout(shape).strides, strict=True)
        return 0 in shape or all(size == 1 or given == dense for size, given, dense in steps)

    def arranged(self, shape: Shape, strides: Shape) -> Self:
        return replace(self, layout=Layout(shape, strides))

    def with_channels(self) -> Self:
        """This names the logical axes. The strides still say where they lie."""
        return replace(self, axis_names=_CHANNEL_FORMATS[len(self.layout.shape)])

    def contiguous(self, operator: str) -> Self:
        if not self.is_contiguous:
            raise Unsupported(f"aclnn{operator} takes no strided {self.role}")
        return self


class Plan:
    def __init__(self, case: Case, soc: str) -> None:
        self.case, self.soc = case, soc
        self.family = family(soc)
        self.calls: list[tuple[str, tuple[Any, ...]]] = []
        self.scratch: dict[str, int] = {}
        # What the vendor documents for these calls, as far as the driver has said.
        self.documented_formats, self.is_within_limits = FLOATS, True
        for tensor in case.tensors.values():
            if tensor.format.name not in DATA_TYPES:
                raise Unsupported(f"the ascend engine has no {tensor.format} tensors")
            if tensor.format in _LACKING.get(self.family, ()):
                raise Unsupported(f"{soc} has no {tensor.format}")
            if tensor.layout.blocks:
                raise Unsupported("aclnn has no blocked layouts")
            if len(tensor.shape) > _MOST_AXES:
                raise Unsupported(f"aclnn takes at most {_MOST_AXES} axes")

    @property
    def is_promised(self) -> bool:
        """Whether the vendor documents the calls, so that a refusal is a fault, its or ours."""
        tensors = self.case.tensors.values()
        is_usual = all(t.size and t.format in self.documented_formats for t in tensors)
        return is_usual and self.is_within_limits and self.family in ("A2", "950")

    def view(self, role: str) -> View:
        tensor = self.case.tensors[role]
        return View(role, tensor.format, tensor.layout)

    def optional(self, role: str) -> View | None:
        return self.view(role) if role in self.case.tensors else None

    def temporary(self, name: str, shape: Shape, format: Format) -> View:
        layout = ROW_MAJOR.layout(shape)
        self.scratch[name] = format.byte_size(layout.span)
        return View(name, format, layout)

    def require_one_type(self, *roles: str, integers: bool = False) -> Format:
        """Of `roles`, or of all tensors. aclnn would convert the others, and round twice."""
        format, *others = {self.view(role).format for role in roles or self.case.tensors}
        if others:
            raise Unsupported(f"aclnn has no {self.case.driver} that converts between types")
        if not (format.is_float or integers):
            raise Unsupported(f"aclnn has no {self.case.driver} that saturates integers")
        return format

    def call(self, operator: str, *arguments: Any) -> None:
        """Tensors are views or None, scalars are numbers, and arrays and lists are sequences."""
        self.calls.append((f"aclnn{operator}", arguments))
