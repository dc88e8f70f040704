"""The verifier: an output against a golden tensor, each a file, a folder or an array."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from opval.errors import BadInput
from opval.float_mode import default_mode
from opval.judge.differences import Differences, Place
from opval.judge.folders import paired_files, require_same
from opval.judge.tally import show_number
from opval.judge.tolerance import Tolerance, distance
from opval.numerics.blocks import blocks
from opval.numerics.codes import decode, widened
from opval.numerics.formats import S64, U64, Format, parse_format
from opval.numerics.layout import Shape
from opval.numerics.stored import Stored, from_array, from_bytes, naming, open_file

type Source = str | PathLike[str] | bytes | ArrayLike
_BLOCK_ELEMENTS = 2**15


@dataclass(frozen=True)
class Comparison:
    name: str  # of the file in a folder, and of the tensor in a file
    elements: int
    mismatches: int
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return (f"{self.name}: " if self.name else "") + "\n".join(self.lines)


def verify(
    golden: Source,
    output: Source,
    *,
    dtype: str | None = None,
    shape: Sequence[int] | None = None,
    view: Sequence[int] | None = None,
    offset: Sequence[int] | None = None,
    rtol: float = 0.0,
    atol: float = 0.0,
    ulp: int = 0,
) -> list[Comparison]:
    """Raise AssertionError unless |output - golden| <= atol + rtol * |golden| in all of the view.

    Raises BadInput if they cannot be compared. Returns what was compared.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    with default_mode():  # the caller's library may have changed it
        verifier = Verifier(Tolerance(rtol, atol, ulp), dtype, shape, view, offset)
        comparisons = list(verifier.compare(golden, output))
    if wrong := [str(comparison) for comparison in comparisons if comparison.mismatches]:
        raise AssertionError("\n".join(wrong))
    return comparisons


