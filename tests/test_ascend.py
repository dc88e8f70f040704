"""The Ascend engine's binding, on the stand-in library in tests/cann."""

import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from support import cann
from support.command import ROOT, case_flags, opval, opval_with_records
from support.drawn import random_cases

from opval.checking.check import Checker
from opval.engines.ascend import loader, open_engine
from opval.engines.ascend.api import OPERATORS
from opval.engines.ascend.engine import drivers
from opval.engines.common.protocol import EngineOptions
from opval.errors import EngineUnavailable
from opval.numerics.function_names import OPERATORS as BINARY_OPERATORS
from opval.registry import op_tests
from opval.results import Fault, Status, Task

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="CANN is for Linux")

A2, A3, NEWEST, OLDEST = "Ascend910B4", "Ascend910_9391", "Ascend950PR_9599", "Ascend310P3"
ADD = "binary shape=3x37:3x37 alg=add"
MATMUL = "matmul shape=7x33:33x19"
FUNCTIONS = (
    "abs clip:-1:2 elu:0.7 exp gelu_erf gelu_tanh log logistic mish relu relu:0.3 round sqrt "
    "square swish tanh"
)
EVERY_CALL = [
    *(f"eltwise shape=3x97 alg={function} layout=ba+1:ab" for function in FUNCTIONS.split()),
    *(f"binary shape=3x1x9:1x5x9 alg={alg} layout=cab:abx:abx+2" for alg in BINARY_OPERATORS),
    *(
        f"cast shape=3x97 dtype=f32:s32 rounding={mode} tile=1x32"
        for mode in ["none", "rint", "round", "floor", "ceil", "trunc"]
    ),
    *(
        f"cast shape=3x97 dtype={pair} layout=ba:ab+1"
        for pair in ["f32:bf16", "f16:f64", "s64:u16", "u32:s16", "u64:f32", "bool:f16", "s8:bool"]
    ),
    *(f"where shape=3x9 dtype=s64 sources={kinds}" for kinds in ["scalar", "tensor:scalar"]),
    "where shape=3x9 cond=bool layout=ba",
    "concat shape=2x3x4:2x1x4:2x5x4 dtype=u8 layout=cba:abx",
    "matmul shape=2x1x5x9:1x3x9x4 layout=abdc:abx+1:abx",
    "matmul shape=3x0:0x4",
    "conv shape=2x4x9:6x2x3 groups=2 dtype=f16 bias=f16 pad=0 pad_end=2 dilation=2",
    "conv shape=2x3x6x7:4x3x2x3 dtype=bf16 pad=1x0 pad_end=0x2 stride=2x1 layout=axb",
    "conv shape=1x3x4x5x6:3x1x2x3x2 groups=3 dtype=f16 pad=0x1x1 layout=any",
    *(
        f"pool shape={shape} kernel={kernel} stride=2 pad=1 alg={alg} layout=axb"
        for shape, kernel in [("2x3x7x8", "2x3"), ("2x3x9", "3")]
        for alg in ["max", "avg_np", "avg_p"]
    ),
    *(f"reduction shape=3x4x5:1x4x1 alg={alg}" for alg in ["sum", "mean", "max", "min"]),
    "softmax shape=3x4x5 axis=1",
    "softmax shape=3x4x5 alg=logsoftmax dtype=f16",
    *(f"lnorm shape=3x4x17 flags={flags} eps=0.01" for flags in ["none", "H", "CH", "CM"]),
    "bnorm shape=9x5 flags=C",
    "bnorm shape=3x5x4x2 flags=GCH eps=0.01 layout=axb",
    "bnorm shape=3x5x4 flags=CH dir=fwd_train dtype=f16",
    "eltwise shape=0x3 alg=relu",
]


@pytest.fixture(scope="session")
def installs(tmp_path_factory):
    cann.build(folder := tmp_path_factory.mktemp("cann"))
    return folder


@pytest.fixture(autouse=True)
def ledger(tmp_path, monkeypatch):
    for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "TILE_FWK_DEVICE_ID"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("STAND_IN_LEDGER", str(path := tmp_path / "ledger"))
    return path


@pytest.fixture
def checking(installs, ledger, monkeypatch):
    """Opens the engine in this process. However its cases end, it must leave nothing behind."""

    @contextmanager
    def opened(soc=A2, fault="", strict=False):
        monkeypatch.setenv("STAND_IN_SOC", soc)
        with closing(open_engine(EngineOptions(str(installs / "new")))) as engine:
            monkeypatch.setenv("STAND_IN_FAULT", fault)
            checker = Checker(engine, strict=strict)
            yield lambda text: checker.check(Task(text, text.split()[0] * (" " in text)))
        assert re.fullmatch(r"(device=0\ntasks=\d+ leaks=0\n)+", ledger.read_text())

    return opened


