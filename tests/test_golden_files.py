"""Cases whose tensors are files, and failures saved as such cases."""

from contextlib import closing

import numpy as np
import pytest

from opval.batch.yaml_batch import read_batch
from opval.errors import BadInput
from opval.judge.verify import verify
from opval.ops.common.case import parse_case
from opval.report.dump import MOST_DUMPED, Dumps
from tests.support.command import opval_with_records
from tests.support.engines import Altered, check, faults

ENTRY = "{driver: cast, shape: 2x3, dtype: 'f32:s32', rounding: rint, %s}"
SOURCE = np.float32([[0.5, 1.5, -2.5], [3.2, 100.7, -7]])
SHIFTED = Altered(compute=lambda real, inputs: np.roll(real(inputs), 1))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "my data+%20, é").mkdir()
    SOURCE.tofile(folder / "x 1.bin")
    np.save(folder / "golden.npy", np.int32([[0, 2, -2], [3, 101, -7]]))
    np.int32([0, 2, -2, 3, 100, -7]).tofile(folder / "near.bin")
    return folder


def only_case(folder, keys, **options):
    (folder / "batch.yaml").write_text(f"cases:\n  - {ENTRY % keys}\n")
    ((_, case),) = read_batch(folder / "batch.yaml", **options)
    assert parse_case(str(case)) == case
    return str(case)


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ("golden: golden.npy", "passed"),
        ("golden: {dst: near.bin}", "failed"),
        ("golden: near.bin, atol: 1", "passed"),
        ("golden: near.bin, ulp: 1", "passed"),
        ("golden: near.bin, rtol: 1e-2", "passed"),
        ("golden: near.bin, rtol: 9e-3", "failed"),
    ],
)
def test_golden_files_are_exact_unless_a_tolerance_is_given(folder, keys, status):
    assert check(only_case(folder, f"inputs: {{src: x 1.bin}}, {keys}")).status == status


@pytest.mark.parametrize(
    ("value", "status"),
    # Sums that may overflow on the way may be anything, which proves nothing.
    [(0.1, "passed"), (1e-30, "passed"), (np.nan, "passed"), (3e38, "skipped")],
)
def test_inputs_alone_are_judged_by_the_reference(tmp_path, value, status):
    np.full(2048, value, np.float32).tofile(path := tmp_path / "x.bin")
    assert check(f"matmul shape=2x1024:1024x2 inputs=src:{path}+wei:{path}").status == status


def test_a_failure_on_given_inputs_is_not_called_special(folder):
    result = check(only_case(folder, "inputs: x 1.bin"), SHIFTED)
    assert ([failure.fill for failure in result.failures], result.severity) == ([None], "wrong")


def test_a_golden_case_is_poisoned_and_guarded_like_any_other(folder):
    text = only_case(folder, "inputs: x 1.bin, golden: golden.npy")
    assert faults(check(text, Altered(run=lambda real, buffers: None))) == {"None": "unwritten"}


