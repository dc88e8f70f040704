import signal
import subprocess
from collections import Counter
from math import inf
from types import SimpleNamespace

import pytest
from support import flawed
from support.command import COMMAND, ROOT, environment, opval, opval_with_records
from support.drawn import DRIVERS, random_cases

from opval.batch.yaml_batch import read_batch
from opval.explore.batch import write_batch
from opval.explore.explorer import Limit, explore
from opval.explore.findings import Finding, Findings
from opval.explore.shrink import shrink
from opval.explore.simpler import simpler_cases
from opval.explore.steering import Steering
from opval.ops.common.case import parse_case
from opval.planning.settings import Settings
from opval.registry import drivers
from opval.results import Condition, Failure, Fault, Result, Task

FLAWED = [f"--plugin={flawed.__file__}", "--engine=flawed", "--jobs=1"]


def answer(case, fails=False, **rest):
    failures = [Failure(Fault.MISMATCH, "wrong")] if fails else []
    return Result(Task(str(case), case.driver), failures, **rest)


def explored(driver, count, judge, alone=None):
    findings = Findings()
    checks = SimpleNamespace(
        drawn=lambda cases: [*map(judge, cases)], attempt=judge, alone=alone or judge
    )
    results = explore(Steering(driver, 0), Limit(count, inf, inf), checks, findings)
    return list(results), findings.all


def test_every_built_in_driver_has_a_space():
    built_in = [name for name in drivers.names() if drivers[name].__module__.startswith("opval.")]
    assert built_in == DRIVERS


@pytest.mark.parametrize(
    "word", ["f8_e4m3", ":u4:", ":32x1", "runtime=", "+3", "zero_points=", "prelu", "bias_mask="]
)
def test_the_space_of_matmul_reaches_its_corners(word):
    steering = Steering("matmul", 0)
    assert any(word in str(steering.draw()) for _ in range(400))


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_failure_of_every_case_shrinks_to_a_tiny_plain_one(driver):
    for case in map(parse_case, random_cases(driver, 3)):
        *_, smallest = shrink(answer(case, True), lambda simpler: answer(simpler, True))
        case = parse_case(smallest.task.text)
        most = 32 if driver == "qmatmul" else 3  # one block of weights
        assert max(tensor.size for tensor in case.tensors.values()) <= most, case
        assert all(str(each) == str(case) for each in simpler_cases(case)), case


@pytest.mark.parametrize(
    ("text", "fails", "smallest"),
    [
        (
            "matmul shape=3x2x33x70:1x2x70x19 dtype=u8:s8:s32 layout=abdc:any:abx+3 bias=f32 "
            "post_ops=tanh+ge:s8:9+sum scales=wei:per_oc",
            lambda case: case.shape[1][-1] % 16 == 3 and "ge:" in case.texts["post_ops"],
            "matmul shape=1x1:1x3 post_ops=ge:f32",
        ),
        (
            "conv shape=2x12x9x30:18x4x3x5 groups=3 stride=2x1 pad=1x2 dtype=bf16 layout=axb",
            lambda case: case.groups > 1 and case.pad[-1] > 0 and case.shape[1][-1] > 3,
            "conv shape=1x2x2:2x1x4 groups=2 pad=1",
        ),
        (
            "binary shape=5x7x3x1x9:1x7x1x1x9 alg=max layout=eadcb:abx:any",
            lambda case: case.tensors["src0"].layout.strides[-1] > 1 < case.shape[0][-1],
            "binary shape=2x2:1x1 alg=add layout=ba:abx:abx",
        ),
    ],
)
def test_shrinking_keeps_what_the_failure_needs(text, fails, smallest):
    *_, result = shrink(answer(parse_case(text), True), lambda case: answer(case, fails(case)))
    assert result.task.text == smallest


def test_shrinking_does_not_slip_to_another_kernel():
    def judge(case):
        return answer(case, True, implementation="vector" if case.shape[0] >= 8 else "scalar")

    *_, result = shrink(judge(parse_case("eltwise shape=100 alg=exp")), judge)
    assert result.task.text == "eltwise shape=8 alg=relu"


def test_two_causes_in_one_kernel_are_two_findings():
    def judge(case):
        return answer(case, case.inplace or case.alg == "min")

    results, found = explored("binary", 300, judge)
    assert sorted(finding.smallest.task.text for finding in found) == [
        "binary shape=1:1 alg=add inplace=true",
        "binary shape=1:1 alg=min",
    ]
    assert sum(finding.count for finding in found) == sum(bool(r.same_as) for r in results) > 20


def test_a_finding_is_a_case_that_fails_in_a_fresh_worker():
    def alone(case):
        return answer(case, case.tensors["dst"].size > 1)

    _, found = explored("eltwise", 8, lambda case: answer(case, True), alone)
    assert found
    assert all(alone(parse_case(finding.smallest.task.text)).failures for finding in found)


def test_a_finding_that_never_fails_again_says_so():
    results, found = explored("eltwise", 1, lambda case: answer(case, True), alone=answer)
    assert results == [found[0].smallest]
    assert results[0].failure.is_intermittent