def assert_passes(result):
    assert (result.status, result.failures, result.skip_reason) == (Status.PASSED, [], ""), result


def test_every_declared_operator_is_called_rightly(checking):
    called = set()
    with checking() as check:
        for case in EVERY_CALL:
            assert_passes(result := check(case))
            called.update(result.implementation.split(" + "))
    assert called == OPERATORS.keys()


def test_what_only_the_newest_soc_has(checking):
    pairs = [p for f in ("hif8", "f8_e4m3", "f8_e5m2") for p in (f"f32:{f}", f"{f}:f16")]
    with checking(NEWEST) as check:
        for case in (f"cast shape=3x97 dtype={pair}" for pair in pairs):
            assert_passes(check(case))


def test_strict_f32_convolution_may_be_declined_only_where_it_is_not_documented(checking):
    case = "conv shape=1x2x5:3x2x2"
    with checking() as check:
        assert_passes(check(case))
    with checking(fault="inner_null:aclnnConvolution") as check:
        assert "561103" in check(case).skip_reason
    with checking(NEWEST, fault="inner_null:aclnnConvolution") as check:
        assert "documents this case" in check(case).failure.reason


def test_the_f16_reciprocal_of_average_pooling_is_declared(checking):
    case = "pool shape=2x8x20x20 kernel=3 alg=avg_p dtype=f16"
    with checking() as check:
        assert_passes(check(case))
    with checking(strict=True) as check:
        assert check(case).failure.fault is Fault.MISMATCH


def without_extras(case):
    """Most random cases have something that the engine skips."""
    extras = "post_ops|scales|zero_points|dir|inplace|runtime|fpmath|threads|overflow|use_dst"
    return re.sub(rf" ({extras}{'' if case.startswith('cast') else '|dtype'})=\S+", "", case)


@pytest.mark.parametrize("driver", drivers.names())
def test_any_case_passes_or_is_skipped(checking, driver):
    cases = random_cases(driver, 30)
    cases += map(without_extras, cases[:])
    with checking(NEWEST) as check:
        results = [check(case) for case in cases]
    assert [result for result in results if result.failures] == []
    assert any(result.status is Status.PASSED for result in results)


@pytest.mark.parametrize(
    ("soc", "case", "reason"),
    [
        (A2, f"{MATMUL} post_ops=relu", "takes no post_ops"),
        (A2, f"{MATMUL} scales=src", "takes no scales"),
        (A2, f"{MATMUL} bias=f32", "takes no bias"),
        (A2, f"{MATMUL} fpmath=tf32", "takes no fpmath"),
        (A2, f"{MATMUL} dtype=f16:f16:f32", "converts between types"),
        (A2, f"{MATMUL} layout=ab:ab:ba", "takes no strided dst"),
        (A2, f"{ADD} inplace=true", "takes no inplace"),
        (A2, f"{ADD} threads=3", "takes no threads"),
        (A2, f"{ADD} dtype=s8", "saturates integers"),
        (A2, f"{ADD} layout=aB8b", "no blocked layouts"),
        (A2, f"{ADD} overflow=saturate", "only for f16 and bf16"),
        (A2, "softmax shape=3x4 dir=bwd_data", "no backward passes"),
        (A2, "eltwise shape=9 alg=swish:2", "no swish:2"),
        (A2, "cast shape=9 dtype=f32:f16 rounding=floor", "no rounding mode floor"),
        (A2, "cast shape=9 dtype=f32:s8 saturate=true", "no saturating form"),
        (A2, "lnorm shape=3x9 dir=fwd_train", "nor give a variance"),
        (A2, "conv shape=1x1x1000001:1x1x1 dtype=f16", "at most 1,000,000"),
        (A2, "pool shape=1x2x5x5 kernel=2 dtype=bf16", "EZ1001: bad dtype"),
        (A3, "cast shape=9 dtype=f32:hif8", f"{A3} stand-in, no hardware has no hif8"),
        (NEWEST, f"{ADD} dtype=f16 overflow=saturate", "has no saturate mode"),
        (NEWEST, "bnorm shape=9x5 dir=fwd_train", "does not give the variance"),
        (OLDEST, "where shape=9 dtype=bf16", "has no bf16"),
        (OLDEST, ADD, "always saturates"),
        (OLDEST, f"{ADD} dtype=f16 overflow=inf_nan", "has no inf_nan mode"),
    ],
)
def test_a_skip_says_why(checking, soc, case, reason):
    with checking(soc) as check:
        result = check(case)
    assert result.status is Status.SKIPPED and reason in result.skip_reason, result


