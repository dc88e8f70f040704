"""benchdnn's own smoke batches, where a folder of them lies beside the checkout."""

import os
from collections import Counter

import pytest
from support.command import ROOT, opval_with_records

UPSTREAM = ROOT.parent / "shared" / "benchdnn-inputs"
BATCHES = ["--test=", *(f"--batch={path}" for path in sorted(UPSTREAM.glob("*/test_*_smoke")))]
# The cases that benchdnn 3.12.1 checks, on AVX2 and on AVX-512 with BF16.
CHECKED = {
    "binary": (150, 200),
    "bnorm": (34, 64),
    "concat": (150, 150),
    "conv": (144, 216),
    "deconv": (128, 192),
    "eltwise": (73, 139),
    "gnorm": (64, 120),
    "ip": (24, 36),
    "lnorm": (84, 136),
    "lrn": (48, 96),
    "matmul": (112, 160),
    "pool": (186, 248),
    "prelu": (16, 24),
    "reduction": (368, 576),
    "reorder": (402, 402),
    "resampling": (24, 48),
    "shuffle": (12, 16),
    "softmax": (40, 64),
    "sum": (52, 52),
}

pytestmark = pytest.mark.skipif(not UPSTREAM.is_dir(), reason=f"there is no {UPSTREAM}")


def assert_checks_as_many(run, has_bf16):
    assert run.code == 0, run.out
    assert len(run.cases) == 4574
    checked = Counter(case["driver"] for case in run.cases if case["status"] != "skipped")
    assert [driver for driver, least in CHECKED.items() if checked[driver] < least[has_bf16]] == []


def test_on_numpy():
    if os.environ.get("OPVAL_TEST_LIBDNNL"):
        pytest.skip("this run repeats the tests for one library")
    assert_checks_as_many(opval_with_records("--engine=cpu", *BATCHES), has_bf16=True)


def test_on_onednn(libdnnl):
    engine = ["--engine=onednn", f"--library={libdnnl}"]
    about = opval_with_records(*engine, "--test=").records[0]
    if about["version"] != "3.12.1":
        pytest.skip("the batches and their counts are those of oneDNN 3.12.1")
    has_bf16 = about["isa"].startswith(("avx512", "avx10"))
    assert_checks_as_many(opval_with_records(*engine, *BATCHES), has_bf16)
