"""The verifier, as a function and as a command."""

import json
import tracemalloc
from contextlib import suppress
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save, save_file

from opval.errors import BadInput
from opval.judge.verify import verify
from opval.numerics import formats as f
from opval.numerics.codes import every_value
from tests.support.command import opval

NAN, INF = np.nan, np.inf


def report(golden, output, **options):
    """Empty for a match."""
    try:
        verify(golden, output, **options)
    except AssertionError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("options", [{}, {"rtol": 1e3, "atol": 1e3}, {"ulp": 9}], ids=str)
@pytest.mark.parametrize("dtype", [np.float64, np.float16, ml_dtypes.float8_e5m2])
def test_nan_matches_only_nan_and_inf_only_the_same_inf(options, dtype):
    values = [NAN, -NAN, INF, -INF, float(ml_dtypes.finfo(dtype).max)]
    for golden in values:
        for output in values:
            pair = np.array([golden, 0.0], dtype), np.array([output, -0.0], dtype)
            assert bool(report(*pair, **options)) == (str(golden) != str(output))


def test_the_bound_is_relative_to_golden_and_holds_for_every_element():
    assert not report([4.0], [2.0], rtol=0.5)
    assert report([2.0], [4.0], rtol=0.5)
    assert not report([2.0], [4.0], rtol=0.5, atol=1)
    output = np.ones(10**5)
    output[-1] = 1.02
    assert report(np.ones(10**5), output, rtol=0.01).startswith("1 of 100000 elements differ")


@given(st.integers(-(2**63), 2**63 - 1), st.integers(-(2**63), 2**63 - 1), st.integers(0, 3))
def test_64_bit_integers_are_compared_exactly(golden, far, atol):
    for output in (far, max(golden - 2, -(2**63))):
        is_wrong = abs(Fraction(golden - output)) > atol
        assert bool(report(np.int64([golden]), np.int64([output]), atol=atol)) == is_wrong


@pytest.mark.parametrize("format", [f.F16, f.BF16, f.F8_E4M3, f.HIF8, f.E8M0, f.S8], ids=str)
def test_ulp_counts_the_values_in_between(format):
    with np.errstate(invalid="ignore"):
        values, codes = np.unique(every_value(format).astype(float), return_index=True)
    codes = codes[np.isfinite(values)].astype(f"u{format.bits // 8}")
    pair = codes[2:].tobytes(), codes[:-2].tobytes()
    assert not report(*pair, dtype=format.name, ulp=2)
    count = len(codes) - 2
    assert report(*pair, dtype=format.name, ulp=1).startswith(f"{count} of {count} ")


@pytest.mark.parametrize(
    ("index", "finding"),
    [
        (np.s_[..., -1], "all in the last column (axis 3)"),
        (np.s_[:, 2], "all in channel 2 (axis 1)"),
        (np.s_[..., 5::16], "all at every 16th element of a row, from 5"),
        (np.s_[1, 1:3, 2:4, 7:30], "within [1, 1:3, 2:4, 7:30]; all in the last index (axis 0)"),
    ],
)
def test_a_report_says_where_errors_cluster(index, finding):
    golden = np.zeros((2, 5, 40, 130), np.float32)
    output = golden.copy()
    output[index] = 1
    assert report(golden, output).endswith(finding)


def test_a_report_has_the_worst_elements_and_a_histogram():
    lines = report(np.float16([1, 2, 3, 4]), np.float16([1.5, NAN, 3, 4.25])).splitlines()
    assert lines[0] == "3 of 4 elements differ (f16, exact)"
    assert lines[2:4] == [
        "    [1]: golden 2 (0x4000), output nan (0x7e00), error inf",
        "    [0]: golden 1 (0x3c00), output 1.5 (0x3e00), error 0.5",
    ]
    assert [line.split("#")[0].split()[::-1][0] for line in lines[6:8]] == ["2", "1"]


def test_a_view_of_4_bit_elements():
    options = {"dtype": "int4", "shape": (3, 3), "view": (2, 1), "offset": (1, 2)}
    assert not report(bytes(5), bytes.fromhex("ffff0fff f0"), **options)
    assert "[0, 0]: golden 0 (0x0), output -1 (0xf)" in report(bytes(5), b"\0\0\xf0\0\0", **options)