def test_both_overflow_modes_and_the_buffer_tests(checking):
    cases = [case for case in op_tests()["test_overflow"].cases() if "f32 overflow=sat" not in case]
    buffer_tests = [name for name, test in op_tests().items() if test.needs_device]
    with checking() as check:
        for text in [*cases, f"{ADD} dtype=f16", *buffer_tests]:
            assert_passes(check(text))
    with checking(OLDEST) as check:
        assert_passes(check(f"{ADD} dtype=f16 overflow=saturate"))


@pytest.mark.parametrize("pair", ["f16:s8 rounding=rint", "f32:s8", "s32:s8"])
def test_a_cast_is_judged_only_within_its_range_unless_strict(checking, pair):
    case = f"cast shape=4608 dtype={pair}"
    with checking(fault="saturate_to_int8:aclnnCast") as check:
        assert_passes(check(case))
    with checking(fault="saturate_to_int8:aclnnCast", strict=True) as check:
        assert check(case).failure.fault is Fault.MISMATCH
    with checking(fault="saturate_to_int8:aclnnCast") as check:
        assert check(case.replace(":s8", ":s16")).failure.fault is Fault.MISMATCH


SATURATING = f"{ADD} dtype=f16 overflow=saturate"


@pytest.mark.parametrize(
    ("fault", "case", "kind", "reason"),
    [
        ("wrong:aclnnAdd", ADD, Fault.MISMATCH, "1 of 111 elements of dst are wrong"),
        ("lower:aclnnMatmul", MATMUL, Fault.MISMATCH, "of dst are wrong"),
        ("wrong:aclnnRound", "cast shape=9 dtype=f32:s32 rounding=rint", Fault.MISMATCH, "1 of 9"),
        ("unwritten:aclnnAdd", ADD, Fault.UNWRITTEN, "never written"),
        ("overrun:aclnnAdd", ADD, Fault.OUT_OF_BOUNDS, "36 bytes past the end of dst"),
        ("overrun_workspace:aclnnAdd", ADD, Fault.OUT_OF_BOUNDS, "past the end of workspace"),
        ("modify_input:aclnnAdd", ADD, Fault.INPUT_MODIFIED, "of src0"),
        ("short:aclrtMemcpy", "test_copy_buffer", Fault.MISMATCH, "round trip"),
        ("ignore:aclrtGetOverflowStatus", SATURATING, Fault.MISMATCH, "did not report it"),
        ("ignore:aclrtResetOverflowStatus", SATURATING, Fault.MISMATCH, "had none in this run"),
        ("ignore:aclrtSetDeviceSatMode", SATURATING, Fault.MISMATCH, "of dst are wrong"),
        ("refuse:aclnnAdd", ADD, Fault.ERROR, "its vendor documents this case"),
        ("no_kernel:aclnnAdd", ADD, Fault.ERROR, "aclnnAdd returned 561003"),
        ("no_package:aclnnAdd", ADD, Fault.ERROR, "PKG_NOT_FOUND: EZ9999: no kernel package"),
        ("fail:aclrtMalloc", ADD, Fault.ERROR, "MEMORY_ALLOCATION: EL0004: told to fail"),
        ("fail:aclCreateScalar", ADD, Fault.ERROR, "aclCreateScalar returned NULL: EL0004"),
        ("fail:aclCreateTensorList", "concat shape=2x3:2x4", Fault.ERROR, "returned NULL"),
    ],
)
def test_a_misbehaving_library_fails(checking, fault, case, kind, reason):
    with checking(fault=fault) as check:
        failure = check(case).failure
    assert failure.fault is kind and reason in failure.reason, failure


def test_a_device_error_fails_one_case(installs, ledger):
    cases = case_flags(MATMUL, ADD, "softmax shape=3x4")
    flags = "--engine=npu", f"--library={installs / 'new'}"
    run = opval_with_records(*flags, *cases, STAND_IN_FAULT="exception:aclnnAdd")
    assert [case["status"] for case in run.cases] == ["passed", "failed", "passed"]
    assert run.cases[1]["reason"] == (
        "aclrtSynchronizeStream returned 507015 ACL_ERROR_RT_AICORE_EXCEPTION: "
        "EZ9999: the aicore stopped"
    )
    assert ledger.read_text().count("device=0") == 3 and "breach" not in ledger.read_text()


def test_the_old_layout_is_found_and_each_card_gets_a_worker(installs, ledger):
    variables = {"ASCEND_TOOLKIT_HOME": str(installs / "old"), "STAND_IN_DEVICES": "3"}
    run = opval("--engine=ascend", "--device=0,2", *case_flags(ADD, MATMUL), **variables)
    assert run.code == 0 and "old/lib64/libopapi.so" in run.out and f"{A2} stand-in" in run.out
    assert sorted(re.findall(r"device=(\d)", ledger.read_text())) == ["0", "2"]
    assert re.findall(r"leaks=(\d+)", ledger.read_text()) == ["0", "0"]


