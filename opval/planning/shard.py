"""Splitting a selection over machines, by case."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

lazy from xxhash import xxh64, xxh64_intdigest

from opval.errors import BadInput
from opval.results import Group


@dataclass(frozen=True)
class Shard:
    index: int  # from 1
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


@dataclass(frozen=True)
class Share:
    """One shard of a selection, with what a merge must know of the whole."""

    shard: Shard
    digest: str  # of every shard's tasks, in order
    sizes: list[tuple[str, int]]  # each group's name and number of tasks, over all shards

    @property
    def total(self) -> int:
        return sum(size for _, size in self.sizes)


def parse_shard(text: str) -> Shard:
    numbers = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise BadInput(f"--shard={text!r} is not I/N with I from 1 to N, as in 2/4")
    return Shard(int(numbers[1]), int(numbers[2]))


def claim_shard(flag: str | None) -> Shard | None:
    """The flag's shard, or else googletest's, whose variables no native test may then obey."""
    names = "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS", "GTEST_SHARD_STATUS_FILE"
    index, count, status_file = (os.environ.pop(name, "") for name in names)
    if status_file:
        Path(status_file).touch()  # tells the test runner that sharding is understood
    if flag is not None:
        return parse_shard(flag)
    if not (index or count):
        return None
    if not re.fullmatch(r"[0-9]{1,6}/[0-9]{1,6}", f"{index}/{count}") or int(index) >= int(count):
        raise BadInput(f"{names[0]} ({index!r}) must be from 0 to below {names[1]} ({count!r})")
    return Shard(int(index) + 1, int(count))


def split(groups: Sequence[Group], shard: Shard) -> tuple[list[Group], Share]:
    """A task's text alone picks its shard, so adding a case moves no other."""
    kept, whole, position = [], xxh64(), 0
    for group in groups:
        tasks = []
        for task in group.tasks:
            text = task.text.encode(errors="backslashreplace")
            whole.update(text + task.condition.label("").encode() + b"\n")
            if xxh64_intdigest(text) % shard.count == shard.index - 1:
                tasks.append(replace(task, position=position))
            position += 1
        whole.update(b"\n")
        if tasks:
            kept.append(replace(group, tasks=tasks))
    sizes = [(group.name, len(group.tasks)) for group in groups]
    return kept, Share(shard, whole.hexdigest(), sizes)