def test_a_saved_finding_names_the_conditions_and_the_cases_that_it_needs(tmp_path):
    task = Task("softmax shape=2x2", "softmax", condition=Condition("avx2", 3))
    failure = Failure(Fault.MISMATCH, "wrong", after=("softmax shape=1x1",))
    findings, out = [Finding(Result(task, [failure]), frozenset())], tmp_path / "found.yaml"
    write_batch(out, [], findings, Settings(skip_impl=("jit",)))
    cases = [case for _, case in read_batch(out, "")]
    assert [case.shape for case in cases] == [(1, 1), (2, 2)]
    assert {(case.isa, case.threads, case.skip_impl) for case in cases} == {("avx2", 3, ("jit",))}


def test_steering_seeks_rare_kernels_and_shuns_what_is_declined():
    def judge(case):
        is_rare = case.alg == "max" and case.dir == "bwd_data" and case.dtype[0].name == "f32"
        reason = "no" * any(format.name == "f16" for format in case.dtype)
        return answer(case, implementation="rare" if is_rare else "usual", skip_reason=reason)

    def tally(results):
        return Counter(result.skip_reason or result.implementation for result in results)

    steered = tally(explored("pool", 800, judge)[0])
    blind = tally(map(judge, map(parse_case, random_cases("pool", 800))))
    assert steered["rare"] > 2 * blind["rare"] > 0
    assert steered["no"] < blind["no"] / 2


def test_findings_are_shrunk_reported_once_and_replayed(tmp_path):
    out = tmp_path / "found.yaml"
    arguments = ["explore", *FLAWED, "--driver=binary", "--count=200", "--seed=3", f"--out={out}"]
    run = opval_with_records(*arguments)
    failed = [record for record in run.cases if record["status"] == "failed"]
    smallest = {r["case"]: r["fault"] for r in failed if "same_as" not in r}
    assert run.code == 1
    assert smallest["binary shape=2x1x1:1x1x1 alg=add"] == "unwritten"
    assert smallest["binary shape=17:1 alg=add post_ops=relu"] == "input_modified"
    assert len(smallest) < len(failed) / 3
    assert {record.get("same_as") for record in failed} == {None, *smallest}
    assert run.out.count("replay:") == min(5, len(smallest))
    assert "drawn: 200" in run.out
    again = opval_with_records(*FLAWED, "--test=", f"--batch={out}")
    assert {record["case"]: record["fault"] for record in again.cases} == smallest


def test_a_crash_is_shrunk_and_fail_fast_ends_there():
    run = opval_with_records("explore", *FLAWED, "--driver=shuffle", "--count=200", "--fail-fast")
    last = run.cases[-1]
    assert (run.code, last["fault"]) == (1, "crash")
    assert last["case"] == "shuffle shape=3 axis=0 group=3"


def test_a_count_is_repeatable_from_its_seed_for_any_jobs(tmp_path):
    def texts(*arguments):
        run = opval_with_records("explore", "--driver=sum,WHERE", "--count=41", *arguments)
        assert (run.code, run.totals) == (0, (2, 0, 0))
        return [record["case"] for record in run.cases]

    first = texts("--jobs=0", f"--out={tmp_path / 'none.yaml'}")
    assert len(set(first)) == 41
    assert first == texts("--jobs=2") != texts("--jobs=0", "--seed=1")
    assert opval("--test=", f"--batch={tmp_path / 'none.yaml'}").code == 5


def test_an_interrupt_ends_it_with_its_summary():
    command = [*COMMAND, "explore", "--driver=where", "--time=600", "--jobs=1", "-v"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment()) as process:
        next(line for line in process.stdout if "[  OK  ]" in line)
        process.send_signal(signal.SIGINT)
        assert "stopped by SIGINT" in process.stdout.read()
    assert process.returncode == 128 + signal.SIGINT


def test_a_plug_in_gives_its_driver_a_space():
    plugin = f"--plugin={ROOT / 'docs/examples/own_driver.py'}"
    run = opval("explore", plugin, "--engine=toy", "--driver=l2norm", "--time=0.5", "--jobs=0")
    assert (run.code, run.totals) == (0, (1, 0, 0))


def test_a_function_gets_only_the_cases_that_it_takes(tmp_path):
    (plugin := tmp_path / "own.py").write_text(
        "import opval\n"
        "@opval.kernel('own', 'eltwise', alg='abs', dtype=['f32', 'f16'])\n"
        "def absolute(src):\n    return abs(src)\n"
    )
    run = opval("explore", f"--plugin={plugin}", "--engine=own", "--count=30", "--jobs=0")
    assert "cases: 30 passed, 0 failed, 0 skipped" in run.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--time=1", "--count=1"], "not both"),
        (["--time=nan"], "above 0"),
        (["--driver=matmull"], "did you mean 'matmul'"),
        (["--driver="], "names no driver"),
        (["--out=found.txt"], "must end in .yaml"),
        (["--out=a.yaml", "--known-failures=a.yaml"], "also read by this run"),
        (["--isa=avx2"], "--isa is for --engine=onednn"),
        (["--engine=onednn", "--isa=avx3"], "did you mean"),
        (["--threads=1,0"], "not in the range"),
        (["--threads=1,2", "--jobs=0"], "needs workers"),
    ],
)
def test_bad_usage(tmp_path, arguments, cause):
    run = opval("explore", *arguments, cwd=tmp_path)
    assert (run.code, cause in run.err, list(tmp_path.iterdir())) == (2, True, [])
