"""Running opval as a user does."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
COMMAND = [sys.executable, "-m", "opval"]


@dataclass
class Finished:
    code: int
    out: str
    err: str
    records: list

    @property
    def cases(self):
        return [record for record in self.records if record["type"] == "case"]

    @property
    def totals(self):
        """Passed, failed and skipped, from the closing block."""
        block = re.search(r"passed:  (\d+)\nfailed:  (\d+)\nskipped: (\d+)\n=+\n$", self.out)
        return tuple(map(int, block.groups()))


def environment(**variables):
    steering = "OPVAL_", "GITHUB_", "GTEST_", "PYTEST_"
    kept = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
    return kept | {"PYTHONPATH": str(ROOT)} | variables  # this tree, from any folder


def opval(*arguments, cwd=None, **variables):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=environment(**variables),
        timeout=900,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Finished(done.returncode, done.stdout, done.stderr, [])


def opval_with_records(*arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.jsonl")
        finished = opval(*arguments, f"--jsonl={path}", **options)
        finished.records = read_records(path) if path.exists() else []
    return finished


def read_records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def case_flags(*texts):
    return [f"--case={text}" for text in texts]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
