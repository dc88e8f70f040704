"""benchdnn's syntax. The expected cases are what benchdnn 3.12.1 creates, by ONEDNN_VERBOSE."""

import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opval.batch.benchdnn.drivers import driver_names, modelled
from opval.errors import BadInput
from opval.ops.common.case import parse_case
from opval.planning.selection import Selection
from tests.support.command import ROOT, environment, opval, opval_with_records

UPSTREAM = ROOT.parent / "shared" / "benchdnn-inputs"
SMOKE_COUNTS = {
    "binary": 250, "bnorm": 100, "concat": 150, "conv": 252, "deconv": 224, "eltwise": 210,
    "gnorm": 188, "ip": 48, "lnorm": 188, "lrn": 144, "matmul": 208, "pool": 396, "prelu": 32,
    "reduction": 784, "reorder": 1152, "resampling": 72, "shuffle": 20, "softmax": 104, "sum": 52,
}  # fmt: skip


def line_tasks(line):
    return Selection(cases=[line]).groups()[0].tasks


def file_tasks(path, **options):
    return Selection(tests=[], batches=[str(path)], **options).groups()[0].tasks


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / next(iter(files))


def table(text):
    """Each line with the indented lines below it."""
    entries = text.strip().replace("\n    ", "|").splitlines()
    return [(line, " ".join(rest)) for line, *rest in (entry.split("|") for entry in entries)]


