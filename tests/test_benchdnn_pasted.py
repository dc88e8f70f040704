"""benchdnn's lines as people paste them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opval.errors import BadInput
from opval.planning.selection import Selection

WORDS = "--softmax --dir=FWD_I --axis=0 3x4"
CASE = "softmax shape=3x4 axis=0 layout=abx:any"
LINES = {
    f"$ ./benchdnn {WORDS}": CASE,
    f"(venv) me@host:~/build$ tests/benchdnn/benchdnn {WORDS}  # it's wrong": CASE,
    f"C:\\onednn> .\\benchdnn.exe {WORDS}": CASE,
    "benchdnn --softmax \\\n  --dir=FWD_I '--axis=0' 3x4": CASE,
    f"0:FAILED (errors:3 total:8) (1 ms) __REPRO: --mode-modifier=P {WORDS}": CASE,
    f"2025-01-02T03:04:05Z 17: 9:PASSED __REPRO: {WORDS}": CASE,
    f"ONEDNN_MAX_CPU_ISA=AVX2 benchdnn {WORDS}": CASE.replace("lay", "isa=avx2 lay"),
    f"DNNL_MAX_CPU_ISA=ALL ONEDNN_DEFAULT_FPMATH_MODE=strict ./benchdnn {WORDS}": CASE,
    f"$ env OMP_NUM_THREADS=3 ./benchdnn {WORDS}": f"{CASE} threads=3",
}


def from_case(line, _):
    return [task.text for task in Selection(cases=[line]).groups()[0].tasks]


def from_file(text, folder):
    (path := folder / "mine").write_bytes(f"\ufeff{text}\n".replace("\n", "\r\n").encode())
    return [task.text for task in Selection(tests=[], batches=[str(path)]).groups()[0].tasks]


@pytest.mark.parametrize("read", [from_case, from_file])
@pytest.mark.parametrize("line", LINES)
def test_a_pasted_line_means_its_case(read, line, tmp_path):
    assert read(line, tmp_path) == [LINES[line]]


@pytest.mark.parametrize("read", [from_case, from_file])
@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("ONEDNN_PRIMITIVE_CACHE_CAPACITY=0", "cannot set ONEDNN_PRIMITIVE_CACHE_CAPACITY"),
        ("ONEDNN_MAX_CPU_ISA=AVX22", "did you mean 'avx2'"),
        ("ONEDNN_DEFAULT_FPMATH_MODE=BF16", "give --attr-fpmath"),
        ("OMP_NUM_THREADS=many", "'many'"),
    ],
)
def test_a_variable_is_never_dropped(read, variable, cause, tmp_path):
    with pytest.raises(BadInput, match=cause):
        read(f"{variable} benchdnn {WORDS}", tmp_path)


def test_a_variable_that_the_whole_run_has_is_honoured(monkeypatch):
    monkeypatch.setenv("ONEDNN_VERBOSE", "all")
    assert from_case(f"ONEDNN_VERBOSE=all benchdnn {WORDS}", None) == [CASE]


def test_a_command_shares_no_options_with_the_file_around_it(tmp_path):
    around = "--softmax --dir=FWD_I --sdt=bf16 --ddt=bf16"
    lines = [around, f"OMP_NUM_THREADS=2 benchdnn {WORDS}", "3x4"]
    assert from_file("\n".join(lines), tmp_path) == [
        f"{CASE} threads=2",
        *from_case(f"{around} 3x4", None),
    ]


def test_benchdnns_whole_output_is_a_batch(tmp_path):
    output = f"""[   0][DST][0:0] exp_f32: 1 exp: 1 got: 0 diff: 1 rdiff: 1
0:FAILED (errors:3 total:8) (1 ms) __REPRO: {WORDS}
===========================================================
= Failed cases summary (--summary=no-failures to disable) =
tests:1 passed:0 skipped:0 mistrusted:0 unimplemented:0 invalid_arguments:0 failed:1 listed:0
total: 0.01s; create_pd: 0.00s (1%);"""
    assert from_file(output, tmp_path) == [CASE]
    with pytest.raises(BadInput, match="mine:7: "):
        from_file(f"{output}\nSegmentation fault", tmp_path)


PIECES = [
    *" $>#='\"\\\n-",
    "env",
    "benchdnn",
    "__REPRO:",
    "A=b",
    "--graph",
    "OMP_NUM_THREADS=",
    WORDS,
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_cases_or_a_plain_error(tmp_path_factory, text):
    for read in (from_case, from_file):
        with suppress(BadInput):
            assert all(read(text, tmp_path_factory.getbasetemp()))
