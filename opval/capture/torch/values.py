"""The real tensors of a captured program, in a folder beside its batch."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from xxhash import xxh3_128

from opval.capture.torch.draft import Source
from opval.engines.torch.library import dtype_of, torch
from opval.numerics.stored import from_bytes, save
from opval.ops.common.case import Access, Case

_OWN_FILE = re.compile(r"[0-9a-f]{32}\.(npy|bin)")


def folder_of(out: Path) -> Path:
    return out.with_suffix(".values")


class Values:
    """Files are named for their content, so a tensor that several calls read is kept once."""

    def __init__(self, out: Path, staging: Path, limit_mb: int) -> None:
        self._folder, self._staging, self._limit_mb = folder_of(out), staging, limit_mb
        self._files: dict[str, str] = {}  # by digest
        self._bytes = self._left_out = 0

    def keep(self, case: Case, inputs: Mapping[str, Source]) -> Case:
        """The case on these inputs; or on the fills, if they would pass the limit."""
        read = {role: each for role, each in case.tensors.items() if Access.READ in each.access}
        digests, new = {}, {}
        for role, (shape, format, *_) in read.items():
            source = inputs[role]
            tensor = source() if callable(source) else source
            assert tensor is not None, f"{case} reads {role}"
            dense = torch.empty(tensor.shape, dtype=dtype_of(format), device="cpu").copy_(tensor)
            data = dense.view(-1).view(torch.uint8).numpy()
            digest = xxh3_128(f"{shape} {format}".encode())
            digest.update(data)
            digests[role] = digest.hexdigest()
            if digests[role] not in self._files:
                new[digests[role]] = from_bytes(data, format, shape)
        size = sum(stored.data.nbytes for stored in new.values())
        if self._bytes + size > self._limit_mb * 2**20:
            self._left_out += 1
            return case
        self._bytes += size
        for name, stored in new.items():
            self._files[name] = save(stored.values(), stored.format, self._staging / name).name
        files = ((role, f"./{self._folder.name}/{self._files[it]}") for role, it in digests.items())
        return replace(case, inputs=tuple(files))

    def move_in(self) -> None:
        self._folder.mkdir(exist_ok=True)
        for name in self._files.values():
            (self._staging / name).move_into(self._folder)

    def remove_stale(self) -> None:
        """Those of the batch that has been replaced."""
        for path in self._folder.iterdir():
            if _OWN_FILE.fullmatch(path.name) and path.stem not in self._files:
                path.unlink()

    def summary(self) -> list[str]:
        size = f"{self._bytes / 2**20:.1f} MB"
        lines = [f"Kept {len(self._files)} tensors in {self._folder} ({size})."]
        if self._left_out:
            lines.append(
                f"{self._left_out} cases run on opval's own data, as theirs would pass the limit "
                f"of {self._limit_mb} MB."
            )
        return lines