@pytest.mark.parametrize(
    ("flag", "variable", "device"), [("", "", 0), ("", " 2", 2), ("1", "2", 1)]
)
def test_the_choice_of_device(installs, ledger, monkeypatch, flag, variable, device):
    monkeypatch.setenv("STAND_IN_DEVICES", "3")
    monkeypatch.setenv("TILE_FWK_DEVICE_ID", variable)
    library = str(installs / "new/lib64/libopapi_nn.so")
    with closing(open_engine(EngineOptions(library, flag))) as engine:
        assert (engine.info.library, engine.info.devices) == (library, ("0", "1", "2"))
    assert ledger.read_text().startswith(f"device={device}\n")


def test_an_older_release_gives_its_interface_version(installs, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAULT", "fail:aclsysGetVersionStr")
    with closing(open_engine(EngineOptions(str(installs / "new/lib64")))) as engine:
        assert engine.info.version == "with ACL 0.1.2"


@pytest.mark.parametrize(
    ("variables", "device", "message"),
    [
        ({"STAND_IN_DEVICES": "0"}, "", "NO_DEVICE: EL0002: no card answers; `npu-smi info`"),
        ({}, "1", "sees 1 devices, so no device 1"),
        ({}, "gpu:0", "--device must be the number of an Ascend device, not 'gpu:0'"),
        ({"TILE_FWK_DEVICE_ID": "-1"}, "", "TILE_FWK_DEVICE_ID must be the number"),
    ],
)
def test_without_the_card(installs, monkeypatch, variables, device, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(EngineUnavailable, match=message):
        open_engine(EngineOptions(str(installs / "new"), device))


def test_without_cann(tmp_path, monkeypatch):
    run = opval("--engine=ascend", ASCEND_HOME_PATH=str(tmp_path))
    assert run.code == 2 and f"libacl_rt.so or lib64/libascendcl.so in {tmp_path}" in run.err
    monkeypatch.setattr(loader, "_HOMES", ["/nowhere/cann", "~/Ascend/cann"])
    monkeypatch.setenv("HOME", str(tmp_path))
    (libraries := tmp_path / "Ascend/cann/lib64").mkdir(parents=True)
    for added, message in [
        ("notes.txt", f"in /nowhere/cann, {libraries.parent}"),
        ("libacl_rt.so", "has no libnnopbase.so"),
        ("libnnopbase.so", "has no libopapi_math.so or libopapi_nn.so or libopapi.so"),
        ("libopapi.so", "cannot be loaded: .*libacl_rt.so"),
    ]:
        (libraries / added).touch()
        with pytest.raises(EngineUnavailable, match=message):
            loader.load_libraries("")
    with pytest.raises(EngineUnavailable, match="is none of CANN's"):
        loader.load_libraries(str(libraries / "notes.txt"))


def test_a_missing_operator_package_skips_its_cases(installs, tmp_path):
    shutil.copytree(installs / "new/lib64", folder := tmp_path / "lib64")
    (folder / "libopapi_nn.so").unlink()
    flags = "--engine=ascend", f"--library={folder}", "--jobs=0"
    added, multiplied = opval_with_records(*flags, *case_flags(ADD, MATMUL)).cases
    assert added["status"] == "passed"
    assert multiplied["reason"] == "this CANN install has no aclnnMatmul"


def test_the_header_check_names_exactly_what_differs(tmp_path):
    for source in cann.SOURCES.iterdir():
        text = source.read_text().replace("ACL_BF16 = 27", "ACL_BF16 = 28")
        text = text.replace("uint32_t flag", "uint64_t flag").replace("aclrtFree", "aclrtDrop")
        # The check looks for names in the text, which the stand-in's macros put together.
        if source.suffix == ".cpp":
            names = re.findall(r"^[A-Z]+\((aclnn\w+),", text, re.MULTILINE)
            text += "#if 0\n" + "".join(f"{n}() {n}GetWorkspaceSize()\n" for n in names) + "#endif"
        (tmp_path / f"{source.stem}.h").write_text(text)
    script = [sys.executable, ROOT / "scripts/check-cann-headers", tmp_path]
    done = subprocess.run(script, capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout == "not in these headers: aclrtFree\n"
    errors = [line.split()[-2] for line in done.stderr.splitlines() if "error:" in line]
    assert errors == ["aclrtSetStreamOverflowSwitch", "ACL_BF16"], done.stderr
