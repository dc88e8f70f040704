"""The table of defects, the list of known failures and the library agree."""

import platform
import re

import pytest
from support.command import ROOT, case_flags, opval_with_records

from opval.known.lists import shipped_list

TABLE = re.findall(
    r"^\| ([a-z0-9-]+) \| .* \| `(.*)` \| ([0-9.]+)(?: to ([0-9.]+))?(?:, (\S+))? \|",
    (ROOT / "docs/onednn-defects.md").read_text(),
    re.MULTILINE,
)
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


def release(text):
    return tuple(map(int, text.split(".")))


def test_the_table_has_each_entry_with_its_releases():
    forms = {entry.name: entry.forms[0] for entry in reversed(shipped_list("onednn").entries)}
    listed = {name: (form.releases.first, form.releases.last) for name, form in forms.items()}
    assert listed == {name: (release(a), release(b or a)) for name, _, a, b, _ in TABLE}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the defects are in x86-64 kernels")
@pytest.mark.parametrize(("isa", "mark"), [("avx2", ""), ("sse41", "SSE4.1")])
def test_each_case_shows_its_defect_in_those_releases_alone(libdnnl, isa, mark):
    rows = [row for row in TABLE if row[-1] == mark]
    cases = case_flags(*(row[1] for row in rows), *RIGHT)
    run = opval_with_records("--engine=onednn", f"--library={libdnnl}", f"--isa={isa}", *cases)
    if f"has no {isa}" in run.err:
        pytest.skip(f"this CPU has no {isa}")
    version = release(run.records[0]["version"])
    if not (3, 2) <= version <= (3, 13, 4) or (3, 3) <= version < (3, 11, 1):
        pytest.skip("the table does not say what this release does")
    assert [record.get("known", "") for record in run.cases] == [
        *(name * (release(a) <= version <= release(b or a)) for name, _, a, b, _ in rows),
        *[""] * len(RIGHT),
    ]
    assert run.code == 0