MEANINGS = """
--binary 2x3x4:2
    binary shape=2x3x4:2x1x1 alg=add layout=abx:any:any
--binary --alg=binary_MUL --attr-scales=src:common:1e+1+src1:common --inplace=1 2x3:2x3
    binary shape=2x3:2x3 alg=mul inplace=true layout=abx:any:any
    scales=src0:common:10+src1:common:1
--bnorm --dir=BWD_DW --flags=HCR --tag=nChw8c --mb=3 mb9ic5ih2eps0.5
    bnorm shape=3x5x2x2 dir=bwd eps=0.5 flags=CHR layout=aBcd8b
--concat --sdt=s8 --ddt=u8 --stag=abx:axb --attr-scales=msrc1:common:2 2x3x2:2x4x2
    concat shape=2x3x2:2x4x2 dtype=s8 layout=abx:axb:any scales=src1:common:2
--conv ic3ih8oc4oh4kh3sh2
    conv shape=2x3x8x8:4x3x3x3 bias=f32 dir=fwd_train layout=any stride=2 pad_end=1
--conv --dir=BWD_W ic3iw8oc4kw1sw2
    conv shape=2x3x8:4x3x1 dir=bwd_weights layout=any stride=2 pad_end=-1
--conv --dir=BWD_WB --wtag=xcab g2mb1_ic4oc6_id5kd2dd1pd1_n"cube"
    conv shape=1x4x5x5x5:6x2x2x2x2 bias=f32 dilation=2 dir=bwd_weights groups=2 pad=1
    layout=any:defcab:any
--conv --dir=FWD_I --dt=u8:s8:f32 --wtag=gOIhw8i8o --attr-scales=wei:3 g1ic4ih5iw6oc4kh3kw1
    conv shape=2x4x5x6:4x4x3x1 dtype=u8:s8:f32 group_axis=true layout=any:aBCde8c8b:any
    scales=wei:per_oc
--conv --dir=FWD_I --cfg=u8s8bf16 --attr-scales=src:common:0.5*+wei:per_oc:2* ic1oc1iw1kw1
    conv shape=2x1x1:1x1x1 dtype=u8:s8:bf16 layout=any scales=src:common:0.5+wei:per_oc
--conv --dir=FWD_I --cfg=f32_wino ic1oc1iw1kw1
    conv shape=2x1x1:1x1x1 layout=any
--pool --dir=FWD_I --cfg=s8f32 ic1iw2kw2
    pool shape=2x1x2 dtype=s8:f32 kernel=2 layout=abx:any stride=1
--deconv --dir=BWD_D --bia-dt=f32 ic3iw4oc2ow8kw3sw2
    deconv shape=2x3x4:2x3x3 dir=bwd_data layout=any stride=2 pad_end=1
--eltwise --dir=BWD_D --alg=elu_dst --alpha=2 --beta=3 --tag=aBx8b --mb=5 2x3
    eltwise shape=5x3 alg=elu:2 dir=bwd_data layout=aB8b use_dst=true
--eltwise --dir=FWD_I --alg=linear --attr-post-ops=swish+relu:2:3:4+add:s8:per_oc 7
    eltwise shape=7 alg=linear:0:0 layout=abx:any post_ops=swish:0+relu:2+add:s8
--gnorm --dt=f32:s8 --tag=axb g2ic4iw3
    gnorm shape=2x4x3 dir=fwd_train dtype=f32:s8 eps=0.0625 groups=2 layout=axb:any
--ip --dir=FWD_D --dtag=axb --attr-post-ops=add:f32:per_tensor:ba+sum:2:1:f32 ic3ih2oc4
    ip shape=2x3x2x2:4x3x2x2 dir=fwd_train layout=any:any:abx post_ops=add:f32:full:ba+sum:2:1
--lnorm --dir=FWD_I --flags=CM --ss_dt=bf16 --tag=ntc --attr-post-ops=add:f32:per_oc 2x3x4
    lnorm shape=2x3x4 eps=0.0625 flags=CM layout=bac:any param_dtype=bf16 stat_layout=any
    post_ops=add:f32:4
--lrn --alg=WITHIN ic3ih4ls3k2
    lrn shape=2x3x4x4 alg=within alpha=0.0001220703125 dir=fwd_train k=2 size=3 layout=abx:any
--matmul --bia-dt=f32 --attr-post-ops=add:f32:per_oc+prelu:4 --attr-scales=wei:per_oc 2x3x4:2x4x5
    matmul shape=2x3x4:2x4x5 bias=f32 bias_mask=2 layout=any post_ops=add:f32:2:any+prelu:per_oc
    scales=wei:per_oc
--matmul --dt=f16:s4:f16 --attr-fpmath=f16:true --attr-scales=wei:per_ocic:f16:4x1 2x3x8:2x8x6
    matmul shape=2x3x8:2x8x6 dtype=f16:s4:f16 layout=any scales=wei:6:f16:4x1
--matmul --strides=9x1:: --wtag=ba --attr-fpmath=tf32 3x4:4x5
    matmul shape=3x4:4x5 fpmath=tf32 layout=9x1:ba:any
--matmul --stag=ab --dtag=ab --runtime_dims_masks=1 3x4:4x5
    matmul shape=3x4:4x5 layout=abx:any:abx runtime=1:0
--pool --alg=pooling_avg_include_padding --dir=FWD_I ic3ih5oh3kh2sh2dw4
    pool shape=2x3x5x5 alg=avg_p kernel=2 layout=abx:any pad_end=1 stride=2
--prelu --dir=BWD_DW --sdt=bf16:f32 3x4:1x4
    prelu shape=3x4:1x4 dir=bwd dtype=bf16:f32:bf16 layout=abx:any:abx
--reduction --alg=norm_lp_sum 2x3:2x1
    reduction shape=2x3:2x1 alg=norm_lp_sum p=1 layout=abx:any
--reorder --ddt=s8 --runtime-dim-mask=63 --attr-zero-points=dst:common:-2 --dtag=bxa 2x3x4
    reorder shape=2x3x4 dtype=f32:s8 layout=abx:bca runtime=7 zero_points=dst:common:-2
--resampling --alg=linear ic3ih4oh5
    resampling shape=2x3x4x4:2x3x5x5 alg=linear dir=fwd_train layout=abx:any
./benchdnn --engine=cpu -v1 --mode=C --shuffle --group=2 '3x4_n"name"'
    shuffle shape=3x4 dir=fwd_train group=2 layout=abx:any
--softmax --alg=softmax_log --dir=BWD_D --stag=axb 3x4x5
    softmax shape=3x4x5 alg=logsoftmax axis=1 dir=bwd_data layout=axb
--sum --sdt=f32:s8:u8 --ddt=s32 --dtag=any --scales=2 3x4
    sum shape=3x4 dtype=f32:s8:u8:s32 layout=abx:any weights=2:2:2
"""


@pytest.mark.parametrize(("line", "expected"), table(MEANINGS))
def test_a_line_means_the_case_that_benchdnn_creates(line, expected):
    (task,) = line_tasks(line)
    assert (task.skip_reason, task.text) == ("", str(parse_case(expected)))