@dataclass(frozen=True)
class Verifier:
    tolerance: Tolerance
    dtype: str | None = None
    shape: Sequence[int] | None = None
    view: Sequence[int] | None = None
    offset: Sequence[int] | None = None

    def compare(self, golden: Source, output: Source) -> Iterator[Comparison]:
        # Once glibc has freed this much, it keeps a block's temporaries rather than unmap them
        # and fault them in again, which more than doubled the time.
        np.empty(2**22, np.uint8)
        elements = 0
        for file, *sources in _pair_files(golden, output):
            goldens, outputs = self._open(sources[0], "golden"), self._open(sources[1], "output")
            if len(goldens) == len(outputs) == 1 and "" in (*goldens, *outputs):
                outputs = dict(zip(goldens, outputs.values(), strict=True))
            require_same("tensor", list(goldens), list(outputs), file)
            for tensor in goldens:
                name = ":".join(filter(None, [file, tensor]))
                with naming(name or "golden and output"):
                    pair = goldens[tensor], outputs[tensor]
                    if self.dtype and not name and self._format not in [t.format for t in pair]:
                        raise BadInput(f"they hold {_types(*pair)}, not {self._format}")
                    comparison = self._compare(name, *_aligned(*pair))
                elements += comparison.elements
                yield comparison
        if not elements:
            raise BadInput("there is no element to compare")

    @property
    def _format(self) -> Format | None:
        return parse_format(self.dtype) if self.dtype else None

    def _open(self, source: Source, side: str) -> dict[str, Stored]:
        format, shape = self._format, tuple(self.shape) if self.shape else None
        if isinstance(source, str | PathLike):
            return open_file(Path(source), format, shape)
        with naming(side):
            if isinstance(source, bytes | bytearray):
                return {"": from_bytes(np.frombuffer(source, np.uint8), format, shape)}
            tensor = from_array(np.asarray(source), format)
            return {"": tensor.shaped(shape or tensor.shape)}

    def _window(self, shape: Shape) -> tuple[Shape, Shape]:
        offset = tuple(self.offset or (0,) * len(shape))
        view = tuple(self.view or (n - at for n, at in zip(shape, offset, strict=False)))
        if not len(shape) == len(view) == len(offset):
            raise BadInput(f"view and offset need one number for each axis of {list(shape)}")
        if any(
            min(at, n) < 0 or at + n > size for at, n, size in zip(offset, view, shape, strict=True)
        ):
            raise BadInput(f"a view of {list(view)} at {list(offset)} leaves shape {list(shape)}")
        return view, offset

    def _compare(self, name: str, golden: Stored, output: Stored) -> Comparison:
        view, offset = self._window(golden.shape)
        is_alike = golden.format is output.format
        if self.tolerance.ulp and not is_alike:
            raise BadInput(f"ulp needs one type, not {_types(golden, output)}")
        differences = Differences(view)
        for block in blocks(view, elements=_BLOCK_ELEMENTS):
            index = tuple(
                slice(s.start + at, s.stop + at) for s, at in zip(block, offset, strict=True)
            )
            codes = golden.codes(index), output.codes(index)
            if is_alike and np.array_equal(*codes):
                continue
            with np.errstate(all="ignore"):
                wanted = widened(decode(codes[0], golden.format), golden.format)
                got = widened(decode(codes[1], output.format), output.format)
                if wanted.dtype != got.dtype:
                    wanted, got = wanted.astype(np.float64), got.astype(np.float64)
                right = self.tolerance.accepts(wanted, got, golden.format)
                if not right.all():
                    wrong = np.nonzero(~right)
                    places = [along + part.start for along, part in zip(wrong, block, strict=True)]
                    differences.add(places, distance(wanted[wrong], got[wrong]))
        what = f"{prod(view)} elements"
        terms = f"({_types(golden, output)}, {self.tolerance})"
        if not differences.count:
            return Comparison(name, prod(view), 0, (f"all {what} match {terms}",))
        lines = [f"{differences.count} of {what} differ {terms}", "  worst:"]
        for error, place in differences.worst:
            raw = tuple(at + start for at, start in zip(place, offset, strict=True))
            values = f"golden {_element(golden, raw)}, output {_element(output, raw)}"
            lines.append(f"    {list(place)}: {values}, error {error:.3g}")
        lines += ["  absolute errors:", *(f"    {row}" for row in differences.histogram())]
        lines.append(f"  where: {'; '.join(differences.clusters())}")
        return Comparison(name, prod(view), differences.count, tuple(lines))


def _types(golden: Stored, output: Stored) -> str:
    return " and ".join(dict.fromkeys([golden.format.name, output.format.name]))


def _element(tensor: Stored, place: Place) -> str:
    code, format = tensor.codes(tuple(slice(at, at + 1) for at in place)), tensor.format
    with np.errstate(invalid="ignore"):
        value = widened(decode(code, format), format).item()
    return f"{show_number(value)} (0x{code.item():0{format.bits // 4}x})"


def _aligned(golden: Stored, output: Stored) -> tuple[Stored, Stored]:
    """In one shape, which a flat one takes from the other, and in types that compare exactly."""
    formats = {golden.format, output.format}
    has_float = any(format.is_float for format in formats)
    if len(formats) > 1 and (U64 in formats or (S64 in formats and has_float)):
        raise BadInput(f"no type holds every value of both {_types(golden, output)}")
    shape = max(golden.shape, output.shape, key=lambda shape: (len(shape), -prod(shape)))
    try:
        return golden.shaped(shape), output.shaped(shape)
    except BadInput:
        raise BadInput(f"shapes {list(golden.shape)} and {list(output.shape)} differ") from None


def _pair_files(golden: Source, output: Source) -> list[tuple[str, Source, Source]]:
    folders = [
        Path(s) for s in (golden, output) if isinstance(s, str | PathLike) and Path(s).is_dir()
    ]
    if not folders:
        return [("", golden, output)]
    if len(folders) == 1:
        raise BadInput(f"{folders[0]} is a folder, and the other is not")
    return [(name, folders[0] / name, folders[1] / name) for name in paired_files(*folders)]
