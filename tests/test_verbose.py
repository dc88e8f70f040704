"""ONEDNN_VERBOSE logs as batches, and `opval capture` on a program that prints one."""

import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import COMMAND, opval, opval_with_records

from opval.batch.verbose.calls import logged_cases
from opval.batch.verbose.log import Log
from opval.batch.yaml_batch import read_batch
from opval.capture.onednn import log_lines
from opval.errors import BadInput
from opval.ops.common.case import parse_case
from opval.planning.selection import Selection

NEW, OLD = "onednn_verbose,v1,primitive,exec,cpu,", "onednn_verbose,exec,cpu,"
RELU = (
    "eltwise,jit:avx2,forward_inference,data:f32::blocked:ab::f0,,"
    "alg:eltwise_relu alpha:0.5 beta:0,3x8,0.01"
)
RELU_CASE = "eltwise shape=3x8 alg=relu:0.5"
CALLS = {
    NEW + "binary,jit:uni,undef,src:f32::blocked:ab::f0 src:bf16:a:blocked:ab::f0 "
    "src:s8::blocked:ab::f0 dst:f32:a:blocked:ab::f0,attr-deterministic:1,alg:binary_select,"
    "2x3:1x3:2x3,0.1": "binary shape=2x3:1x3 alg=select deterministic=true dtype=f32:bf16:f32",
    NEW + RELU: RELU_CASE,
    OLD + "convolution,jit_int8:avx2,forward_inference,src_s8::blocked:acdb:f0 "
    "wei_s8:p:blocked:ABcd4b16a4b:f3:s8m1 bia_f32::blocked:a:f0 dst_s8::blocked:acdb:f0,"
    "attr-scratchpad:user attr-scales:src0:0+wei:1 attr-post-ops:sum:0.5+eltwise_relu ,"
    "alg:convolution_direct,mb2_ic16oc20_ih7oh7kh3sh1dh0ph1_iw8ow4kw3sw2dw0pw1,0.01": (
        "conv shape=2x16x7x8:20x16x3x3 bias=f32 dtype=s8 layout=axb:any:axb pad=1 pad_end=1x0 "
        "post_ops=sum:0.5+relu scales=src:common+wei:per_oc stride=1x2"
    ),
    "onednn_verbose,1693533460193.346924,exec,cpu,matmul,gemm:jit,undef,src_f32::blocked:ab:f0 "
    "wei_f32::blocked:ba:f0 bia_f32::blocked:ab:f0_mask3 dst_f32::blocked:ab:f0,"
    "attr-fpmath:bf16 ,,10x70:70x33:10x33,0.03": (
        "matmul shape=10x70:70x33 bias=f32 bias_mask=full fpmath=bf16 layout=abx:ba:abx"
    ),
    NEW + "matmul,ref:any,undef,src:bf16::blocked:ab:70x1:f0 wei:s4:a:blocked:ab::f0 "
    "dst:bf16::blocked:ab::f0,attr-fpmath:bf16:true attr-scales:wei:3:f16:32x1+dst:0:f32:"
    "host_scalar attr-post-ops:binary_add:f32:2,,6x64:64x34,1": (
        "matmul shape=6x64:64x34 dtype=bf16:s4:bf16 fpmath=bf16 layout=70x1:any:abx "
        "post_ops=add:f32:per_oc scales=dst:host+wei:full:f16:32x1"
    ),
    OLD + "lrn,ref:any,backward_data,data_bf16:p:blocked:aBcd16b:f0 diff_bf16:p:blocked:aBcd16b:f0,"
    ",alg:lrn_within_channel,mb2ic19ih6iw7ls3beta0.5,0.6": (
        "lrn shape=2x19x6x7 alg=within beta=0.5 dir=bwd_data dtype=bf16 layout=aBcd16b size=3"
    ),
    "onednn_verbose,primitive,exec,cpu,layer_normalization,jit:uni,forward_training,"
    "src_f32::blocked:abc::f0 dst_s8:a:blocked:abc::f0 stats_f32:a:blocked:ba::f0,,flags:CH,"
    "3x5x8,0.1": "lnorm shape=3x5x8 dir=fwd_train dtype=f32:s8 flags=CH stat_layout=ba",
    NEW + "reorder,jit:uni,undef,src:f32::blocked:ab::f0 dst:s8:p:blocked:BA16a64b4a::f1:s8m2,,,"
    "16x8,0.1": "reorder shape=16x8 dtype=f32:s8 layout=abx:BA16a64b4a s8s8_comp=2",
    NEW
    + "rnn,ref,forward_inference,src_layer:f32::blocked:abc::f0 wei_layer:f32:a:blocked:abcde::f0 "
    "wei_iter:f32:a:blocked:abcde::f0 bias:f32::blocked:abcd::f0 dst_layer:f32::blocked:abc::f0 "
    "dst_iter:f32::blocked:abcd::f0,,alg:vanilla_gru direction:bidirectional_concat "
    "activation:undef flags:,l1t4mb5sic8slc6dhc8dic8,0.2": (
        "rnn shape=4x5x6 cell=gru direction=concat hidden=8 states=final"
    ),
}


