"""--gtests, on programs built with the real googletest."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from opval.planning.programs import native_group
from opval.planning.settings import Settings
from opval.results import EngineInfo, Fault
from opval.workers.native import run_program
from tests.support.command import (
    COMMAND,
    environment,
    is_running,
    opval,
    opval_with_records,
    wait_until,
)

# One build serves every behaviour: a program runs the tests of the suite that it is named after.
SOURCE = r"""
#include <dlfcn.h>
#include <unistd.h>
#include <fstream>
#include <gtest/gtest.h>

std::string engine = "none";

TEST(test_right, adds) { EXPECT_EQ(1 + 1, 2); }
TEST(test_right, declines) { GTEST_SKIP(); }
TEST(test_right_buffer, adds) {}
TEST(test_matmul, adds) {}
TEST(test_wrong, first) { EXPECT_EQ(1 + 1, 3) << "the reason"; }
TEST(test_wrong, chatty) { for (int i = 0; i < 100000; i++) puts("noise \xff"); }
TEST(test_wrong, second) { FAIL(); }
TEST(test_crash, first) { FAIL(); }
TEST(test_crash, aborts) { abort(); }
TEST(test_quits, early) { exit(0); }
TEST(test_declines, all) { GTEST_SKIP(); }
TEST(test_hangs, for_long) { sleep(600); }
TEST(test_grows, old) { FAIL(); }
TEST(test_grows, recent) { EXPECT_FALSE(getenv("REGRESSED")); }
TEST(test_forks, and_hangs) {
    if (pid_t child = fork()) std::ofstream(getenv("CHILD_PID")) << child << "\n";
    sleep(600);
}
TEST(test_slow, a_little) { usleep(300000); }
TEST(test_engine, tells) { FAIL() << "engine " << engine; }
TEST(test_no_engine, tells) { FAIL() << "engine " << engine; }
TEST(test_library, tells) {
    Dl_info info;
    ASSERT_TRUE(dladdr(dlsym(RTLD_DEFAULT, "dnnl_version"), &info));
    FAIL() << "library " << info.dli_fname;
}

