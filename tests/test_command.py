"""The command line's contract: selection, output and exit codes."""

import os
import pty
import shlex
import subprocess
import sys

import pytest
from support.command import COMMAND, case_flags, environment, opval, opval_with_records
from support.misbehaving import DECLINE, WRONG, case
from support.misbehaving import __file__ as plugin

from opval import __version__

MISBEHAVING = [f"--plugin={plugin}", "--engine=misbehaving"]


def listed(*arguments):
    lines = opval("--list", *arguments).out.splitlines()
    return [line for line in lines if line and not line.endswith(":")]


def test_the_main_job():
    run = opval_with_records("--batch=all")
    assert run.code == 0, run.out
    assert run.out.startswith(f"opval {__version__}, engine cpu: NumPy ")
    assert "[ RUN  ] matmul smoke\n[  OK  ] matmul smoke\n" in run.out
    assert "[ SKIP ] test_copy_buffer (buffer tests need an engine with device memory)" in run.out
    assert run.totals == (run.out.count("[  OK  ]"), 0, 3)
    assert {record["status"] for record in run.cases} == {"passed"}
    assert any("threads=" in record["case"] for record in run.cases)


def test_the_examples_of_onednn_test_select_the_same_things():
    tests = listed("--test=all")
    assert listed("--benchdnn=matmul,conv,eltwise") == [
        *tests,
        *("matmul smoke", "conv smoke", "eltwise smoke"),
    ]
    assert listed("--test=", "--benchdnn=matmul") == ["matmul smoke"]
    assert opval("--filter=*matmul*").totals == (sum("matmul" in name for name in tests), 0, 0)
    assert "checks NumPy" in opval("--test=", "--benchdnn=softmax").err


def test_selection():
    named = ["--test=test_matmul,test_conv", "--test=test_softmax"]
    assert listed(*named) == ["test_conv", "test_matmul", "test_softmax"]
    assert listed(*named, "--exclude=*conv*", "--exclude=*max") == ["test_matmul"]
    assert listed("--test=", "--batch=all", "--filter=conv") == ["conv smoke"]
    assert listed("--batch=conv", "--filter=nothing") == ["conv smoke"]
    assert listed("--case=softmax shape=2x2 axis=1") == ["softmax shape=2x2"]
    assert listed("-v", "--batch=matmul", "--match=compared*") == [
        "matmul smoke",
        "  matmul shape=4x8:8x19 post_ops=ge:f32:2",
    ]


def test_listing_needs_neither_a_library_nor_numpy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--list", "-v", "--engine=onednn"]
    done = subprocess.run([*command, "--library=/missing"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "  matmul shape=" in done.stdout
    assert " numpy" not in done.stderr


def test_listing_names_every_shipped_batch():
    assert {"matmul smoke", "matmul/full", "matmul/llm"} <= {*opval("--list").out.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--engine=onedn"], "did you mean 'onednn'"),
        (["--batch=matmull"], "did you mean 'matmul'"),
        (["--test=test_matmull"], "did you mean 'test_matmul'"),
        (["--bach=matmul"], "--batch"),
        (["--batch=missing.yaml"], "missing.yaml: no such file"),
        (["--case=matmul shape=2x3:4x5"], "3 columns"),
        (["--jsonl=/missing/report.jsonl"], "/missing, which is not a folder"),
        (["--known-failures=missing.yaml"], "missing.yaml: No such file"),
        (["--library=/some/libdnnl.so"], "takes no --library"),
        (["--engine=onednn", "--library=/missing.so"], "/missing.so is not a file"),
        (["--engine=onednn", f"--library={__file__}"], "cannot be loaded"),
        (["--engine=gpu", "--library=/missing.so"], "no GPU runtime"),
    ],
)
def test_bad_usage_exits_2_before_anything_runs(arguments, message):
    run = opval(*arguments)
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def test_a_report_never_replaces_a_batch_and_survives_a_refused_run(tmp_path):
    batch = tmp_path / "b.yaml"
    batch.write_text(content := "cases: [softmax shape=2x2]")
    assert opval(f"--batch={batch}", f"--jsonl={batch}").code == 2
    assert opval("--engine=onednn", "--library=/missing", f"--jsonl={batch}").code == 2
    assert batch.read_text() == content


@pytest.mark.parametrize(
    "arguments",
    [
        ["--test="],
        ["--test=*_buffer"],
        ["--match=nothing"],
        [*MISBEHAVING, "--case", case(DECLINE)],
    ],
)
def test_checking_nothing_is_not_a_success(arguments):
    run = opval(*arguments)
    assert run.code == 5
    assert "nothing was checked" in run.out


def test_fail_on_skip():
    cases = [*MISBEHAVING, *case_flags(case(1), case(DECLINE))]
    assert opval(*cases, "--fail-on-skip=matmul*").code == 0
    run = opval(*cases, "--fail-on-skip=*this chip")
    assert (run.code, run.totals) == (1, (1, 1, 0))


def test_a_failure_is_a_bug_report_that_replays():
    run = opval_with_records(*MISBEHAVING, "-q", "--seed=7", *case_flags(case(1), case(WRONG)))
    assert (run.code, run.totals) == (1, (1, 1, 0))
    assert "engine misbehaving: NumPy 1.2.3" in run.out
    assert "mismatch on the exact fill: 1 of 105 elements of dst are wrong, in [5]" in run.out
    assert "printed: buffered words" in run.out
    assert "[  OK  ]" not in run.out
    record = run.cases[1]
    assert (record["status"], record["fault"], record["driver"]) == (
        "failed",
        "mismatch",
        "eltwise",
    )
    assert f"replay:  {record['replay']}\n" in run.out
    again = opval_with_records(*shlex.split(record["replay"])[1:])
    assert again.cases[0]["failures"] == record["failures"]


def test_fail_fast():
    run = opval_with_records(*MISBEHAVING, "--fail-fast", *case_flags(*map(case, [1, WRONG, 2, 3])))
    assert (run.code, run.totals) == (1, (1, 1, 0))
    assert [record["status"] for record in run.cases] == ["passed", "failed"]


def test_output_is_the_same_for_any_number_of_jobs():
    arguments = ["-v", "--test=test_softmax,test_copy_buffer", "--batch=binary", "--match=*f16*"]
    (output,) = {opval(*arguments, f"--jobs={jobs}").out for jobs in (0, 1, 3)}
    assert output.count("  [  OK  ] ") > 50


def test_the_engine_may_come_from_the_environment():
    run = opval(f"--plugin={plugin}", "--case", case(1), OPVAL_ENGINE="misbehaving")
    assert "engine misbehaving" in run.out


def test_engines_says_why_one_is_unavailable():
    run = opval("engines", "--library=/missing.so")
    assert run.code == 0
    assert "cpu      NumPy" in run.out
    assert "onednn   unavailable: /missing.so is not a file" in run.out


def test_help_and_version():
    assert "--known-failures" in opval("-h").out
    assert opval("--version").out == f"opval {__version__}\n"


def test_a_terminal_gets_colour_and_a_progress_bar():
    screen, terminal = pty.openpty()
    variables = environment(TERM="xterm", NO_COLOR="", COLUMNS="100")
    subprocess.run([*COMMAND, "--case", case(9)], stdout=terminal, env=variables, check=True)
    shown = os.read(screen, 2**16).decode()
    os.close(screen)
    os.close(terminal)
    assert "\x1b[32m[  OK  ]" in shown
    assert "1/1" in shown
