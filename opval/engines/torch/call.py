"""One run of a case: its tensors, and the type in which PyTorch computes."""

import re
from collections.abc import Mapping

from opval.engines.torch.library import Tensor, dtype_of, torch
from opval.errors import Unsupported
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Access, Case
from opval.ops.common.passes import DirectedCase

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)
# These have types of their own, which do not make a case one of mixed types.
_SIDE_ROLES = re.compile(r"(diff_)?(mean|variance|scale|shift)|cond|indices|lengths|pages")


class Call:
    """A case that is one operator on one type runs in that type. Any other runs in f32, since
    PyTorch would round to 16 bits between operators and the case rounds only once."""

    def __init__(self, case: Case, given: Mapping[str, Tensor]) -> None:
        self.case, self.given = case, given
        self.device = next(iter(given.values())).device
        self.is_backward = isinstance(case, DirectedCase) and case.is_backward
        self.is_fused = isinstance(case, FusedCase) and bool(case.post_ops or case.quantities)
        self._types = {t.dtype for role, t in given.items() if not _SIDE_ROLES.fullmatch(role)}
        self.dtype = torch.float32
        self.leaves: dict[str, Tensor] = {}  # the inputs whose gradients are asked for
        self.extras: dict[str, Tensor] = {}  # forward results besides dst
        self.is_in_place = False  # whether an operator was given the aliased output
        self.kernels: list[str] = []  # those that are known to have run
        if self._types <= set(_FLOATS):
            self.keep_type()

    def keep_type(self) -> None:
        """For an operator that also takes integers and 8-bit floats as they are."""
        if len(self._types) == 1 and not self.is_fused:
            (self.dtype,) = self._types

    def widen(self, dtype: torch.dtype = torch.float32) -> None:
        """For a driver that needs several operators. It comes before any input is read."""
        self.dtype = dtype

    def keep_factors(self, dtype: torch.dtype) -> None:
        """For an operator that takes the factors as they are, whatever the other tensors' types."""
        self.dtype, self._types = dtype, {dtype}

    @property
    def is_widened(self) -> bool:
        return self._types != {self.dtype}

    def describe(self) -> str:
        """What PyTorch chooses a kernel by: the type, and the data's order. Then the kernels."""
        name = str(self.dtype).removeprefix("torch.")
        name = f"widened to {name}" if self.is_widened and self.case.driver != "cast" else name
        orders = {_order(self.given[role]) for role in ("src", "diff_dst") if role in self.given}
        return ", ".join([name, *(orders if len(orders) < 2 else ["strided"]), *self.kernels])

    def __contains__(self, role: str) -> bool:
        return role in self.given or f"diff_{role}" in self.given

    def __getitem__(self, role: str) -> Tensor:
        return self.read(role, self.dtype)

    def read(self, role: str, dtype: torch.dtype) -> Tensor:
        if role in self.leaves:
            return self.leaves[role]
        tensor = self.given[role].to(dtype) if role in self.given else self._stand_in(role, dtype)
        if f"diff_{role}" in self.given and role != "dst":
            if not self.given[f"diff_{role}"].dtype.is_floating_point:
                raise Unsupported("autograd has no gradients of integers")
            tensor = self.leaves[role] = tensor.detach().requires_grad_()
        return tensor

    def _stand_in(self, role: str, dtype: torch.dtype) -> Tensor:
        """An input of the forward pass on which the gradients do not depend."""
        assert isinstance(self.case, DirectedCase) and self.is_backward, f"no tensor {role}"
        layout = self.case.operands()[role].layout
        return blank(layout.shape, layout.strides, dtype, self.device)

    def out(self) -> Tensor | None:
        """dst, for an operator's `out`, if nothing comes between that operator and dst."""
        if self.is_backward or self.is_fused or self.given["dst"].dtype != self.dtype:
            return None
        self.is_in_place = True
        return self.given["dst"]

    def store(self, results: Mapping[str, Tensor]) -> None:
        if self.case.aliases and not self.is_in_place:
            raise Unsupported(f"PyTorch has no operator for this {self.case.driver} in place")
        for role, tensor in self.case.tensors.items():
            if Access.WRITE in tensor.access and results[role] is not self.given[role]:
                # Not by broadcasting, which would hide a result of the wrong shape.
                assert results[role].shape == tensor.shape, f"{role} is {results[role].shape}"
                convert(results[role].detach(), self.given[role])


def _order(tensor: Tensor) -> str:
    """By the strides, since with one channel both orders are the same memory."""
    is_last = tensor.ndim in (4, 5) and (tensor.stride(1), tensor.stride(-1)) == (1, tensor.size(1))
    if is_last and tensor.movedim(1, -1).is_contiguous():
        return "channels last"
    return "row-major" if tensor.is_contiguous() else "strided"


def convert(values: Tensor, into: Tensor) -> None:
    """As the drivers define it: to an integer by rounding to nearest, and saturating."""
    if values.dtype != into.dtype and not into.dtype.is_floating_point:
        if values.dtype.is_floating_point:
            values = values.float().nan_to_num().clamp(-(2.0**32), 2.0**32).round()
        limits = torch.iinfo(into.dtype)
        values = values.long().clamp(limits.min, limits.max)
    into.copy_(values)


def blank(
    shape: tuple[int, ...], strides: tuple[int, ...], dtype: torch.dtype, device: torch.device
) -> Tensor:
    span = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True)) + 1
    raw = torch.zeros(max(span, 1) * dtype.itemsize, dtype=torch.uint8, device=device)
    return raw.view(dtype).as_strided(shape, strides)


def blanks(case: Case, device: torch.device) -> dict[str, Tensor]:
    """Zeros in place of each of the case's tensors."""
    tensors = {}
    for role, tensor in case.tensors.items():
        dtype = dtype_of(tensor.format)
        if tensor.layout.blocks:
            raise Unsupported("PyTorch has no blocked layouts")
        if (dtype, device.type) == (torch.float64, "mps"):
            raise Unsupported("MPS has no f64")
        tensors[role] = blank(tensor.shape, tensor.layout.strides, dtype, device)
    return tensors | {output: tensors[source] for output, source in case.aliases.items()}


def saving(result: Tensor) -> torch.autograd.graph.saved_tensors_hooks:
    """Has autograd take the case's dst for the one tensor that an operator saves."""
    return torch.autograd.graph.saved_tensors_hooks(lambda _: result, lambda saved: saved)
