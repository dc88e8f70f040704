"""The list of defects agrees with the library, the docs' table and the regressions batch."""

import runpy

import pytest
from support.command import ROOT, case_flags, opval_with_records

from opval.known.lists import shipped_list
from opval.known.versions import version_of

ENTRIES = shipped_list("onednn").entries
# Right answers that an earlier reference refused.
RIGHT = [
    "eltwise shape=3x2x12 alg=square dir=bwd_data layout=abx+1",
    "eltwise shape=2x2 alg=soft_relu dir=bwd_data layout=abx+1",
    "softmax shape=7x4x3 alg=logsoftmax axis=1 layout=aBx4b",
    "matmul shape=1x64:64x2 dtype=s8:s8:f32 scales=src:common zero_points=wei:full:32x1",
    "matmul shape=1x2:2x2 post_ops=sum:0.3",
    "cast shape=2x2 dtype=f8_e4m3 rounding=odd",
    "conv shape=1x2x1x9:2x1x1x3 dilation=1x3 groups=2 layout=axb:any:axb pad_end=0x5 post_ops=log"
    " fill=exact",
    "deconv shape=1x1x1:17x1x3 dilation=2 dtype=s8:s8:f32 layout=abx:any:axb post_ops=logistic",
]


def test_the_table_and_the_batch_follow_from_the_list():
    script = runpy.run_path(str(ROOT / "scripts/list-defects"))
    assert script["PAGE"].read_text() == script["page"](), "run scripts/list-defects"
    assert script["BATCH"].read_text() == script["batch"](), "run scripts/list-defects"


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_an_entry_has_a_reason_a_witness_and_an_example_with_its_isa(entry):
    assert entry.why
    assert entry.evidence
    assert " isa=" in entry.example or (entry.example and entry.forms[0].is_partial)
    assert [each.name for each in ENTRIES].count(entry.name) == 1


def test_each_example_shows_its_defect_in_the_listed_releases_alone(met_onednn):
    run = opval_with_records(*met_onednn, *case_flags(*{entry.example for entry in ENTRIES}))
    assert run.code in (0, 5), run.out
    version = version_of(run.records[0]["version"])
    records = {record["case"]: record for record in run.cases}
    missed = [
        entry.name
        for entry in ENTRIES
        if version in entry.forms[0].releases
        and not entry.forms[0].is_partial
        and "this CPU or build has no" not in (record := records[entry.example]).get("reason", "")
        and entry.name not in [failure.get("known") for failure in record.get("failures", [])]
    ]
    assert missed == []


def test_right_answers_pass(met_onednn):
    run = opval_with_records(*met_onednn, *case_flags(*(f"{case} isa=avx2" for case in RIGHT)))
    assert {record["status"] for record in run.cases} <= {"passed", "skipped"}, run.out
