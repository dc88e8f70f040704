"""A product of matrices on cuBLASLt, whose matrices are column-major."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import gcd, prod
from typing import Any

from opval.engines.common.library import Declined
from opval.engines.common.protocol import NoneAccepted
from opval.engines.cuda.api import CONSTANTS, Heuristic
from opval.engines.cuda.plan import At, Plan, split_sum
from opval.engines.cuda.program import Program, constant
from opval.errors import require
from opval.numerics.formats import BF16, F8_E4M3, F8_E5M2, F16, F32, S8, S32, Format
from opval.numerics.layout import Shape
from opval.ops.common.attributes import PostOp
from opval.ops.common.functions import Function
from opval.ops.common.products import ProductCase

_TYPES = {F32: "32F", F16: "16F", BF16: "16BF", S8: "8I", S32: "32I"}
_TYPES |= {F8_E4M3: "8F_E4M3", F8_E5M2: "8F_E5M2"}
# The result's types for each pair of factors. An FP8 result is left out: it always saturates.
_RESULTS = {(F32, F32): (F32,), (F16, F16): (F16, F32), (BF16, BF16): (BF16, F32)} | {
    (S8, S8): (S32, S8, F32),
    (F8_E4M3, F8_E4M3): (F32, F16, BF16),
    (F8_E4M3, F8_E5M2): (F32, F16, BF16),
    (F8_E5M2, F8_E4M3): (F32, F16, BF16),
}
_MATH = {"strict": "32F", "tf32": "32F_FAST_TF32", "bf16": "32F_FAST_16BF"}
_ACTIVATIONS: dict[tuple[PostOp, ...], list[str]] = {
    (): [],
    (Function("relu"),): ["RELU"],
    (Function("gelu_tanh"),): ["GELU"],
}
_WORKSPACE_BYTES = 2**25  # what NVIDIA recommends for Hopper
_MOST_ALGORITHMS = 32
_ALIGNMENT = 256  # of every buffer on the card

type Axis = tuple[int, Shape]  # a size, and each tensor's stride


def merged(axes: Sequence[Axis]) -> list[Axis]:
    """Without axes of size 1, and with neighbours joined where every tensor allows that."""
    result: list[Axis] = []
    for size, strides in axes:
        if size > 1:
            follows = result and result[-1][1] == tuple(size * stride for stride in strides)
            result.append((size * result.pop()[0] if follows else size, strides))
    return result


@dataclass(frozen=True)
class Matrix:
    role: str
    shape: Shape  # rows and columns
    strides: Shape
    batch_strides: Shape = ()

    @property
    def transposed(self) -> Matrix:
        return replace(self, shape=self.shape[::-1], strides=self.strides[::-1])

    @property
    def is_column_major(self) -> bool:
        return self.strides[0] == 1 or (self.shape[0] == 1 and self.strides[1] != 1)


class Gemm:
    """Adds `result = left @ right`, with the case's attributes, to a plan."""

    def __init__(
        self, case: ProductCase, plan: Plan, matrices: Sequence[Matrix], batch: Shape = ()
    ) -> None:
        self._case, self._plan, self._blas = case, plan, plan.device.blas
        left, right, result = matrices
        # A row-major result is the column-major one of right' @ left'.
        self._is_swapped = result.transposed.is_column_major
        if self._is_swapped:
            left, right, result = right.transposed, left.transposed, result.transposed
        self._matrices, self._batch = (left, right, result), batch
        self._formats = a, b, d = [plan.tensors[each.role].format for each in self._matrices]
        require(d in _RESULTS.get((a, b), ()), f"cuBLASLt has no {case.texts['dtype']} product")
        self._is_fp8 = a.is_float and a.bits == 8
        compute = _MATH[case.fpmath] if a is F32 else "32F" if d.is_float else "32I"
        self._operation = self._create(
            "MatmulDesc", CONSTANTS[f"CUBLAS_COMPUTE_{compute}"], _type(S32 if d is S32 else F32)
        )
        self._set = partial(self._set_attribute, "MatmulDesc", self._operation, "MATMUL_DESC")
        if a is S8 and d is not S8:
            is_bare = not (case.post_ops or case.bias or (d is S32 and case.scales))
            require(is_bare, f"cuBLASLt has no epilogue for s8:s8:{d}")

    def add(self) -> None:
        plan, (beta, steps) = self._plan, split_sum(self._case.post_ops)
        require(steps in _ACTIVATIONS, "cuBLASLt's post-ops are sum, then relu or gelu_tanh")
        epilogue = "_".join(_ACTIVATIONS[steps] + self._bias()) or "DEFAULT"
        self._set("EPILOGUE", c_int(CONSTANTS[f"CUBLASLT_EPILOGUE_{epilogue}"]))
        alpha, beta_pointer = self._factors(beta)
        # One call takes one strided batch. Axes that do not join it need a call for each index.
        strides = zip(*(matrix.batch_strides for matrix in self._matrices), strict=True)
        *outer, inner = merged(list(zip(self._batch, strides, strict=True))) or [(1, (0, 0, 0))]
        a, b, d = (self._layout(position, inner) for position in range(3))
        widths = [format.bits // 8 for format in self._formats]
        leaps = [[axis[1][position] * widths[position] for axis in outer] for position in range(3)]
        choice = self._choose((a, b, d, d), [gcd(_ALIGNMENT, *each) for each in leaps])
        workspace = plan.workspace(choice.workspaceSize), choice.workspaceSize
        for index in product(*(range(size) for size, _ in outer)):
            left, right, result = (
                At(matrix.role, sum(map(int.__mul__, index, each, strict=False)))
                for matrix, each in zip(self._matrices, leaps, strict=True)
            )
            plan.call(
                self._blas.cublasLtMatmul,
                *(plan.device.blas_handle, self._operation, alpha, left, a, right, b),
                *(beta_pointer, result, d, result, d, choice.algo, *workspace, None),
            )

    def _create(self, kind: str, *arguments: int) -> int:
        created = self._blas.created(f"cublasLt{kind}Create", *arguments)
        return self._plan.owner.enter_context(created)

    def _set_attribute(self, kind: str, handle: int, group: str, name: str, value: Any) -> None:
        setter = getattr(self._blas, f"cublasLt{kind}SetAttribute")
        setter(handle, CONSTANTS[f"CUBLASLT_{group}_{name}"], byref(value), ctypes.sizeof(value))

    def _point(self, attribute: str, role: str) -> None:
        self._set(attribute, c_void_p(_ALIGNMENT))  # the heuristic looks only at its alignment
        self._plan.steps.append(lambda at: self._set(attribute, c_void_p(at[role])))

    def _is_per_row(self, shape: Shape) -> bool:
        """Whether what broadcasts against dst has one value for each row of cuBLASLt's result."""
        return prod(shape) == shape[-1 if self._is_swapped else -2] == self._matrices[2].shape[0]

    def _bias(self) -> list[str]:
        tensors, result = self._plan.tensors, self._formats[2]
        if not (role := next((each for each in ("bias", "diff_bias") if each in tensors), "")):
            return []
        wanted = F32 if result is S8 else BF16 if self._is_fp8 and result is F32 else result
        require(tensors[role].format is wanted, f"cuBLASLt needs a {wanted} bias for {result}")
        self._point("BIAS_POINTER", role)
        if role == "diff_bias":
            require(not self._is_fp8, "cuBLASLt has no bias gradient for FP8")
            return ["BGRADB" if self._is_swapped else "BGRADA"]
        require(
            self._is_per_row(tensors[role].shape), "cuBLASLt's bias runs along dst's inner axis"
        )
        return ["BIAS"]

    def _factors(self, beta: float) -> tuple[Any, Any]:
        """Pointers to alpha and beta."""
        case, plan = self._case, self._plan
        scalar: Any = c_float if self._formats[2] is not S32 else lambda value: c_int(int(value))
        on_host = byref(scalar(1)), byref(scalar(beta))
        if not case.scales:
            return on_host
        roles = [scale.role for scale in case.scales]
        require(not any(map(case.is_folded, roles)), "cuBLASLt has no scales inside a sum")
        require(not any(scale.groups for scale in case.scales), "cuBLASLt has no groups of scales")
        is_last = "dst" not in roles or not (case.bias or case.post_ops)
        require(is_last, "cuBLASLt has no scale after a bias or post-op")
        vectors = [shape for shape in map(case.scale_shape, roles) if prod(shape) > 1]
        require(all(map(self._is_per_row, vectors)), "cuBLASLt's scales run along dst's inner axis")
        if self._is_fp8:
            is_plain = not (vectors or "dst" in roles or any(s.format for s in case.scales))
            require(is_plain, "the cuda engine scales FP8 by one f32 for each factor")
            for letter, matrix in zip("AB", self._matrices, strict=False):
                if matrix.role in roles:
                    self._point(f"{letter}_SCALE_POINTER", f"{matrix.role}_scale")
            return on_host
        shape = (prod(vectors[0]) if vectors else 1,)
        alpha, program, value = plan.scratch("alpha", shape), Program(plan, shape), "1.0f"
        for role in reversed(roles):  # dst's comes last
            value += f" {'/' if role == 'dst' else '*'} {program.load(f'{role}_scale')}"
        program.store("alpha", value)
        program.launch()
        mode = "ALPHA_DEVICE_VECTOR_BETA_HOST" if vectors else "DEVICE"
        self._set("POINTER_MODE", c_int(CONSTANTS[f"CUBLASLT_POINTER_MODE_{mode}"]))
        if vectors:
            return alpha, on_host[1]
        constant(plan, "beta", 1, beta)
        return alpha, At("beta")

    def _layout(self, position: int, batch: Axis) -> int:
        matrix = self._matrices[position]
        if position < 2 and not matrix.is_column_major:
            matrix = matrix.transposed
            self._set(f"TRANS{'AB'[position]}", c_int(CONSTANTS["CUBLAS_OP_T"]))
        require(matrix.is_column_major, "cuBLASLt needs dense rows or dense columns")
        rows, columns = matrix.shape
        leading = max(matrix.strides[1], rows)
        layout = self._create(
            "MatrixLayout", _type(self._formats[position]), rows, columns, leading
        )
        assign = partial(self._set_attribute, "MatrixLayout", layout, "MATRIX_LAYOUT")
        if batch[0] > 1:
            assign("BATCH_COUNT", c_int(batch[0]))
            assign("STRIDED_BATCH_OFFSET", c_int64(batch[1][position]))
        return layout

    def _choose(self, layouts: Sequence[int], alignments: Sequence[int]) -> Heuristic:
        """The first accepted algorithm, in the order in which the library ranks them."""
        blas, wishes = self._blas, self._create("MatmulPreference")
        wish = partial(self._set_attribute, "MatmulPreference", wishes, "MATMUL_PREF")
        wish("MAX_WORKSPACE_BYTES", c_uint64(_WORKSPACE_BYTES))
        # The other schemes round the parts of a split sum to the result's type.
        wish("REDUCTION_SCHEME_MASK", c_int(CONSTANTS["CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE"]))
        for letter, alignment in zip("ABCD", [*alignments, alignments[2]], strict=True):
            wish(f"MIN_ALIGNMENT_{letter}_BYTES", c_int(alignment))
        query = self._plan.device.blas_handle, self._operation, *layouts, wishes
        # An application asks for one. The others are asked for only if that one will not do.
        for count in (1, _MOST_ALGORITHMS):
            choices = (Heuristic * count)()
            if not (found := blas.ask("cublasLtMatmulAlgoGetHeuristic", *query, count, choices)):
                raise Declined("cuBLASLt has no algorithm")
            for choice in choices[:found]:
                if not choice.state and self._plan.accepts(name := self._name(choice)):
                    self._plan.implementation = name
                    return choice
        raise NoneAccepted

    def _name(self, choice: Heuristic) -> str:
        def setting(name: str) -> int:
            value = c_int()
            query = choice.algo, CONSTANTS[f"CUBLASLT_ALGO_CONFIG_{name}"], byref(value), 4
            self._blas.ask("cublasLtMatmulAlgoConfigGetAttribute", *query, kind=c_size_t)
            return value.value

        return f"cublasLt:algo{setting('ID')}:tile{setting('TILE_ID')}"


def _type(format: Format) -> int:
    return CONSTANTS[f"CUDA_R_{_TYPES[format]}"]
