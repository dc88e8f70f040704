from opval.engines.cuda.functions import apply
from opval.engines.cuda.plan import Plan
from opval.engines.cuda.program import Program
from opval.errors import require
from opval.ops.eltwise import Eltwise

KEYS = "alg dir inplace post_ops"


def describe(case: Eltwise, plan: Plan) -> None:
    require(not case.is_backward, "CUDA's math library has no derivatives")
    program = Program(plan, case.shape)
    program.store("dst", program.post_ops(case, apply(case.alg, program.load("src"))))
    program.launch()
