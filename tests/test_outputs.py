"""No output destroys an input, and one that cannot be written says so."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.command import COMMAND, environment, opval, read_records

CASE = "--case=softmax shape=3"
needs_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@pytest.fixture
def folder(tmp_path):
    for name in ("x.npy", "y.npy"):
        np.save(tmp_path / name, np.ones(3, np.float32))
    (tmp_path / "b.yaml").write_text("cases: [eltwise shape=3 alg=abs inputs=x.npy golden=y.npy]")
    (tmp_path / "hard").hardlink_to(tmp_path / "b.yaml")
    (tmp_path / "soft").symlink_to("y.npy")
    return tmp_path


@pytest.mark.parametrize(
    "flag",
    [
        "--jsonl=hard",
        "--html=soft",
        "--junit=x.npy",
        "--jsonl=y.npy",
        "--write-known-failures=hard",
    ],
)
def test_a_report_replaces_no_input(folder, flag):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    run = opval("-j0", "--test=", "--batch=b.yaml", flag, cwd=folder)
    assert (run.code, "is also read by this run" in run.err) == (2, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_explore_keeps_earlier_findings_and_other_batches(tmp_path):
    def explore(text):
        (out := tmp_path / "found.yaml").write_text(text)
        run = opval("explore", "-j0", "--driver=softmax", "--count=2", f"--out={out}")
        assert out.read_text() == text
        return run.code

    assert explore('version: 1\ncases:\n  # it crashed\n  - "softmax shape=3"\n') == 0
    assert explore("driver: softmax\ncases: [{shape: 3}]\n") == 2


def shell(redirection, *arguments, cwd=None):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment(), cwd=cwd)


def test_a_closed_standard_output_loses_no_report(tmp_path):
    done = shell(">&-", CASE, "--jsonl=r.jsonl", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert [r["type"] for r in read_records(tmp_path / "r.jsonl")] == ["run", "case", "summary"]


@needs_full_disk
@pytest.mark.parametrize("flag", ["jsonl", "junit", "html"])
def test_a_full_disk_names_the_report(flag):
    run = opval("-j0", CASE, f"--{flag}=/dev/full")
    assert (run.code, run.err) == (2, "opval: /dev/full: No space left on device\n")


@needs_full_disk
@pytest.mark.parametrize("arguments", [["-j0", CASE], ["--list"], ["compare", "x.npy", "y.npy"]])
def test_a_full_disk_names_standard_output(folder, arguments):
    done = shell(">/dev/full", *arguments, cwd=folder)
    assert (done.returncode, done.stderr) == (
        2,
        "opval: standard output: No space left on device\n",
    )
