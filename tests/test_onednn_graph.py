"""What runs through oneDNN's graph API."""

import pytest
from support.command import case_flags, opval_with_records

MASKS = ["mask=none", "mask=additive", "mask=causal", "mask=causal_end"]
MASKS += ["mask=causal window=5", "mask=causal_end softcap=20"]


def test_attention_is_fused_and_right(libdnnl):
    shapes = "1x1x9x16:1x1x19x16:1x1x19x8", "2x4x9x16:2x2x19x16:2x2x19x16"
    cases = case_flags(*(f"sdpa shape={s} layout=acbd {mask}" for s in shapes for mask in MASKS))
    run = opval_with_records("--engine=onednn", f"--library={libdnnl}", *cases)
    if "graph API" in run.out:
        pytest.skip("this oneDNN has no graph API that opval uses")
    assert {(it["status"], it["implementation"]) for it in run.cases} == {("passed", "graph:fused")}
