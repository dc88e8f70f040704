"""The checks that need a card. scripts/cuda-card runs them; each takes more flags for opval."""

import os
import sys
import time
from collections import Counter
from pathlib import Path

from opval.known.lists import shipped_list
from support.command import ROOT, case_flags, opval, opval_with_records, read_records
from support.cuda_cases import CASES

FAULTY = [f"--plugin={Path(__file__).with_name('cuda_faults.py')}", "--engine=faulty-cuda"]
F32_PRODUCT = "matmul shape=128x256:256x128"
SEEDS = range(5)
STATUSES = "passed", "failed", "known", "skipped"
DEFECTS = shipped_list("cuda").entries
# This tree, and the wheels if they are on the path.
PATH = {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}


def run_one(case, *flags, **variables):
    finished = opval_with_records(f"--case={case}", *flags, **PATH, **variables)
    assert finished.cases, finished.err
    return finished.cases[0]


def tf32_passed_off_as_f32_fails(*flags):
    record = run_one(F32_PRODUCT, *FAULTY, *flags)
    assert record.get("fault") == "mismatch", record


def tf32_override_fails_or_changes_nothing(*flags):
    plain = run_one(F32_PRODUCT, "--engine=cuda", *flags, NVIDIA_TF32_OVERRIDE="0")
    forced = run_one(F32_PRODUCT, "--engine=cuda", *flags, NVIDIA_TF32_OVERRIDE="1")
    assert plain["status"] == "passed", plain
    if forced["status"] == "passed":
        assert forced["bound_used"] < 4 * plain["bound_used"], forced
    else:
        assert forced.get("fault") == "mismatch", forced
        assert "NVIDIA_TF32_OVERRIDE=1" in forced["replay"], forced
    return forced["status"]


def stray_writes_are_named(*flags):
    """One past the end; then one far off, which costs the context; then a right kernel."""
    cases = case_flags(*(f"eltwise shape=100 alg={alg}" for alg in ("sqrt", "exp", "abs")))
    near, far, right = opval_with_records(*FAULTY, *cases, *flags, "--jobs=1", **PATH).cases
    assert near.get("fault") == "out_of_bounds", near
    assert "0 bytes past the end of dst" in near["reason"], near
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in far["reason"], far
    assert right["status"] == "passed", right


def listed_defects_show(*flags):
    examples = case_flags(*(entry.example for entry in DEFECTS))
    run = opval_with_records("--engine=cuda", *examples, *flags, **PATH)
    assert run.code == 0, run.out
    gone = run.records[-1]["no_longer_failing"]
    assert not gone, f"{', '.join(gone)} did not show"
    return f"{sum(record['status'] == 'known' for record in run.cases)} of {len(DEFECTS)}"


def main(folder, *flags):
    """Writes each run's results and summary.md into `folder`, and returns an exit status."""
    folder, is_good = Path(folder), True
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["| Check | Result | Seconds |", "|---|---|---|"]
    for seed in SEEDS:
        started, results = time.monotonic(), folder / f"seed-{seed}.jsonl"
        selection = ["--test=all", "--batch=all", *case_flags(*CASES), f"--seed={seed}"]
        finished = opval(
            "--engine=cuda", "--jobs=4", *selection, f"--jsonl={results}", *flags, **PATH
        )
        if finished.code == 2:
            print(finished.err, end="", file=sys.stderr)
            return 2
        results.with_suffix(".txt").write_text(finished.out)
        counts = Counter(record["status"] for record in read_records(results) if "status" in record)
        result = ", ".join(f"{counts[each]} {each}" for each in STATUSES)
        rows.append(f"| seed {seed} | {result} | {time.monotonic() - started:.0f} |")
        print(rows[-1], flush=True)
        is_good &= finished.code == 0
    for check in (
        tf32_passed_off_as_f32_fails,
        tf32_override_fails_or_changes_nothing,
        stray_writes_are_named,
        listed_defects_show,
    ):
        started = time.monotonic()
        try:
            result = ": ".join(filter(None, ["holds", check(*flags)]))
        except AssertionError as error:
            print(f"{check.__name__}: {error}", file=sys.stderr)
            result, is_good = "DOES NOT HOLD", False
        rows.append(f"| {check.__name__} | {result} | {time.monotonic() - started:.0f} |")
    card = finished.out.splitlines()[0].partition(", seed")[0]
    summary = "\n".join([card, "", *rows, ""])
    (folder / "summary.md").write_text(summary)
    print(f"\n{summary}")
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
