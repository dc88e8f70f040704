"""The list of PyTorch's defects agrees with the library, and with witnesses outside the engine."""

import subprocess
import sys
from dataclasses import replace

import pytest
from support.command import ROOT, case_flags, opval_with_records
from support.engines import Altered, check

from opval.known.lists import shipped_list
from opval.known.matching import KnownFailures
from opval.known.versions import version_of
from opval.results import EngineInfo, Status

torch = pytest.importorskip("torch", reason="PyTorch is not installed")

LIST = shipped_list("torch")
VERSION = version_of(torch.__version__)
# They are in oneDNN's kernels for AVX-512, which no setting can bring to another CPU.
NEEDS = {"gelu-erf-overflow": "avx512_vl", "conv-bf16-neighbour-leak": "avx512_bf16"}

devices = pytest.mark.parametrize("device", ["cpu", "cuda"])


def entries_of(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no NVIDIA card")
    if LIST.met[""] < VERSION:
        pytest.skip("this PyTorch is newer than the list")
    has = torch.cpu.get_capabilities()
    return [
        entry
        for entry in LIST.entries
        if entry.name.startswith("cuda") == (device == "cuda")
        and (entry.name not in NEEDS or has[NEEDS[entry.name]])
    ]


def present(entries):
    return {entry.name for entry in entries if VERSION in entry.forms[0].releases}


@devices
def test_each_example_shows_its_defect_until_it_is_fixed(device):
    entries = entries_of(device)
    flags = case_flags(*(entry.example for entry in entries))
    run = opval_with_records("--engine=torch", f"--device={device}", "--jobs=1", *flags)
    assert run.code == 0, run.out
    records = {record["case"]: record for record in run.cases}
    entries = [e for e in entries if "has no avx2" not in records[e.example].get("reason", "")]
    assert present(entries) == {
        entry.name
        for entry in entries
        if entry.name in [each["known"] for each in records[entry.example].get("failures", [])]
    }


@devices
def test_plain_pytorch_shows_each_defect_until_it_is_fixed(device):
    entries = entries_of(device)
    command = [sys.executable, "-P", ROOT / "tests/support/torch_witnesses.py", device]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {entry.name for entry in entries} & {*shown} == present(entries)


@pytest.mark.parametrize("entry", LIST.entries, ids=lambda entry: entry.name)
def test_an_entry_is_documented(entry):
    assert entry.why and entry.evidence
    assert f"`{entry.name}`" in (ROOT / "docs/torch.md").read_text()


@pytest.mark.parametrize(
    "entry",
    [entry for entry in LIST.entries if "16-bit" in entry.name or "rounds" in entry.name],
    ids=lambda entry: entry.name,
)
def test_an_entry_about_rounding_does_not_excuse_zeros(entry):
    def zeros(run, buffers):
        run(buffers)
        for role in buffers:
            if role == "dst" if "dir=bwd" not in entry.example else role.startswith("diff_"):
                buffers[role].bytes[:] *= role == "diff_dst"

    result, form = check(entry.example, Altered(run=zeros)), entry.forms[0]
    anywhere = replace(form, patterns={"fault": form.patterns["fault"]})
    known = replace(LIST, entries=[replace(entry, forms=[anywhere])])
    KnownFailures([known], EngineInfo("torch", "PyTorch", "2.11.0", "")).mark(result)
    assert result.status is Status.FAILED
    assert not any(failure.known for failure in result.failures if failure.fill == "random")
