"""The public API, the examples in the docs, and plug-ins that are refused."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import ROOT, case_flags, environment, opval, opval_with_records

import opval as api
from opval.registry import load_plugins

EXAMPLES = ROOT / "docs" / "examples"
MINE = ["-j1", "--engine=mine"]


def test_importing_is_cheap_and_engines_need_no_numpy():
    program = """if True:
        import sys, opval
        assert [name for name in sys.modules if name.startswith("opval.")] == []
        opval.Engine, opval.Kernel, opval.Case, opval.Arithmetic, opval.kernel, opval.case_test
        assert "numpy" not in sys.modules
    """
    assert subprocess.run([sys.executable, "-c", program], env=environment()).returncode == 0


def test_each_public_name_is_typed_and_documented():
    tree = ast.parse(Path(api.__file__).read_text())
    typed = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)} - {"__version__"}
    assert typed == set(api.__all__)
    manual = (ROOT / "docs" / "extending.md").read_text()
    for name in api.__all__:
        assert getattr(api, name) is not None
        assert f"`{name}`" in manual


@pytest.mark.parametrize("name", ["own_function.py", "own_library.py", "own_torch.py"])
def test_the_docs_show_the_examples(name):
    assert len((text := (EXAMPLES / name).read_text()).splitlines()) <= 15
    assert text in (ROOT / "docs" / "extending.md").read_text()


def test_a_python_function():
    plugin = f"--plugin={EXAMPLES / 'own_function.py'}"
    run = opval_with_records(*MINE, plugin, "--test=", "--batch=softmax")
    assert run.code == 0, run.out
    for record in run.cases:
        if "logsoftmax" in record["case"] or "post_ops" in record["case"]:
            assert record["status"] == "skipped"
    assert any("bf16" in r["case"] and r["status"] == "passed" for r in run.cases)


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        ("", "", None),
        ("p < k", "p < k - 1", "mismatch"),
        ("i < m", "i <= m", "out_of_bounds"),
    ],
)
def test_a_c_function(tmp_path, right, wrong, fault):
    source = (EXAMPLES / "gemm.c").read_text().replace(right, wrong)
    build = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libgemm.so"]
    subprocess.run(build, input=source, text=True, check=True)
    flags = [f"--plugin={EXAMPLES / 'own_library.py'}", "--library=libgemm.so"]
    cases = case_flags("matmul shape=7x33:33x19", "matmul shape=2x7x3:2x3x9")
    run = opval_with_records(*MINE, *flags, *cases, cwd=tmp_path)
    assert (run.code, [record.get("fault") for record in run.cases]) == (bool(fault), [fault, None])
    assert run.cases[1]["status"] == "skipped"
    assert run.records[0]["library"] == str(tmp_path / "libgemm.so")


def test_a_function_gets_no_help_with_its_result(tmp_path):
    (plugin := tmp_path / "p.py").write_text("""if True:
        import opval

        @opval.kernel("mine", "eltwise", alg="abs", dtype="float32")
        def absolute(src):
            if src.size == 4:
                return abs(src).astype("float64")
            if src.size == 5:
                return abs(src)[:1]
            src[...] = abs(src)
            return src
    """)
    cases = case_flags(*(f"eltwise shape={size} alg=abs" for size in (4, 5, 64)))
    wide, short, in_place = opval_with_records(*MINE, f"--plugin={plugin}", *cases).cases
    assert wide["reason"] == "dst must be float32 (4,), not float64 (4,)"
    assert short["reason"] == "dst must be float32 (5,), not float32 (1,)"
    assert in_place["fault"] == "input_modified"


def test_a_function_on_torch_tensors(tmp_path):
    pytest.importorskip("torch")
    example = (EXAMPLES / "own_torch.py").read_text()
    (plugin := tmp_path / "p.py").write_text(example + """
@opval.kernel("mine", "add_rmsnorm", torch=True, dtype="bf16:f32")
def undeclared(case, **inputs):
    return {role: each.to(inputs["src"].dtype if role == "sum" else torch.float32)
            for role, each in add_rmsnorm(case, **inputs).items()}

@opval.kernel("mine", "eltwise", torch=True, alg="abs", layout="*")
def absolute(src):
    return {4: src.double(), 5: src.numpy()}[len(src)] if len(src) in (4, 5) else src.abs()

@opval.kernel("mine", "eltwise", torch=True, buffers=True, alg="square")
def square(src, dst):
    torch.square(src, out=dst)
    if len(src) == 4:
        dst.as_strided((5,), (1,))[4] = 0