def test_the_same_tensor_matches_however_it_was_saved(tmp_path):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    values.tofile(tmp_path / "a b.BIN")
    np.save(tmp_path / "fortran.npy", np.asfortranarray(values))
    np.save(tmp_path / "big.npy", values.astype(">f4"))
    save_file({"x": values}, tmp_path / "one.safetensors", {"note": "ignored"})
    for path in tmp_path.iterdir():
        assert verify(path, values, dtype="float32")[0].elements == 6
        assert report(path, values[::-1], dtype="float32")
    narrow = values.astype(ml_dtypes.bfloat16)
    np.save(tmp_path / "void.npy", narrow)
    np.save(tmp_path / "codes.npy", narrow.view(np.uint16))
    save_file({"x": narrow}, tmp_path / "bf16.safetensors")
    for name in ["void.npy", "codes.npy", "bf16.safetensors"]:
        assert not report(values, tmp_path / name, dtype="bf16")


@pytest.mark.parametrize(
    ("golden", "output", "options", "message"),
    [
        (bytes(8), bytes(8), {}, "type must be given"),
        (bytes(8), bytes(7), {"dtype": "f32", "shape": (2,)}, "has 7 bytes, but 2 f32 needs 8"),
        (bytes(8), bytes(12), {"dtype": "f32"}, r"shapes \[2\] and \[3\] differ"),
        (b"", b"", {"dtype": "f32"}, "no element"),
        (np.ones((2, 3)), np.ones((3, 2)), {}, "shapes"),
        (np.ones((2, 3)), np.ones((2, 3)), {"view": (2, 2), "offset": (0, 2)}, "leaves"),
        (np.ones((2, 3)), np.ones((2, 3)), {"view": (2,)}, "each axis"),
        (np.ones(2), np.ones(2), {"dtype": "f16"}, "hold f64, not f16"),
        (np.ones(2), np.ones(2, np.int64), {}, "no type holds"),
        (np.ones(2), np.ones(2, np.float32), {"ulp": 1}, "one type"),
        (np.ones(2), np.ones(2), {"ulp": 1, "atol": 1}, "either"),
        (np.ones(2), np.ones(2), {"rtol": NAN}, "finite"),
        (["a"], ["a"], {}, "unknown type"),
    ],
)
def test_what_cannot_be_compared_is_refused(golden, output, options, message):
    with pytest.raises(BadInput, match=message):
        verify(golden, output, **options)


@pytest.mark.parametrize("name", ["x.npy", "x.safetensors"])
@given(st.data())
def test_a_damaged_file_gives_a_verdict_or_a_message(tmp_path_factory, name, data):
    path, values = tmp_path_factory.getbasetemp() / name, np.ones((2, 3), np.float32)
    np.save(path, values) if name == "x.npy" else path.write_bytes(save({"x": values}))
    whole = path.read_bytes()
    for changed in (whole[:-1], whole + b"\0"):
        path.write_bytes(changed)
        with pytest.raises(BadInput, match=f"has {len(changed)} bytes.* {len(whole)}"):
            verify(values, path)
    at = data.draw(st.integers(0, len(whole) - 25))
    new = data.draw(st.sampled_from(b"-09.,\"'[]{}()\0\xffeOV"))
    path.write_bytes(whole[:at] + bytes([new]) + whole[at + 1 :])
    with suppress(BadInput):
        assert "differ" in report(values + 1, path)