def test_the_golden_folder_replaces_the_batchs_except_after_a_dot(folder, tmp_path):
    SOURCE.tofile(tmp_path / "here.bin")
    text = only_case(tmp_path, "inputs: ./here.bin, golden: golden.npy", golden_dir=str(folder))
    assert check(text).status == "passed"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("inputs: short.bin, golden: near.bin", "has 23 bytes, but 2x3 f32 needs 24"),
        ("inputs: x 1.bin, golden: long.bin", "has 28 bytes, but 2x3 s32 needs 24"),
        ("inputs: x 1.bin, golden: lost.bin", "no such file, so 0 bytes where dst needs 24"),
        ("inputs: golden.npy, golden: near.bin", "holds s32, but src is one tensor of f32"),
        ("inputs: turned.npy, golden: near.bin", "has shape 3x2, but 2x3 is needed"),
        ("inputs: {wei: x 1.bin}, golden: near.bin", "inputs needs one file for each of: src"),
        ("golden: near.bin", "inputs needs one file"),
        ("inputs: ., golden: near.bin", "not a regular file"),
        ("rtol: 1e-3", "are for golden files"),
        ("inputs: x 1.bin, golden: near.bin, atol: -1", "at least 0"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(folder, keys, message):
    (folder / "short.bin").write_bytes(bytes(23))
    (folder / "long.bin").write_bytes(bytes(28))
    np.save(folder / "turned.npy", SOURCE.T)
    with pytest.raises(BadInput, match=f"batch.yaml:2: .*{message}"):
        only_case(folder, keys)


def test_a_worker_reads_the_files_from_anywhere(folder):
    only_case(folder, "inputs: x 1.bin, golden: near.bin")
    run = opval_with_records("--test=", f"--batch={folder / 'batch.yaml'}", "--jobs=1")
    assert run.code == 1
    assert "[1, 1]: expected exactly 100, got 101" in run.out


def dumped(folder, texts, is_known=False):
    with closing(Dumps(folder)) as dumps:
        for text in texts:
            result = check(text, SHIFTED, dump=str(dumps.staging))
            for failure in result.failures:
                failure.known = "listed" * is_known
            dumps.add(None, result)
    return sorted(folder.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "matmul shape=7x33:33x19 dtype=bf16 bias=f32 post_ops=sum+relu layout=ba+3 fill=random",
        "softmax shape=5x33",
        "cast shape=3x5 dtype=hif8:s4",
        "where shape=33 dtype=s64 sources=scalar:tensor cond=bool",
        "binary shape=9:9 alg=add dtype=f16 overflow=saturate fill=random",
    ],
)
def test_a_dump_replays_its_failure_and_passes_a_right_engine(tmp_path, text):
    (saved,) = dumped(tmp_path / "dump", [text])
    saved = saved.rename(tmp_path / "moved elsewhere")
    ((_, case),) = read_batch(saved / "replay.yaml", golden_dir="unused")
    assert check(str(case), SHIFTED, seed=1).failures == check(text, SHIFTED).failures[:1]
    assert check(str(case)).status == "passed"
    (expected,), (output,) = saved.glob("dst.expected.*"), saved.glob("dst.output.*")
    with pytest.raises(AssertionError, match="elements differ"):
        verify(expected, output, dtype=case.tensors["dst"].format.name)


def test_a_dump_of_a_golden_case_holds_its_tensors(folder, tmp_path):
    (saved,) = dumped(tmp_path / "dump", [only_case(folder, "inputs: x 1.bin, golden: near.bin")])
    assert (np.load(saved / "src.input.npy") == SOURCE).all()
    assert np.load(saved / "dst.expected.npy").tobytes() == (folder / "near.bin").read_bytes()
    assert np.load(saved / "dst.output.npy").tolist() == [[-7, 0, 2], [-2, 3, 101]]
    ((_, case),) = read_batch(saved / "replay.yaml")
    assert check(str(case)).status == "failed"


def test_dumps_are_limited_skip_known_failures_and_replace_nothing(tmp_path):
    texts = [f"cast shape={size} dtype=f32" for size in range(8, 11 + MOST_DUMPED)]
    assert dumped(tmp_path, texts[:2], is_known=True) == []
    assert len(dumped(tmp_path, texts)) == MOST_DUMPED
    assert len(dumped(tmp_path, texts[-1:])) == MOST_DUMPED + 1
    assert np.load(tmp_path / "cast-1/src.input.npy").size == 8


@pytest.mark.parametrize("jobs", [0, 1])
def test_the_flags_find_golden_files_and_dump_a_failure(folder, tmp_path, jobs):
    case = "cast shape=2x3 dtype=f32:s32 rounding=rint inputs=x%201.bin golden=near.bin"
    flags = f"--case={case}", f"--jobs={jobs}"
    assert opval_with_records(*flags, cwd=tmp_path).code == 2
    run = opval_with_records(*flags, f"--golden-dir={folder}", "--dump=saved", cwd=tmp_path)
    assert (run.code, "saved in saved/cast-1" in run.out) == (1, True)
    assert [path.name for path in (tmp_path / "saved").iterdir()] == ["cast-1"]
    replay = "--test=", f"--batch={tmp_path / 'saved/cast-1/replay.yaml'}"
    again = opval_with_records(*replay, TILE_FWK_STEST_GOLDEN_PATH=str(folder))
    assert again.cases[0]["reason"] == run.cases[0]["reason"]