SKIPS = """
--matmul --skip-impl=ref,jit --engine=gpu 3x4:4x5
    does not model --engine=gpu
--matmul --attr-fpmath=f16 3x4:4x5
    does not model --attr-fpmath=f16
--matmul --attr-scales=dst:dynamic_fp 3x4:4x5
    does not model the mask dynamic_fp
--matmul --runtime_dims_masks=1:0 3x4:4x5
    run-time sizes with the tag any as invalid
--matmul --dt=f64 3x4:4x5
    f64
--softmax --attr-fpmath=bf16 3x4
    does not model --attr-fpmath for this driver
--eltwise --dir=BWD_D --inplace=true 3x4
    as invalid
--pool --alg=avg_np ic3iw4ow7kw2pw2
    as invalid
--sum --inplace=true 3x4
    as invalid
--graph
    no counterpart of benchdnn's graph driver
"""


@pytest.mark.parametrize(("line", "reason"), table(SKIPS))
def test_what_cannot_run_is_skipped_by_name_under_its_own_line(line, reason):
    (task,) = line_tasks(line)
    assert reason in task.skip_reason
    assert task.text == line


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("--softmax --sdt=f32,bf16 --axis=0,1 3x4 3x4 --sdt= 5x6 --reset 7x8", 11),
        ("--matmul --bia-dt=undef,f32 --bia_mask=1,2,3 --attr-post-ops=,relu 3x4:4x5", 8),
        ("--conv --match=oh3kh3[^0-9] ic1oc1_ih5kh3 ic1oc1_ih35kh33 --reset ic1oc1ih1kh1", 2),
        ("--softmax --match=a+b 3x4_na+b 3x4_naab", 1),
        (r"--softmax '--match=a\+b\|^c' 3x4_nab 3x4_naab 3x4_nc", 2),
        ("--softmax --axis=0,1 3x4 --eltwise 3x4 --brgemm --alg=x l1 l2 --sum 3", 5),
    ],
)
def test_options_stick_and_multiply(line, count):
    assert len(line_tasks(line)) == count


def test_files_share_their_options_with_those_they_include(tmp_path):
    files = {
        "softmax/mine": "--axis=0, \\\n  1 # two\n--batch=shapes 9x9 --batch=shapes\n",
        "softmax/shapes": '# a comment \\\n3x\\\n4_n"first" --axis=\n',
    }
    tasks = file_tasks(write(tmp_path, files))
    assert [task.name for task in tasks] == ["first", "first", "", "first"]
    assert ["axis=0" in task.text for task in tasks] == [True, False, False, False]


