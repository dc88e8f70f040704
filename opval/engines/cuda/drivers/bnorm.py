from math import prod

from opval.engines.cuda.api import CONSTANTS
from opval.engines.cuda.dnn import ONE, ZERO, Dnn
from opval.engines.cuda.functions import number
from opval.engines.cuda.plan import At, Plan
from opval.engines.cuda.program import Program, constant
from opval.errors import require
from opval.ops.bnorm import BatchNorm

KEYS = "dir eps flags"

_SPATIAL = CONSTANTS["CUDNN_BATCHNORM_SPATIAL"]


def describe(case: BatchNorm, plan: Plan) -> None:
    unknown = set(case.flags) - set("CH" if case.is_backward else "GCHR")
    require(not unknown, f"cuDNN's batch norm has no {''.join(sorted(unknown))} in this pass")
    dnn, channels = Dnn(plan), case.shape[1]
    dnn.settle_order()
    count = prod(case.shape) // channels
    require(count > 1 or "G" in case.flags, "cuDNN's batch norm needs two values in a channel")
    for role, neutral in (("scale", 1), ("shift", 0)):
        if role not in case.tensors:
            constant(plan, role, channels, neutral)
    vector = dnn.per_channel(case.shape)
    if case.is_backward:
        _backward(case, dnn, vector)
        return
    dst = dnn.operand("dst")
    head = _SPATIAL, ONE, ZERO, *dnn.operand("src"), *dst, vector, At("scale"), At("shift")
    if "G" in case.flags:
        given = At("mean"), At("variance"), case.eps
        dnn.call("cudnnBatchNormalizationForwardInference", *head, *given)
    else:
        # With a factor of 1, the running statistics become this batch's.
        for role in ("running_mean", "running_variance"):
            constant(plan, role, channels, 0)
        running = 1.0, At("running_mean"), At("running_variance"), case.eps
        saved = _output(plan, "mean", channels), _output(plan, "inverse_deviation", channels)
        dnn.call("cudnnBatchNormalizationForwardTraining", *head, *running, *saved)
        if "variance" in case.tensors:  # cuDNN's divides by count - 1
            program = Program(plan, (channels,))
            unbiased = program.load("running_variance")
            program.store("variance", f"(float)({unbiased} * {(count - 1) / count!r})")
            program.launch()
    if case.has_relu:
        dnn.relu(dst)


def _output(plan: Plan, role: str, channels: int) -> At:
    """cuDNN writes it whether or not the case asks for it."""
    return At(role) if role in plan.tensors else plan.scratch(role, (channels,))


def _backward(case: BatchNorm, dnn: Dnn, vector: int) -> None:
    plan, channels = dnn.plan, case.shape[1]
    inverse, program = _output(plan, "inverse_deviation", channels), Program(plan, (channels,))
    program.store(inverse.role, f"1 / sqrtf({program.load('variance')} + {number(case.eps)})")
    program.launch()
    dnn.call(
        "cudnnBatchNormalizationBackward",
        *(_SPATIAL, ONE, ZERO, ONE, ZERO),
        *(*dnn.operand("src"), *dnn.operand("diff_dst"), *dnn.operand("diff_src")),
        *(vector, At("scale"), _output(plan, "diff_scale", channels)),
        *(_output(plan, "diff_shift", channels), case.eps, At("mean"), inverse),
    )
