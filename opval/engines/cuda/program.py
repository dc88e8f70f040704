"""Writes and launches a kernel that has one thread for each element of a shape.

Sizes, strides and addresses are arguments, so one compiled kernel serves all shapes and layouts.
"""

import ctypes
from collections.abc import Callable
from math import prod

from opval.engines.cuda.conversions import conversion
from opval.engines.cuda.functions import HELPERS, apply, number, operate
from opval.engines.cuda.plan import Addresses, Plan, broadcasting_strides
from opval.errors import require
from opval.numerics.formats import F32, Format
from opval.numerics.layout import Shape
from opval.ops.common.attributes import FusedCase, Operation, Sum

_THREADS, _USUAL_RANK, _ARGUMENT_BYTES = 256, 5, 4096
_REGISTERS = {8: "h", 16: "h", 32: "r", 64: "l"}
_SOURCE = """
typedef unsigned char b8;
typedef unsigned short b16;
typedef unsigned b32;
typedef unsigned long long b64;
struct Tensor {{ char *data; long long strides[{rank}]; }};
struct Table {{ long long count, sizes[{rank}]; Tensor tensors[{tensors}]; }};
{helpers}
template <class T> __device__ T &element(const Tensor &tensor, const long long *index) {{
  long long offset = 0;
  for (int axis = 0; axis < {rank}; ++axis) offset += index[axis] * tensor.strides[axis];
  return ((T *)tensor.data)[offset];
}}
extern "C" __global__ void run(const Table table) {{
  long long rest = (long long)blockIdx.x * blockDim.x + threadIdx.x, index[{rank}];
  if (rest >= table.count) return;
  for (int axis = {rank} - 1; axis >= 0; --axis) {{
    index[axis] = rest % table.sizes[axis];
    rest /= table.sizes[axis];
  }}
  {body}
}}
"""


class Program:
    """Its methods take and give C++ expressions: `bits` of any format, or a float `value`."""

    def __init__(self, plan: Plan, shape: Shape) -> None:
        self._plan, self._shape = plan, shape
        self._rank = max(len(shape), _USUAL_RANK)
        self._tensors: list[tuple[Callable[[Addresses], int], Shape]] = []
        self.lines: list[str] = []

    def element(self, role: str) -> str:
        """The bits of this thread's element. A tensor of another rank is a scalar or a vector."""
        layout, format = self._plan.layout(role), self._plan.tensors[role].format
        require(format.bits >= 8, f"the cuda engine has no kernels for {format}")
        if len(layout.shape) == len(self._shape):
            strides = broadcasting_strides(layout)
        else:
            strides = (int(prod(layout.shape) > 1),)
        return self._place(lambda at: at[role], strides, format.bits)

    def _place(self, address: Callable[[Addresses], int], strides: Shape, bits: int) -> str:
        self._tensors.append((address, strides))
        return f"element<b{bits}>(table.tensors[{len(self._tensors) - 1}], index)"

    def let(self, expression: str, type: str = "float") -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{type} {name} = {expression};")
        return name

    def convert(
        self, bits: str, source: Format, target: Format, mode: str = "rint", saturate: bool = False
    ) -> str:
        width = max(source.bits, 16)  # no register is narrower
        bits = self.let(bits, f"b{width}")
        for step in conversion(source, target, mode, saturate):
            is_there = self._plan.device.capability >= step.capability
            require(is_there, f"{step.name} needs sm_{step.capability}")
            result = self.let("0", f"b{max(step.bits, 16)}")
            self.lines.append(
                f'asm("{step.name} %0{", %1" * step.sources};" : '
                f'"={_REGISTERS[step.bits]}"({result}) : "{_REGISTERS[width]}"({bits}));'
            )
            bits, width = result, step.bits
        return bits

    def value(self, bits: str, format: Format) -> str:
        return self.let(f"__uint_as_float({self.convert(bits, format, F32)})")

    def load(self, role: str) -> str:
        return self.value(self.element(role), self._plan.tensors[role].format)

    def store(self, role: str, value: str) -> None:
        self.store_bits(role, f"__float_as_uint({value})", F32)

    def store_bits(
        self, role: str, bits: str, source: Format, mode: str = "rint", saturate: bool | None = None
    ) -> None:
        """Unless `saturate` says otherwise, integers saturate and floats do not."""
        target, overflow = self._plan.tensors[role].format, self._plan.case.overflow
        if overflow:
            self.watch(self.value(self.convert(bits, source, target, mode), target))
            saturate = overflow == "saturate"
        saturate = not target.is_float if saturate is None else saturate
        converted = self.convert(bits, source, target, mode, saturate)
        self.lines.append(f"{self.element(role)} = {converted};")

    def watch(self, value: str) -> None:
        """CUDA has no overflow status, so the probe is a flag that the kernel sets."""
        flag = self._plan.overflow_flag
        self.lines.append(f"if (!isfinite({value})) {self._place(lambda at: flag, (), 32)} = 1;")

    def post_ops(self, case: FusedCase, value: str) -> str:
        value = self.let(value)
        for position, step in enumerate(case.post_ops):
            if isinstance(step, Sum):
                old = f"({self.load('dst')} - {number(step.zero_point)})"
                value = self.let(f"{value} + {number(step.scale)} * {old}")
            elif isinstance(step, Operation):
                value = self.let(operate(step.name, value, self.load(f"post{position}")))
            else:
                value = self.let(apply(step, value))
        return value

    def launch(self) -> None:
        """Compile it, and add it to the plan."""
        plan, rank, count = self._plan, self._rank, prod(self._shape)
        words = (1 + rank) * (1 + len(self._tensors))
        require(8 * words <= _ARGUMENT_BYTES, "a kernel's arguments have no room for so many axes")
        body = "\n  ".join(self.lines)
        source = _SOURCE.format(rank=rank, tensors=len(self._tensors), helpers=HELPERS, body=body)
        function = plan.device.function(source)
        grid, block = (-(-count // _THREADS), 1, 1), (_THREADS, 1, 1)

        def step(at: Addresses) -> None:
            entries = [count, *self._shape, *[1] * (rank - len(self._shape))]
            for address, strides in self._tensors:
                entries += [address(at), *strides, *[0] * (rank - len(strides))]
            table = (ctypes.c_uint64 * words)(*entries)
            arguments = (ctypes.c_void_p * 1)(ctypes.addressof(table))
            plan.device.driver.cuLaunchKernel(function, *grid, *block, 0, None, arguments, None)

        plan.steps.append(step)
        plan.implementation = plan.implementation or "nvrtc"


def constant(plan: Plan, role: str, size: int, value: float) -> None:
    """Make a scratch vector of one f32 value, which each run writes anew."""
    plan.scratch(role, (size,))
    program = Program(plan, (size,))
    program.store(role, number(value))
    program.launch()