@pytest.mark.parametrize(
    "files",
    [
        {"test_softmax_mine": "3x4"},
        {"my-softmax-shapes.txt": "3x4"},
        {"softmax/like_sum": "3x4"},
        {"sum/repro": "--softmax 3x4"},
        {"softmax/saved_on_windows": b"\xef\xbb\xbf# caf\xe9\r\n\t3x\\\r\n4 \r\n"},
    ],
)
def test_the_driver_comes_from_the_file_its_folder_or_its_name(tmp_path, files):
    assert file_tasks(write(tmp_path, files)) == line_tasks("--softmax 3x4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("--dtt=f32", "did you mean '--dt'"),
        ("--dt f32", "needs `=`"),
        ("--dt=f32,", "unknown type ''"),
        ("--dt=f32:f32", "needs 1 or 3 values"),
        ("--stag=aBcd", "not a tag"),
        ("--attr-post-ops=rleu", "did you mean 'relu'"),
        ("--attr-scales=wei:per_oc:0.5", "unknown type '0.5'"),
        ("--match=\\(", "not a regular expression"),
        ("--convolution", "did you mean '--conv'"),
        ("ic3oc4ih5", "needs kh above 0"),
        ("ic3oc4ih2kh5", "leaves no output"),
        ("ic3oc4ih5kh3q1", "at 'q1'"),
        ("--stag=abx --strides=1x1x1:: ic3oc4iw5kw3", "both the tag abx and --strides"),
        ("--batch=missing", "no such file"),
        ("--batch=outer", "includes itself: outer -> inner -> outer"),
        ("driver: conv", "ends in .yaml"),
        (f"--mb={'1,' * 1000}1 --alg={'auto,' * 1000}auto ic1oc1iw1kw1", "more than 1,000,000"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_has_its_file_and_line(tmp_path, text, cause):
    path = write(tmp_path, {"conv/outer": "--batch=inner", "conv/inner": f"# one\n\n{text}\n"})
    with pytest.raises(BadInput) as error:
        file_tasks(path)
    assert str(error.value).startswith(f"{path.with_name('inner')}:3: ")
    assert cause in str(error.value)


def test_includes_that_multiply_without_a_case_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("opval.batch.benchdnn.script._MAX_INCLUDES", 1000)
    files = {f"sum/{n}": f"--batch={n + 1} --batch={n + 1}" for n in range(60)} | {"sum/60": ""}
    with pytest.raises(BadInput, match="or 1,000 times"):
        file_tasks(write(tmp_path, files))


def test_batch_dir_gives_names_their_files(tmp_path):
    files = {
        "softmax/test_softmax_smoke": "--dir=FWD_I 3x4 3x4",
        "softmax/test_softmax_ci": "--batch=shapes",
        "softmax/shapes": "--dir=FWD_I 5x6",
        "matmul/smoke.yaml": "cases: ['matmul shape=2x3:3x4']",
        "brgemm/test_brgemm_smoke": "--bs=1 4x4:4x4",
    }
    write(tmp_path, files)
    flags = "--engine=cpu", "--test=", "--jobs=0", f"--batch-dir={tmp_path}"
    done = opval_with_records(*flags, "--batch=all,softmax/ci,graph")
    assert (done.code, done.totals, len(done.cases)) == (0, (3, 0, 2), 6)
    assert "[ SKIP ] graph smoke (opval has no counterpart" in done.out
    assert opval(*flags, "--batch=conv").code == 2  # never the shipped one instead
    included = tmp_path / "softmax/shapes"
    assert opval(*flags, "--batch=softmax/ci", f"--jsonl={included}").code == 2
    assert included.read_text() == files["softmax/shapes"]


def test_benchdnn_syntax_needs_an_engine_to_be_named(tmp_path):
    path = write(tmp_path, {"softmax/test_softmax_smoke": "3x4"})
    for flag in ("--case=--softmax 3x4", f"--batch={path}", "--batch=all"):
        done = opval("--test=", f"--batch-dir={tmp_path}", flag)
        assert (done.code, "--engine=onednn" in done.err) == (2, True)


def test_planning_imports_neither_numpy_nor_yaml():
    code = (
        "import sys; from opval.planning.selection import Selection;"
        "Selection(cases=['--conv ic1oc1ih1kh1']).groups();"
        "sys.exit(bool({'numpy', 'yaml'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0


@pytest.mark.skipif(not UPSTREAM.is_dir(), reason="oneDNN's batch files are not beside the project")
def test_upstream_smoke_batches_expand_as_in_benchdnn():
    groups = Selection(tests=[], batches=["all"], batch_dir=UPSTREAM).groups()
    assert {group.name.split()[0]: len(group.tasks) for group in groups} == SMOKE_COUNTS
    tasks = [task for group in groups for task in group.tasks]
    assert len(tasks) == 4574
    assert not [task for task in tasks if "does not model" in task.skip_reason]
    assert all(str(parse_case(task.text)) == task.text for task in tasks if not task.skip_reason)


LINES = [line for line, _ in table(MEANINGS) + table(SKIPS)]
PIECES = [*"0129x:,+=_-.n '\\[", "99999999999999", "1e99", "²", "any", "undef", "aBx8b", "per_oc"]
PIECES += sorted({word for line in LINES for word in line.replace("=", "= ").split()})
MODELS = list(filter(None, map(modelled, driver_names())))
PIECES += sorted({f" --{name}=" for model in MODELS for name in model.options})


@settings(max_examples=1000)
@given(
    st.sampled_from(LINES),
    st.integers(2, 100),
    st.integers(0, 5),
    st.lists(st.sampled_from(PIECES), max_size=3),
)
def test_a_damaged_line_gives_cases_or_a_plain_error(line, start, length, pieces):
    tasks = []
    with suppress(BadInput):
        tasks = line_tasks(line[:start] + "".join(pieces) + line[start + length :])
    for task in tasks:
        assert task.skip_reason or str(parse_case(task.text)) == task.text
