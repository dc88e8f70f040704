"""Capturing PyTorch programs, and checking the batches that come of it."""

import subprocess

import pytest
import yaml
from support.command import COMMAND, ROOT, environment, opval, opval_with_records
from support.engines import check

from opval import BadInput, EngineOptions, capture_torch
from opval.batch.yaml_batch import read_batch
from opval.known.lists import shipped_list
from opval.known.matching import KnownFailures
from opval.registry import engines
from opval.results import Status

torch = pytest.importorskip("torch", reason="PyTorch is not installed")

from support.torch_models import Residual, train_one_step  # noqa: E402


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my model.yaml"


def replay(out):
    """Each entry's name and result."""
    engine = engines["torch"](EngineOptions())
    known = KnownFailures([shipped_list("torch")], engine.info)
    results = [(name, check(str(case), engine)) for name, case in read_batch(out)]
    for _, result in results:
        known.mark(result)
    return results


def entries(out):
    return yaml.safe_load(out.read_text())["cases"]


@pytest.mark.parametrize("values", [False, True])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("model", ["resnet", "gpt", "llama"])
def test_a_training_step_is_covered_without_a_false_alarm(out, monkeypatch, model, dtype, values):
    # Only some CPUs have oneDNN's bf16 kernels, and their health is not what is tested here.
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", dtype is torch.float32)
    with capture_torch(out, values=values) as workload:
        train_one_step(model, dtype)
    assert workload.share >= 0.95
    assert all(("inputs" in entry) == values for entry in entries(out))
    fine = (Status.PASSED, Status.KNOWN)
    assert [(r.task.text, r.failure) for _, r in replay(out) if r.status not in fine] == []


def test_a_fault_that_only_one_layers_data_shows_is_named(out, monkeypatch):
    model = Residual()
    with torch.no_grad():
        model.convs[1].weight[0, 0, 0, 0] = 9
    with capture_torch(out, values=True):
        model(torch.randn(2, 3, 20, 20)).sum().backward()
    real = torch.convolution
    monkeypatch.setattr(torch, "convolution", lambda x, w, *rest: real(x, w.clamp(max=8), *rest))
    failed = [name for name, result in replay(out) if result.status is Status.FAILED]
    assert failed[0] == "Residual.convs.1"
    assert set(failed) <= {"Residual.convs.1", "Residual.convs.1 (backward)"}


def test_entries_name_their_modules_and_count_their_calls(out):
    with capture_torch(out):
        train_one_step("resnet", torch.float32)
    convs = [(e["name"], e.get("dir"), e["calls"]) for e in entries(out) if e["driver"] == "conv"]
    backward = ", ".join(f"Residual.convs.{n} (backward)" for n in (2, 1, 0))
    assert convs == [
        ("Residual.stem.0", None, 1),
        ("Residual.convs.0, Residual.convs.1, Residual.convs.2", None, 3),
        (backward, "bwd_data", 3),
        (backward, "bwd_weights", 3),
        ("Residual.stem.0 (backward)", "bwd_weights", 1),
    ]


def test_a_layer_that_is_one_operator_is_recorded_by_its_parts(out):
    layer = torch.nn.TransformerEncoderLayer(32, 4, 64, batch_first=True).eval()
    with torch.no_grad():
        expected = layer(x := torch.randn(2, 7, 32))
        with capture_torch(out):
            assert layer(x).equal(expected)
    assert {entry["driver"] for entry in entries(out)} >= {"matmul", "softmax", "lnorm"}


def test_values_stay_within_their_limit_and_replace_older_ones(out, capsys):
    folder = out.with_suffix(".values")
    for _ in range(2):
        with capture_torch(out, values=True, values_limit=1):
            for size in (200_000, 200_001, 9):
                torch.randn(size).exp()
        (folder / "notes.txt").touch()
    assert ["inputs" in entry for entry in entries(out)] == [True, False, True]
    assert "1 cases run on opval's own data" in capsys.readouterr().err
    assert len([*folder.iterdir()]) == 3
    assert sorted(out.parent.iterdir()) == [folder, out]


def test_a_file_where_the_values_go_is_refused_and_kept(out):
    (path := out.with_suffix(".values")).write_text("mine")
    with pytest.raises(BadInput, match="is not a folder"), capture_torch(out, values=True):
        pass
    assert path.read_text() == "mine"


def test_a_long_loop_adds_calls_but_no_entries(out):
    with capture_torch(out, values=True):
        for _ in range(50):
            torch.randn(9).exp()
    assert [entry["calls"] for entry in entries(out)] == [1, 1, 1, 47]


def test_a_program_that_fails_leaves_the_older_capture(out):
    with capture_torch(out, values=True):
        torch.randn(9).exp()
    before = {path: path.read_bytes() for path in out.parent.rglob("*") if path.is_file()}
    with pytest.raises(KeyError), capture_torch(out, values=True):
        raise KeyError(torch.randn(9).tanh())
    assert before == {path: path.read_bytes() for path in out.parent.rglob("*") if path.is_file()}


def test_the_command_runs_a_script_and_its_batch_can_be_moved(tmp_path):
    (tmp_path / "here").mkdir()
    script = ROOT / "tests/support/torch_models.py"
    flags = f"--out={tmp_path}/here/m.yaml", "--torch", "--values"
    run = opval("capture", *flags, "--", str(script), "resnet", "float32")
    assert run.code == 0, run.err
    assert "nll_loss_forward: no driver has it" in run.err
    (tmp_path / "here").rename(tmp_path / "there")
    run = opval_with_records("--test=", "--jobs=0", f"--batch={tmp_path}/there/m.yaml")
    assert {record["status"] for record in run.cases} == {"passed"}


def test_the_command_gives_the_scripts_status_and_traceback(tmp_path, out):
    (script := tmp_path / "s.py").write_text("import torch\ntorch.ones(3).exp()\n1 / 0\n")
    words = [*COMMAND, "capture", f"--out={out}", "--torch", "--", script]
    run = subprocess.run(words, capture_output=True, text=True, env=environment())
    assert (run.returncode, len(entries(out))) == (1, 1)
    assert "ZeroDivisionError" in run.stderr
    assert "runpy" not in run.stderr


def test_a_script_can_catch_ctrl_c_and_its_garbage_is_collected(tmp_path, out):
    (script := tmp_path / "s.py").write_text(
        "import os, signal\n"
        "class Saver:\n"
        "    def __del__(self, write=os.write): write(1, b'saved')\n"
        "try: signal.raise_signal(signal.SIGINT)\n"
        "except KeyboardInterrupt: circle = [Saver()]; circle.append(circle)\n"
    )
    run = opval("capture", f"--out={out}", "--torch", "--", script)
    assert (run.code, run.out) == (0, "saved")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--values -- true", "--values needs --torch"),
        ("--torch --values-limit=1 -- x.py", "--values-limit needs --values"),
        ("--torch -- python x.py", "python is no Python script"),
    ],
)
def test_bad_requests_are_refused(out, words, message):
    run = opval("capture", f"--out={out}", *words.split())
    assert (run.code, message in run.err) == (2, True)