def tasks(**selection):
    (group,) = Selection(tests=[], **selection).groups()
    return group.tasks


@pytest.mark.parametrize(("line", "case"), CALLS.items(), ids=range(len(CALLS)))
def test_a_line_of_each_format(line, case):
    (task,) = tasks(cases=[line])
    assert (task.text, task.skip_reason) == (str(parse_case(case)), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_is_known_by_its_content(tmp_path, encoding):
    lines = [
        "loading...",
        "onednn_verbose,v1,info,oneDNN v3.13.4 (commit N/A)",
        "onednn_verbose,v1,primitive,create:cache_miss,cpu," + RELU.replace("3x8", "9x9"),
        f"#12 0.5 epoch 1: {NEW}{RELU}",
        f"{NEW}{RELU}5{NEW}{RELU}",
        NEW + RELU.replace(",,", ",attr-dropout:any,"),
        "onednn_verbose,v1,graph,exec,cpu,100002,sdp,a;b",
        NEW + RELU[:30],
    ]
    (path := tmp_path / "out.yaml").write_text("\n".join(lines), encoding, newline="\r\n")
    relu, *others = tasks(batches=[str(path)])
    assert (relu.text, relu.name, relu.logged) == (RELU_CASE, "3 calls", "jit:avx2")
    reasons = "attr-dropout", "graph calls", "cut short"
    assert all(why in task.skip_reason for why, task in zip(reasons, others, strict=True))


def test_a_comment_makes_no_log_and_a_header_no_batch(tmp_path):
    (path := tmp_path / "b.yaml").write_text(f"cases:\n  - softmax shape=3  # {NEW}{RELU}\n")
    assert [task.text for task in tasks(batches=[str(path)])] == ["softmax shape=3"]
    path.write_text("onednn_verbose,info,oneDNN v3.0.0\n")
    with pytest.raises(BadInput, match=r"b\.yaml: it has no line for a call"):
        tasks(batches=[str(path)])


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_line_gives_a_case_or_a_reason(data):
    line = data.draw(st.sampled_from([*CALLS]))
    scraps = st.sampled_from([*",:+ x_*-0", "", "99999999999999", "any", "undef", "e9", "é", "sum"])
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(24, len(line) + 24)), data.draw(st.integers(0, 9))
        line = line[:at] + data.draw(scraps) + line[at + cut :]
    for each in logged_cases(Log([line])):
        assert each.reason or parse_case(str(each.case)) == each.case


@given(st.lists(st.integers(0, 60)))
def test_the_log_is_taken_out_however_it_is_chunked(cuts):
    text = b"so onednn_verbose,a\n on\nonednn_verbose,b\nhello"
    edges, rest = [0, *sorted(cuts), len(text)], []
    lines = log_lines((text[a:b] for a, b in pairwise(edges)), rest.append)
    assert [*lines] == ["onednn_verbose,a", "onednn_verbose,b"]
    assert b"".join(rest) == b"so  on\nhello"


def test_the_run_says_how_many_reached_the_logged_implementation(tmp_path):
    flags = f"--case={NEW}{RELU}", "-j0", f"--jsonl={tmp_path / 'r.jsonl'}"
    assert "needs an engine" in opval(*flags).err
    for run in opval(*flags, "--engine=cpu"), opval("merge", tmp_path / "r.jsonl"):
        assert "0 of 1 logged case reached the logged implementation" in run.out
        assert "1 jit:avx2, here " in run.out


def test_capture_keeps_the_output_the_status_and_an_earlier_batch(tmp_path):
    def capture(line, code):
        script = (
            f"import os; print(os.environ['ONEDNN_VERBOSE'], end=''); print({line!r}); exit({code})"
        )
        return opval("capture", "--out=m.yaml", "--", sys.executable, "-c", script, cwd=tmp_path)

    run = capture(NEW + RELU, 0)
    assert (run.code, run.out, run.err.splitlines()[-1]) == (0, "1", "Wrote m.yaml.")
    assert capture(NEW + RELU.replace("3x8", "4x4"), 7).code == 7
    assert [(n, str(c)) for n, c in read_batch(tmp_path / "m.yaml")] == [("jit:avx2", RELU_CASE)]
    assert opval("capture", "--out=m.yaml", "--", "./missing", cwd=tmp_path).code == 2


def test_a_real_log_reaches_its_implementations(tmp_path, libdnnl):
    engine = "--engine=onednn", f"--library={libdnnl}"
    cases = ["conv shape=2x8x5x5:16x8x3x3 layout=any", "pool shape=2x8x4x4 kernel=2 dir=bwd_data"]
    inner = [*COMMAND, "-j0", *engine, *(f"--case={case}" for case in cases)]
    assert opval("capture", "--out=m.yaml", "--", *inner, cwd=tmp_path).code == 0
    run = opval_with_records(*engine, "-j1", "--test=", f"--batch={tmp_path / 'm.yaml'}")
    assert {case["driver"] for case in run.cases} >= {"conv", "pool"}
    assert all(case["implementation"] == case["name"] for case in run.cases)
