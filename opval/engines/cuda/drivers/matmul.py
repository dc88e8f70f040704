from opval.engines.cuda.gemm import Gemm, Matrix
from opval.engines.cuda.plan import Plan, broadcasting_strides
from opval.engines.cuda.program import Program
from opval.errors import require
from opval.numerics.layout import Tag
from opval.ops.matmul import Matmul

KEYS = "bias bias_mask fpmath post_ops scales overflow"


def describe(case: Matmul, plan: Plan) -> None:
    require(case.overflow != "saturate", "cuBLASLt has no saturating mode")
    shape = case.tensors["dst"].shape
    if len(shape) <= 12:  # the kernels for int8 and FP8 want both factors dense along the sum
        *batch, rows, columns = list("abcdefghijkl"[: len(shape)])
        plan.prefer("wei", Tag("".join([*batch, columns, rows])))
    matrices = []
    for role in ("src", "wei", "dst"):
        layout = plan.layout(role)
        steps = broadcasting_strides(layout)
        matrices.append(Matrix(role, layout.shape[-2:], layout.strides[-2:], steps[:-2]))
    Gemm(case, plan, matrices, shape[:-2]).add()
    if case.overflow:
        program = Program(plan, shape)
        program.watch(program.load("dst"))
        program.launch()
