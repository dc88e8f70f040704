"""opval --plugin=own_torch.py --engine=mine --batch=add_rmsnorm"""

lazy import torch

import opval

ROUNDS_FIRST = opval.Arithmetic(intermediates={"normalised": "bf16"})


@opval.kernel("mine", "add_rmsnorm", torch=True, dtype="bf16", eps="*", arithmetic=ROUNDS_FIRST)
def add_rmsnorm(case, src, residual, scale):
    total = src + residual
    wide = total.float()
    normalised = wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + case.eps)
    return {"sum": total, "dst": scale * normalised.bfloat16()}
