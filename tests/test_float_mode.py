"""A library that changes the floating-point mode must not change its reference too."""

import shutil
import subprocess

import pytest
from support.command import ROOT, opval

EXAMPLES = ROOT / "docs" / "examples"
# Each is added to the manual's gemm.c, whose function is then named `plain`.
CHANGES = {
    "flushing subnormals": "__attribute__((constructor)) void load(void) { FLUSH; }",
    "rounding toward zero": "#define BEFORE fesetround(FE_TOWARDZERO)",
    "": "",
}
SOURCE = """
#include <fenv.h>
#include <xmmintrin.h>
#define FLUSH _mm_setcsr(_mm_getcsr() | 0x8040)  // as -ffast-math did to a library before GCC 13
#define gemm plain
#include "gemm.c"
#undef gemm
%s
void gemm(int64_t m, int64_t n, int64_t k, const float *a, const float *b, float *c) {
#ifdef BEFORE
    BEFORE;
#endif
    plain(m, n, k, a, b, c);
}
"""


@pytest.mark.parametrize(
    ("mode", "jobs"), [*((mode, 1) for mode in CHANGES), ("flushing subnormals", 0)]
)
def test_the_library_runs_in_its_mode_and_is_judged_in_ours(tmp_path, mode, jobs):
    if not shutil.which("cc"):
        pytest.skip("no C compiler here")
    (source := tmp_path / "changed.c").write_text(SOURCE % CHANGES[mode])
    library = tmp_path / "libgemm.so"
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", f"-I{EXAMPLES}", source, "-o", library, "-lm"], check=True
    )
    done = opval(
        f"--plugin={EXAMPLES / 'own_library.py'}",
        *("--engine=mine", f"--library={library}", f"--jobs={jobs}"),
        *("--case=matmul shape=64x1:1x64", "--case=matmul shape=64x300:300x64"),
    )
    assert done.code == bool(mode), done.out
    assert (f"changed the floating-point mode to {mode}" in done.out) == bool(mode)