@pytest.mark.parametrize(
    "header", [[], {"x": 1}, {"x": {"shape": [1] * 99, "data_offsets": [0, 1], "dtype": "U8"}}]
)
def test_an_impossible_safetensors_header_is_refused(tmp_path, header):
    text = json.dumps(header).encode()
    (path := tmp_path / "x.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + b"\0")
    with pytest.raises(BadInput, match="header"):
        verify(path, path)


def test_memory_does_not_grow_with_the_files(tmp_path):
    for value in (1, 2):
        np.full(4 * 10**6, value, np.float32).tofile(tmp_path / f"{value}.bin")
    tracemalloc.start()
    text = report(tmp_path / "1.bin", tmp_path / "2.bin", dtype="f32")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert text.startswith("4000000 of 4000000") and peak < 12 * 10**6


def test_the_command_on_a_view(tmp_path):
    np.int8([99, 10, 11, 98, 97, 12, 13, 96]).tofile(golden := tmp_path / "golden.bin")
    np.int8([-1, 10, 11, -2, -3, 12, 13, -4]).tofile(output := tmp_path / "output.bin")
    flags = "compare", golden, output, "--dtype=DT_INT8", "--shape=2x4", "--view=2x2"
    run = opval(*flags, "--offset=0,1")
    assert (run.code, run.out) == (0, "[  OK  ] all 4 elements match (s8, exact)\n")
    assert opval(*flags).code == 1
    assert opval(*flags, "--offset=1,1").code == 2


def test_the_command_on_folders(tmp_path):
    for side, value in [("golden", 1.0), ("output", 1.5)]:
        (tmp_path / side / "layer").mkdir(parents=True)
        np.save(tmp_path / side / "layer/a.npy", [1.0, 2.0])
        save_file({"b": np.ones(3), "c": np.full(3, value)}, tmp_path / side / "w.safetensors")
    (tmp_path / "golden/notes.txt").touch()
    run = opval("compare", "golden", "output", cwd=tmp_path)
    verdicts = [line.split(": ")[0] for line in run.out.splitlines() if line.startswith("[")]
    assert run.code == 1
    assert verdicts == [
        "[  OK  ] layer/a.npy",
        "[  OK  ] w.safetensors:b",
        "[ FAIL ] w.safetensors:c",
    ]
    assert not report(tmp_path / "golden", tmp_path / "output", atol=0.5)
    (tmp_path / "output/layer/a.npy").unlink()
    with pytest.raises(BadInput, match=r"output has no file 'layer/a\.npy'"):
        verify(tmp_path / "golden", tmp_path / "output")


@pytest.fixture
def folders(tmp_path):
    for side in ("golden", "output"):
        (tmp_path / side).mkdir()
        np.save(tmp_path / side / "same.npy", [1.0])
    return tmp_path / "golden", tmp_path / "output"


@pytest.mark.parametrize("name", ["linked/x.npy", ".x.npy", "x.npz", "x.raw"])
def test_no_tensor_in_a_folder_is_passed_over(folders, name):
    for value, folder in enumerate(folders):
        (elsewhere := folder.with_suffix(".real")).mkdir()
        (folder / "linked").symlink_to(elsewhere)
        write = {"npy": np.save, "npz": np.savez, "raw": lambda path, x: x.tofile(path)}[name[-3:]]
        write(folder / name, np.float32([value]))
    assert report(*folders, dtype="f32").startswith(name)


@pytest.mark.parametrize("name", ["x.pt", "x.dat", "x", "x.txt"])
def test_a_file_that_cannot_be_read_is_refused_unless_both_have_the_same(folders, name):
    for folder in folders:
        (folder / name).write_text("1")
        (folder / "run.log").write_text(folder.name)
    assert not report(*folders)
    (folders[1] / name).write_text("2")
    with pytest.raises(BadInput, match=f"{name}: the other folder has no copy"):
        verify(*folders)


@pytest.mark.parametrize(("target", "message"), [(".", "holds it"), ("gone", "has no copy")])
def test_a_link_that_leads_nowhere_is_refused(folders, target, message):
    for folder in folders:
        (folder / "link").symlink_to(target)
    with pytest.raises(BadInput, match=f"link: .*({message}|No such file)"):
        verify(*folders)


@pytest.mark.parametrize("name", ["x.pt", "x.npz"])
def test_a_container_is_never_read_as_elements(tmp_path, name):
    (path := tmp_path / name).write_bytes(b"PK\3\4")
    with pytest.raises(BadInput, match=r"cannot read \.pt|not a \.npz"):
        verify(path, path, dtype="f32")


@pytest.mark.parametrize("dtype", ["u4", "s4", "f4_e2m1"])
def test_the_high_half_of_a_byte_is_not_ignored(dtype):
    assert report(np.uint8([1]), np.uint8([2]), dtype=dtype)
    with pytest.raises(BadInput, match="bytes above 15"):
        verify(np.uint8([0x01]), np.uint8([0x71]), dtype=dtype)


def test_bits_below_tf32_count_towards_its_ulps():
    one = np.float32([1])
    assert not report(one, one + 2.0**-10, dtype="tf32", ulp=1)
    assert report(one, one + 1.9 * 2.0**-10, dtype="tf32", ulp=1)