""")  # fmt: skip
    cases = {
        "add_rmsnorm shape=37x67 dtype=bf16": "passed",
        "add_rmsnorm shape=37x67 dtype=bf16:f32": "are wrong",
        "eltwise shape=7x33 alg=abs layout=ba": "passed",
        "eltwise shape=7x33 alg=abs layout=aB8b": "blocked layouts",
        "eltwise shape=4 alg=abs": "dst must be torch.float32 (4,), not torch.float64 (4,)",
        "eltwise shape=5 alg=abs": "not ndarray",
        "eltwise shape=64 alg=square": "passed",
        "eltwise shape=4 alg=square": "out_of_bounds",
    }
    run = opval_with_records(*MINE, f"--plugin={plugin}", *case_flags(*cases))
    for record, expected in zip(run.cases, cases.values(), strict=True):
        assert expected in " ".join(record.get(key, "") for key in ("status", "fault", "reason"))


def test_a_stated_tolerance_is_in_every_report(tmp_path):
    (plugin := tmp_path / "p.py").write_text("""if True:
        import opval

        LOOSE = opval.Arithmetic(tolerance=opval.Accuracy(relative=0.01, absolute=0.002))

        @opval.kernel("mine", "eltwise", alg="abs", arithmetic=LOOSE)
        def rough(src):
            return abs(src) * (0.995 if src.size == 64 else 0.9)
    """)
    flags, said = [*MINE, f"--plugin={plugin}"], "relative 0.01, absolute 0.002"
    near, far = (f"eltwise shape={size} alg=abs" for size in (64, 65))
    reports = [f"--{kind}={kind}" for kind in ("jsonl", "junit", "html")]
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary"}
    runs = [
        opval(*flags, f"--case={near}", *reports, cwd=tmp_path, **github),
        opval("merge", "jsonl", cwd=tmp_path),
        opval("diff", "jsonl", "jsonl", cwd=tmp_path),
        opval("explain", near, *flags[1:]),
        opval(*flags, f"--case={far}"),
    ]
    assert [(run.code, said in run.out) for run in runs] == [(0, True)] * 4 + [(1, True)]
    for name in ("jsonl", "junit", "html", "summary"):
        assert said in (tmp_path / name).read_text(), name
    strict = opval(*flags, f"--case={near}", "--strict")
    assert (strict.code, said in strict.out) == (1, False)


def install(folder, module):
    (about := folder / "acme-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(f"[opval.plugins]\nacme = {module}\n")
    return {"PYTHONPATH": f"{ROOT}:{folder}:{EXAMPLES}"}


def test_an_installed_driver_engine_and_op_tests(tmp_path):
    run = opval("-j1", "--engine=toy", "--test=test_l2norm*", **install(tmp_path, "own_driver"))
    assert (run.code, run.totals) == (0, (2, 0, 0))


def test_a_broken_installed_plugin_is_named(tmp_path):
    run = opval("--list", **install(tmp_path, "absent"))
    assert run.code == 2
    assert "plug-in acme (absent): ModuleNotFoundError" in run.err


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit: 0 (bad.py:2)"),
        ("", "registers no engine"),
        ("opval.register_engine('cpu', print)", "'cpu' is taken"),
        ("opval.register_engine('My Engine', print)", "must be as in my_engine2"),
        ("opval.register_engine('mine', opval.Engine)", "lacks prepare"),
        ("opval.register_driver(int, None)", "not a subclass of Case"),
        ("opval.Arithmetic(accuracy={'expf': opval.Accuracy()})", "did you mean 'exp'? (bad.py:2)"),
        ("opval.kernel('mine', 'softmax', arithmetic={})", "must be an opval.Arithmetic"),
        ("opval.kernel('mine', 'softmx')", "did you mean 'softmax'"),
        ("opval.kernel('mine', 'softmax', dtypes='f32')", "did you mean 'dtype'"),
        ("opval.kernel('mine', 'softmax', dtype='f33')", "unknown type 'f33'"),
        ("@opval.behaviour_test\ndef test_x(engine): yield", "would check nothing"),
        ("@opval.case_test\ndef test_softmax(): yield", "'test_softmax' is taken"),
    ],
)
def test_a_bad_plugin_is_refused_by_name(tmp_path, source, message):
    (plugin := tmp_path / "bad.py").write_text(f"import opval\n{source}\n")
    with pytest.raises(api.BadInput) as refusal:
        load_plugins([str(plugin)])
    assert str(refusal.value).startswith(f"plug-in {plugin}: ")
    assert message in str(refusal.value)


def test_an_op_test_that_raises_is_named(tmp_path):
    (plugin := tmp_path / "p.py").write_text("import opval\n@opval.case_test\ndef test_x(): 1 / 0")
    run = opval("--list", "-v", f"--plugin={plugin}", "--test=test_x")
    assert (run.code, run.err) == (
        2,
        "opval: test_x: ZeroDivisionError: division by zero (p.py:3)\n",
    )
