"""--benchdnn-program, on a stand-in that prints what benchdnn 3.12.1 does."""

import os
import shlex
import subprocess

import pytest
from support.command import case_flags, opval, opval_with_records

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int dnnl_engine_create(void **, int, size_t);
#ifdef STATIC
int dnnl_engine_create(void **engine, int kind, size_t index) { return 0; }
#endif

int summary(int passed, int failed) {
    printf("tests:9 passed:%d skipped:%d mistrusted:0 unimplemented:0 invalid_arguments:0 "
           "failed:%d listed:0\n", passed, 9 - passed - failed, failed);
    return failed > 0;
}

int main(int argc, char **argv) {
    void *engine;
    const char *last = argv[argc - 1], *threads = getenv("OMP_NUM_THREADS");
    dnnl_engine_create(&engine, 1, 0);
    if (strstr(last, "crashes")) abort();
    if (strstr(last, "quits")) return 0;
    if (strstr(last, "skips")) return summary(0, 0);
    if (strstr(last, "threads")) return summary(1, strcmp(threads, "3") != 0);
    if (strstr(last, "--graph"))
        return puts("Error: the library was built without Graph API support.") > 0;
    if (!strstr(last, "wrong")) return summary(9, 0);
    puts("[   0][DST][0:0] exp: 1 got: 0");
    puts("0:FAILED (errors:3 total:8) (1 ms) __REPRO: --brgemm 4x4:4x4");
    puts("1:UNIMPLEMENTED (0 ms) __REPRO: --brgemm 8x4:4x4");
    return summary(7, 2);
}
"""


def built(folder, *flags):
    compiler = [os.environ.get("CC", "cc"), "-xc", "-", "-xnone", "-o", folder / "benchdnn", *flags]
    subprocess.run(compiler, input=SOURCE, text=True, check=True)
    return f"--benchdnn-program={folder}/benchdnn"


@pytest.fixture(scope="module")
def flags(libdnnl, tmp_path_factory):
    program = built(tmp_path_factory.mktemp("real"), libdnnl, "-Wl,--allow-shlib-undefined")
    return ["--engine=onednn", f"--library={libdnnl}", "--jobs=1", program]


def test_benchdnn_judges_what_opval_does_not_model(flags):
    expected = {
        "--brgemm right": "passed",
        "--brgemm wrong": "failed",
        "--brgemm crashes": "failed",
        "--brgemm quits": "failed",
        "--brgemm skips": "skipped",
        "OMP_NUM_THREADS=3 benchdnn --brgemm threads": "passed",
        "--graph": "skipped",
        "--matmul --ctx-init=2 3x4:4x5": "passed",
        "--mode=P --brgemm right": "skipped",
        "--engine=gpu --matmul 3x4:4x5": "skipped",
    }
    run = opval_with_records(*flags, *case_flags(*expected))
    records = run.records[1:-1]
    assert [record["status"] for record in records] == [*expected.values()]
    assert {record["implementation"] for record in records[:8]} == {"judged by benchdnn"}
    assert "benchdnn, not opval, judged 8 of these" in run.out
    assert "failed: --brgemm 4x4:4x4" in run.out
    assert "exp: 1 got: 0" in run.out
    assert opval(*shlex.split(records[1]["replay"])[1:]).code == 1


def test_a_baseline_goes_by_benchdnns_case(flags, tmp_path):
    flags, baseline = [*flags, "--case=--brgemm wrong"], tmp_path / "known.yaml"
    opval(*flags, f"--write-known-failures={baseline}")
    assert opval(*flags, f"--known-failures={baseline}").code == 0
    baseline.write_text(baseline.read_text().replace("8x4:4x4", "9x4:4x4"))
    assert opval(*flags, f"--known-failures={baseline}").code == 1


def test_a_batch_of_only_comments_goes_to_it_too(flags, tmp_path):
    (tmp_path / "self").mkdir()
    (tmp_path / "self/test_self_smoke").write_text("# empty\n")
    selection = "--test=", f"--batch-dir={tmp_path}", "--benchdnn=all"
    assert opval(*flags, *selection).totals == (1, 0, 0)
    without = opval("--engine=cpu", *selection)
    assert (without.code, "--benchdnn-program=" in without.out) == (5, True)


def test_it_runs_on_the_named_library_or_is_refused(flags, tmp_path):
    static = opval(*flags[:-1], built(tmp_path, "-DSTATIC"), "--case=--self")
    assert (static.code, "must be linked with a shared libdnnl" in static.err) == (2, True)
    on_numpy = opval("--engine=cpu", flags[-1], "--case=--self")
    assert (on_numpy.code, "needs --engine=onednn" in on_numpy.err) == (2, True)
