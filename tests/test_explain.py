"""`opval explain`."""

import re
import shlex

import pytest
from support import flawed, imprecise, misbehaving
from support.command import case_flags, opval

import opval as api
from opval.checking.assumptions import assumptions
from opval.explain.arithmetic import fitting_arithmetic
from opval.explain.tester import Tester as CaseTester
from opval.ops.common.case import parse_case
from opval.planning.selection import case_task
from opval.planning.settings import Settings
from opval.report.explanation import code_block, code_span
from opval.runner.executor import open_executor

FLAWED = [f"--plugin={flawed.__file__}", "--engine=flawed"]
MISBEHAVING = [f"--plugin={misbehaving.__file__}", "--engine=misbehaving"]
CORRUPTS = "binary shape=3x37:3x37 alg=mul dtype=bf16 post_ops=tanh+relu"
PRODUCT = "matmul shape=20x300:300x20"


def test_a_failure_is_shrunk_and_written_up(tmp_path):
    done = opval("explain", CORRUPTS, *FLAWED, f"--out={tmp_path / 'new'}")
    assert done.code == 1
    assert "opval: shrinking" in done.err
    for text in (done.out, (tmp_path / "new" / "report.md").read_text()):
        assert "--case='binary shape=17:1 alg=add post_ops=relu'" in text
        assert re.search("needs post_ops=relu +without it: passes", text)
        assert "does not need dtype=bf16" in text
        assert "Nothing else ran this case" in text


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([misbehaving.case(1)], 0, "passes"),
        ([misbehaving.case(misbehaving.DECLINE)], 5, "declined: not on this chip"),
        ([misbehaving.case(misbehaving.ABORT)], 1, "killed by SIGABRT"),
        ([], 2, "give either a case"),
        (["eltwize shape=1"], 2, "eltwise"),
        ([misbehaving.case(1), "--match=*"], 2, "--match goes with --from"),
    ],
)
def test_exit_status(arguments, code, words):
    done = opval("explain", *MISBEHAVING, *arguments)
    assert (done.code, words in done.out + done.err) == (code, True), done.out + done.err


def test_a_known_failure_is_named_and_shrunk_past_its_entry(tmp_path):
    known = tmp_path / "known.yaml"
    opval(*FLAWED, f"--case={CORRUPTS}", f"--write-known-failures={known}")
    done = opval("explain", CORRUPTS, *FLAWED, f"--known-failures={known}")
    assert done.code == 1
    assert f"known failure: {CORRUPTS}" in done.out
    assert "binary shape=17:1 alg=add post_ops=relu" in done.out


def test_a_saved_report_gives_one_case_for_each_cause(tmp_path):
    report, out = tmp_path / "run.jsonl", tmp_path / "out"
    cases = CORRUPTS, CORRUPTS.replace("37", "39"), "shuffle shape=2x6 group=3", "sum shape=2"
    opval(*FLAWED, *case_flags(*cases), f"--jsonl={report}")
    assert opval("explain", f"--from={report}", f"--out={out}").code == 1
    links = re.findall(r"\]\((.*?)\)", (out / "report.md").read_text())
    assert sorted(link[3:] for link in links) == ["binary/report.md", "shuffle/report.md"]
    assert all((out / link).is_file() for link in links)
    matched = opval("explain", f"--from={report}", "--match=shuffle*")
    assert (matched.code, "binary" in matched.out) == (1, False)
    assert opval("explain", f"--from={report}", "--match=conv*").code == 2


def test_the_command_in_a_failure_report_shows_that_failure_again():
    cases = map(misbehaving.case, [misbehaving.DAMAGE, misbehaving.AFTER_ONE])
    run = opval(*MISBEHAVING, "--jobs=1", "--seed=4", *case_flags(*cases))
    done = opval(*shlex.split(re.search("explain: opval (.*)", run.out)[1]))
    assert (done.code, "seed 4" in done.out, "fails after" in done.out) == (1, True, True)


@pytest.mark.parametrize(
    ("case", "conclusion"),
    [
        ("eltwise shape=9 alg=abs", "1 of 1 agrees with opval, which points at the kernel"),
        ("eltwise shape=9 alg=square", "None agrees with opval"),
    ],
)
def test_other_implementations_give_opinions(case, conclusion):
    done = opval("explain", case, f"--plugin={imprecise.__file__}", "--engine=two", "--impl=fast")
    assert "implementation slow" in done.out
    assert conclusion in " ".join(done.out.split())


def test_onednn_gives_every_kind_of_opinion(libdnnl):
    """Its relu drops NaN, which --strict does not accept."""
    flags = "--engine=onednn", "--strict", "--isa=avx", "--threads=2", *[f"--library={libdnnl}"] * 2
    done = opval("explain", "eltwise shape=64 alg=relu", *flags)
    if done.code == 2:
        pytest.skip("this processor has no AVX")
    for source in ("implementation ref", "instruction set sse41", "threads 1", "library 3."):
        assert f"\n  {source}" in done.out
    assert "if relu loses NaN" in done.out


@pytest.mark.parametrize(
    ("engine", "case", "says", "declaration"),
    [
        ("tf32", PRODUCT, "the inputs are truncated to tf32", "fpmath=tf32"),
        ("bf16_inputs", PRODUCT, "the inputs are rounded to bf16", "fpmath=bf16"),
        ("half_sums", f"{PRODUCT} dtype=f16", "are kept in f16", "truncates_after=11"),
        ("truncates", f"{PRODUCT} dtype=bf16", "the result is truncated to bf16", ""),
        ("pairs", f"{PRODUCT} dtype=u8:s8:s32", "saturate in 16 bits", "weight_limit=64"),
        ("twice", "cast shape=4000 dtype=f32:bf16", "rounded twice: to f16", ""),
        ("saturates", "cast shape=4000 dtype=f32:f16", "saturates", "casts_only_in_range"),
        ("flushes", "eltwise shape=1000 alg=abs", "flushed to zero", "flushes="),
        ("rough", "eltwise shape=1000 alg=tanh", "relative error up to 2^-14", "Accuracy("),
        ("drops_a_term", PRODUCT, None, ""),
    ],
)
def test_the_arithmetic_is_named(engine, case, says, declaration):
    with open_executor(Settings(engine, plugins=(imprecise.__file__,), jobs=0)) as executor:
        tester = CaseTester(executor)
        fit = fitting_arithmetic([tester.run(case_task("", parse_case(case)))], tester).fits[0]
    assert says in fit.says if says else not fit.says
    assert declaration in fit.declaration if declaration else not fit.declaration


def test_each_declaration_is_python_for_itself():
    for each in assumptions(parse_case(f"{PRODUCT} dtype=u8:s8:f16 post_ops=tanh")).values():
        if each.arithmetic:
            assert eval(each.declaration, {"opval": api}) == api.Arithmetic(**each.arithmetic)


def test_others_text_stays_text_in_markdown():
    assert code_block(["```", "<b>\x1b"]) == "````text\n```\n<b>\\x1b\n````"
    assert code_span("a`b\n# c") == "`` a`b\\n# c ``"