int main(int argc, char **argv) {
    std::string name = basename(argv[0]);
    testing::InitGoogleTest(&argc, argv);
    testing::GTEST_FLAG(filter) = name + ".*";
    if (argc > 1) engine = argv[1];
    if (argc > 1 && name == "test_no_engine") abort();  // as oneDNN's test_cross_engine_reorder
    return RUN_ALL_TESTS();
}
"""
NAMES = [
    "right",
    "right_buffer",
    "matmul",
    "wrong",
    "crash",
    "quits",
    "declines",
    "hangs",
    "grows",
    "forks",
    "slow",
    "engine",
    "no_engine",
    "library",
]
CPU = EngineInfo("cpu", "NumPy", "2", "numpy")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("native programs")
    probe = "#include <gtest/gtest.h>"
    compiler = shutil.which("c++")
    if (
        not compiler
        or subprocess.run(
            [compiler, "-E", "-xc++", "-"], input=probe, text=True, capture_output=True
        ).returncode
    ):
        pytest.skip("no C++ compiler with googletest here; Debian has it as libgtest-dev")
    (source := folder / "main.cpp").write_text(SOURCE)
    built = folder / "libhelper.so.1"  # executable, as libraries are, but no test
    subprocess.run([compiler, source, "-o", built, "-lgtest", "-pthread", "-ldl"], check=True)
    for name in NAMES:
        (folder / f"test_{name}").hardlink_to(built)
    return folder


def run(path, info=CPU):
    return run_program(native_group(path).tasks[0], Settings(), info)


@pytest.mark.parametrize("jobs", [0, 2])
def test_programs_are_selected_and_reported_like_op_tests(folder, jobs):
    selection = "--test=test_right*,test_wrong,test_declines,test_crash", "--exclude=*crash"
    done = opval("--engine=cpu", f"--gtests={folder}", f"--jobs={jobs}", *selection)
    assert (done.code, done.totals) == (1, (1, 1, 2))
    assert "[  OK  ] gtest test_right\n" in done.out
    assert "[ SKIP ] gtest test_right_buffer (buffer tests need" in done.out
    assert "[ SKIP ] gtest test_declines (none of its tests ran)" in done.out
    assert "failed: test_wrong.first\n" in done.out
    assert "failed: test_wrong.second\n" in done.out
    assert "the reason" in done.out
    assert "noise" not in done.out


def test_a_name_selects_ours_and_theirs_and_the_label_only_theirs(folder):
    both = opval(f"--gtests={folder}", "--list", "--test=test_matmul").out
    assert both == "op tests:\ntest_matmul\n\nnative programs:\ngtest test_matmul\n"
    theirs = opval(f"--gtests={folder}", "--list", "--test=gtest *").out.splitlines()[1:]
    assert theirs == sorted(f"gtest test_{name}" for name in NAMES)


def test_a_crash_names_the_test_that_ran_and_those_that_had_failed(folder):
    assert [(f.fault, f.reason) for f in run(folder / "test_crash").failures] == [
        (Fault.MISMATCH, "failed: test_crash.first"),
        (Fault.CRASH, "killed by SIGABRT (Aborted) in test_crash.aborts"),
    ]


def test_a_program_that_quits_half_way_does_not_pass(folder):
    assert run(folder / "test_quits").failure.reason.endswith("status 0 in test_quits.early")


def test_only_a_given_time_limit_holds(folder):
    task = native_group(folder / "test_slow").tasks[0]
    assert run_program(task, Settings(timeout=0.01), CPU).status == "passed"
    flags = "--engine=cpu", f"--gtests={folder}", "--jobs=1"
    done = opval_with_records(*flags, "--test=test_hangs", "--timeout=3")
    (record,) = (record for record in done.records if record["type"] == "program")
    assert record["reason"] == "no answer within 3 s in test_hangs.for_long"


def test_a_baseline_hides_no_test_that_starts_to_fail_later(folder, tmp_path):
    flags, known = ("--engine=cpu", f"--gtests={folder}", "--test=test_grows"), tmp_path / "k.yaml"
    assert opval(*flags, f"--write-known-failures={known}").code == 1
    assert opval(*flags, f"--known-failures={known}").code == 0
    later = opval(*flags, f"--known-failures={known}", REGRESSED="1")
    assert later.code == 1
    assert "failed: test_grows.recent" in later.out


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_programs_children_end_with_a_killed_run(folder, tmp_path, jobs):
    (note := tmp_path / "pid").touch()
    flags = "--engine=cpu", f"--gtests={folder}", "--test=test_forks", f"--jobs={jobs}"
    with subprocess.Popen([*COMMAND, *flags], env=environment(CHILD_PID=str(note))) as process:
        wait_until(lambda: note.read_text().endswith("\n"))
        process.kill()
    wait_until(lambda: not is_running(int(note.read_text())))


def test_the_engine_goes_to_those_that_take_it(folder):
    gpu = replace(CPU, host_memory=False)
    assert "engine --engine=cpu" in run(folder / "test_engine").library_output
    assert "engine --engine=gpu" in run(folder / "test_engine", gpu).library_output
    assert "engine none" in run(folder / "test_no_engine", gpu).library_output


def test_programs_get_the_library_that_the_run_names(folder, libdnnl):
    flags = "--engine=onednn", f"--library={libdnnl}", f"--gtests={folder}", "--jobs=1"
    assert f"library {libdnnl}" in opval(*flags, "--test=test_library").out


def test_other_executables_never_pass(tmp_path):
    for name, text in {"script": "#!/bin/sh\n", "exits": "#!/bin/sh\nexit 3", "junk": "?"}.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    assert run(tmp_path / "script").skip_reason == "not a googletest"
    assert run(tmp_path / "exits").failure.reason == "the process exited with status 3"
    assert run(tmp_path / "junk").failure.reason == "it cannot be started: Exec format error"


def test_a_folder_without_programs_is_an_error(tmp_path):
    done = opval("--engine=cpu", f"--gtests={tmp_path}")
    assert done.code == 2
    assert "has no executable file" in done.err
