"""Programs that show a failure without opval, and benchdnn's line for it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.command import opval

from opval.batch.benchdnn.write import benchdnn_line
from opval.numerics.codes import code_type, decode, pack
from opval.numerics.formats import FORMATS
from opval.ops.common.case import parse_case
from opval.planning.selection import Selection
from opval.planning.settings import Settings
from opval.repro.c_syntax import c_string
from opval.repro.onednn import c_type
from opval.repro.reproducer import run_c, write_reproducer
from opval.results import EngineInfo, Failure, Fault, Fill, Result, Task

needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler here")
ODD_NAME = '*/ "$calls" ??/ \\ é'


def written(folder, text, fill=Fill.RANDOM, library=""):
    info = EngineInfo("onednn" if library else "torch", "", "", str(library))
    result = Result(Task(text, text.split()[0]), [Failure(Fault.MISMATCH, "", fill)])
    return write_reproducer(Settings(info.name, str(library)), info, result, folder)


@needs_cc
@pytest.mark.parametrize(
    "text",
    [
        "conv shape=2x3x5x5:17x3x3x3 bias=f32 layout=any post_ops=sum+add:f32:per_oc isa=avx2",
        "pool shape=2x3x5x6 dir=bwd_data kernel=2 layout=aBx8b isa=avx2",
        "zeropad shape=2x3x2 layout=aBx8b",
        "sum shape=3x5 weights=2:0.5 layout=ab+3 isa=avx2",
    ],
)
def test_a_right_library_passes(tmp_path, met_onednn, libdnnl, text):
    made = written(tmp_path, text, library=libdnnl)
    assert (made.name, made.note, made.output[-1]) == ("repro.c", "exited with 0", "passed")


@needs_cc
def test_data_that_the_binding_rearranges_is_held_as_it_was_passed(tmp_path, met_onednn, libdnnl):
    made = written(
        tmp_path, "matmul shape=9x30:30x19 sparse=wei:csr:0.5 isa=avx2", Fill.EXACT, libdnnl
    )
    if "this release" in made.note:
        pytest.skip(made.note)
    assert made.output[-1] == "passed"
    assert "wei_row_starts_data[]" in (tmp_path / "repro.c").read_text()


@needs_cc
def test_a_real_defect_fails(tmp_path, met_onednn, libdnnl):
    text = "binary shape=2x2:2x2 alg=add layout=ba post_ops=add:f32:per_oc isa=avx2"
    assert opval("explain", *met_onednn, f"--out={tmp_path}", text).code == 1
    report = (tmp_path / "report.md").read_text()
    assert "it exited with 1." in report
    assert re.search("^OMP_NUM_THREADS=1 .*benchdnn --binary ", report, re.M)
    done = run_c(tmp_path / "repro.c", libdnnl, 60)
    assert (done.returncode, "elements of dst are wrong" in done.stdout) == (1, True)


@needs_cc
def test_each_check_of_the_c_program_can_fail(tmp_path, met_onednn, libdnnl):
    written(tmp_path, "eltwise shape=3x5 alg=abs layout=ab+1 isa=avx2 impl=ref*", library=libdnnl)
    source = (path := tmp_path / "repro.c").read_text()
    for fault, code, words in [
        ("((float *)dst)[6] *= 1.001f;", 1, "dst[1][0]: expected"),
        ("((char *)dst)[20] = 0;", 1, "byte 20 of dst must not be written"),
        ("((char *)src)[3] ^= 1;", 1, "byte 3 of src must not be written"),
        ("failed = ((volatile char *)src)[72];", -11, ""),
    ]:
        path.write_text(source.replace('    compare("dst"', f'{fault} compare("dst"'))
        done = run_c(path, libdnnl, 60)
        assert (done.returncode, words in done.stdout) == (code, True), done.stdout


@needs_cc
def test_the_c_program_decodes_each_type_and_keeps_text(tmp_path):
    harness = (Path(sys.modules[run_c.__module__].__file__).with_name("harness.c")).read_text()
    parts = re.findall(
        r"typedef struct { char kind.*?\n|static long double element.*?\n}\n", harness, re.S
    )
    names = "f64 f32 f16 bf16 f8_e4m3 f8_e5m2 f4_e2m1 e8m0 s64 s32 s8 u8 s4 u4"
    calls, right = [f"puts({c_string(ODD_NAME)});"], []
    for format in map(FORMATS.get, names.split()):
        codes = np.arange(min(256, 2**format.bits), dtype=code_type(format))
        codes = codes * ((2**format.bits - 1) // int(codes[-1]))
        data = ",".join(map(str, (pack(codes) if format.bits == 4 else codes).tobytes()))
        value = f"element((unsigned char[]){{{data}}}, i, {c_type(format)})"
        calls.append(f'for (int i = 0; i < {codes.size}; i++) printf("%a\\n", (double){value});')
        with np.errstate(invalid="ignore"):
            right += decode(codes, format).astype(np.float64).tolist()
    headers = [f"#include <{name}.h>" for name in ("math", "stdint", "stdio", "string")]
    (tmp_path / "a.c").write_text("\n".join([*headers, *parts, "int main(void) {", *calls, "}"]))
    subprocess.run(["cc", "-trigraphs", "a.c", "-lm"], cwd=tmp_path, check=True)
    title, *numbers = subprocess.check_output(tmp_path / "a.out", encoding="utf-8").splitlines()
    assert title == ODD_NAME
    np.testing.assert_array_equal([*map(float.fromhex, numbers)], right)


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_text_is_one_c_string(text):
    assert re.fullmatch(r'"([ !#->@-\[\]-~]|\\[0-7]{3})*"', c_string(text))


def test_what_has_no_reproducer_says_why(tmp_path):
    assert "more than 1,048,576 elements" in written(tmp_path, "softmax shape=2048x2048").note
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "line", "differences"),
    [
        (
            "conv shape=2x4x5:6x2x3 groups=2 pad=1 layout=axb:any:axb post_ops=swish",
            "--conv --stag=axb --dtag=axb --dir=FWD_I --attr-post-ops=swish:1 "
            "g2mb2ic4iw5oc6ow5kw3sw1pw1",
            [],
        ),
        (
            "rnn shape=3x2x4 cell=gru hidden=5",
            "--rnn --tag=abx:any:abx --alg=vanilla_gru --activation=undef l1t3mb2sic5slc4dhc5dic5",
            [],
        ),
        ("cast shape=7 dtype=f32:s8", "--reorder --ddt=s8 7", []),
        ("lnorm shape=2x8 stat_layout=any", "--lnorm --tag=abx:abx --dir=FWD_I 2x8", ["eps"]),
    ],
)
def test_benchdnn_lines(text, line, differences):
    assert benchdnn_line(parse_case(text)) == (line, differences)


@pytest.mark.parametrize("driver", ["matmul", "deconv", "pool", "concat", "softmax", "reduction"])
def test_most_shipped_cases_have_their_very_line(driver):
    (group,) = Selection(tests=[], batches=[driver]).groups()
    lines = [benchdnn_line(parse_case(task.text)) for task in group.tasks]
    assert sum(bool(line and not line.differences) for line in lines) >= 0.9 * len(lines)


def test_a_pytorch_script_passes_and_each_check_can_fail(tmp_path):
    pytest.importorskip("torch")
    text = "conv shape=2x3x5x5:4x3x3x3 bias=f32 dir=bwd_weights layout=abx+1:abx:axb"
    made = written(tmp_path, text, Fill.EXACT)
    assert (made.name, made.note, made.output[-1]) == ("repro.py", "exited with 0", "passed")
    source = (path := tmp_path / "repro.py").read_text()
    assert "aten.convolution_backward" in source
    assert "opval" not in source
    faults = "diff_bias[0, 2] += 1; src[0, 0, 0, 0] = 99; memory['diff_wei'][GUARD - 1] = 0"
    path.write_text(source.replace("\ncompare(", f"\n{faults}\ncompare(", 1))
    done = subprocess.run([sys.executable, path], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("FAILED")) == (1, 3), done.stdout + done.stderr
    assert "diff_bias[0, 2, 0, 0]: expected" in done.stdout
