"""The cores and memory that this process may use, and what a case needs."""

import os
from collections.abc import Iterator
from pathlib import Path

from opval.ops.common.case import Case
from opval.ops.common.sources import only_moves_bytes
from opval.results import Result, Task

# An interpreter with NumPy and a vendor library, and the buffers that it keeps between cases.
WORKER_BYTES = 256 * 2**20
# Beside its buffer, an element is held as drawn, as stored, and in float64 by reference and engine.
_WORKING_BYTES = 32

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in the named files, of each control group (v1 or v2) that sets a limit."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            files = [_CGROUPS / controllers / level / name for name in names]
            words = [word for file in files if file.exists() for word in file.read_text().split()]
            if words and all(word.isdigit() for word in words):
                yield [int(word) for word in words]


def usable_cores() -> int:
    cores = os.process_cpu_count()
    quotas = _limits("cpu", "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return max(1, min([cores or 1, *(quota // period for quota, period in quotas)]))


def usable_memory() -> int:
    """Three quarters of the machine's or the container's, in bytes."""
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = _limits("memory", "memory.max", "memory.limit_in_bytes")
    return min([installed, *(limit for (limit,) in limits)]) * 3 // 4


def memory_needed(case: Case) -> int:
    bits = sum([t.format.bits * t.tag.layout(t.shape).span for t in case.tensors.values()])
    return bits // 8 + (1 if only_moves_bytes(case) else _WORKING_BYTES) * case.working_elements


def skipped(task: Task, room: int) -> Result | None:
    """Its result, if it cannot run in so many bytes, or at all."""
    if task.skip_reason:
        return Result(task, skip_reason=task.skip_reason)
    if task.memory <= (room := max(room, 0)):
        return None
    sizes = f"{task.memory / 2**20:,.0f} MiB of memory, and a case may use {room >> 20:,} MiB"
    return Result(task, skip_reason=f"needs about {sizes}")
