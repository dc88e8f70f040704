"""What it means when oneDNN has no kernel. No released library lacks plain f32, so one is faked."""

from types import SimpleNamespace

import pytest
from support.command import case_flags, opval_with_records

from opval.engines.onednn import engine
from opval.engines.onednn.api import Unimplemented
from opval.errors import LibraryError, Unsupported
from opval.ops.common.case import parse_case


@pytest.mark.parametrize(
    ("text", "verdict", "message"),
    [
        ("matmul shape=4x4:4x4", LibraryError, "documents this case"),
        ("eltwise shape=8 alg=relu", LibraryError, "documents this case"),
        ("matmul shape=4x4:4x4 dtype=bf16", Unsupported, "no kernel for matmul bf16"),
        ("eltwise shape=2x4 alg=relu layout=ba", Unsupported, "no kernel for eltwise f32"),
    ],
)
def test_declining_plain_f32_is_a_fault_and_the_rest_a_skip(text, verdict, message):
    class Declining(engine.OneDnnEngine):
        info = SimpleNamespace(name="onednn")

        def __init__(self):
            pass

        def build(self, *_):
            raise Unimplemented("no kernel")

    with pytest.raises(verdict, match=message), Declining().prepare(parse_case(text)):
        pass


def test_what_it_calls_invalid_is_a_skip(libdnnl):
    problems = "conv shape=1x2x3:2x2x1", "ip shape=2x3:2x3", "matmul shape=2x3:3x2"
    odd_rows = "matmul shape=1x192:192x3 dtype=s8:s8:f32 runtime=0:2 zero_points=wei:full:u4:64x1"
    cases = case_flags(*(f"{problem} dtype=u8:f32:f32" for problem in problems), odd_rows)
    run = opval_with_records("--engine=onednn", f"--library={libdnnl}", *cases)
    assert [record["status"] for record in run.cases] == ["skipped"] * 4


def test_rows_of_4_bits_that_start_inside_a_byte_are_never_an_error(met_onednn):
    cases = case_flags("reorder shape=3x5 dtype=f32:u4", "reorder shape=2x6x3x3 dtype=s4:f32")
    run = opval_with_records(*met_onednn, *cases)
    assert "error" not in {record.get("fault") for record in run.cases}, run.out


def test_a_type_that_a_release_cannot_pad_is_no_failure(met_onednn):
    cases = case_flags(
        *(f"zeropad shape=3x5 dtype={it} layout=aB8b" for it in ("f32", "f64", "s64"))
    )
    run = opval_with_records(*met_onednn, *cases)
    assert (run.code, run.cases[0]["status"]) == (0, "passed"), run.out


def test_types_of_scales_that_a_release_has_dropped_are_no_failure(met_onednn):
    scales = "dst:common:2:e8m0", "src:common:2:f8_e4m3", "wei:full:f8_e5m2:32x1"
    cases = case_flags(*(f"matmul shape=4x64:64x4 dtype=f8_e4m3 scales={it}" for it in scales))
    run = opval_with_records(*met_onednn, *cases)
    assert {record["status"] for record in run.cases} <= {"passed", "skipped"}, run.out
