"""The buffers of one call: poisoned and guarded before it, and inspected after it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from opval.checking.arena import Arena, Placement
from opval.engines.common.protocol import Kernel
from opval.numerics.blocks import PIECE_ELEMENTS
from opval.numerics.buffer import Buffer, byte_size
from opval.numerics.codes import as_bits, decode, encode, repeated
from opval.numerics.formats import U8, Array, Format
from opval.numerics.layout import ROW_MAJOR, Layout
from opval.ops.common.case import Access, Case
from opval.results import Fault

# Around an input, a NaN in most float formats, which spoils any result that uses it. Around an
# output, something else, so that copying from past one end to past the other shows.
_INPUT_CANARY, _OUTPUT_CANARY = 0xFF, 0xAA
_SCRATCH_ALIGNMENT = 64
_SMALL_BYTES = 2**15  # which take less time to fill than to step around

type Finding = tuple[Fault, str]


class _Place(NamedTuple):
    """What is the same about one buffer in every call."""

    format: Format
    layout: Layout
    size: int
    alignment: int
    is_input: bool  # and must stay as it is


class Stage:
    def __init__(self, arena: Arena, case: Case, kernel: Kernel) -> None:
        self._arena, self._case, self._aliases = arena, case, case.aliases
        self._places: dict[str, _Place] = {}
        for role, tensor in case.tensors.items():
            if role not in self._aliases:
                format, layout = tensor.format, kernel.layouts.get(role) or tensor.layout
                is_input = tensor.access is Access.READ and role not in self._aliases.values()
                self._places[role] = _Place(format, layout, byte_size(format, layout), 1, is_input)
        for name, size in kernel.scratch.items():
            layout = ROW_MAJOR.layout((size,))
            self._places[name] = _Place(U8, layout, size, _SCRATCH_ALIGNMENT, is_input=False)

    def lay_out(self, inputs: Mapping[str, Array], placement: Placement, poison: int) -> None:
        """Make `buffers` for the next call, out of the memory of the last."""
        self._arena.release()
        self.inputs, self._digests, buffers = inputs, dict[str, int](), {}
        for role, (format, layout, size, alignment, is_input) in self._places.items():
            buffer = Buffer(format, layout, *self._arena.take(role, size, placement, alignment))
            buffers[role] = buffer
            is_whole = size <= _SMALL_BYTES or layout.has_gaps or format.bits < 8
            for zone in (buffer.guarded,) if is_whole else _guards(buffer):
                zone.fill(_INPUT_CANARY if is_input else _OUTPUT_CANARY)
            if role in inputs:
                buffer.write(inputs[role], poison if self._case.has_stale_padding else 0)
            else:
                _fill_elements(buffer, poison)
            if is_input:
                self._digests[role] = xxh3_64_intdigest(buffer.guarded.data)
        if self._aliases:
            roles = {**self._case.tensors, **buffers}
            buffers = {role: buffers[self._aliases.get(role, role)] for role in roles}
        self.buffers = buffers

    def inspect(self, has_infinities: bool) -> tuple[dict[str, Array], Finding | None]:
        """The outputs, and the first sign that memory outside them was touched."""
        outputs, findings = {}, []
        for role, buffer in self.buffers.items():
            if role in self._arena.trespasses:
                where = _locate(role, buffer, self._arena.trespasses[role] - buffer.address)
                findings.append((Fault.OUT_OF_BOUNDS, f"read or wrote {where}"))
            elif role in self._digests:
                if xxh3_64_intdigest(buffer.guarded.data) != self._digests[role]:
                    findings += self._describe_change(role, buffer)
            elif role not in self._aliases.values():  # or it is inspected as the output it became
                if role in self._case.tensors:
                    outputs[role] = (
                        buffer.read().copy() if buffer.layout.has_gaps else buffer.read()
                    )
                    # A post-op can make any number of the NaN that Inf leaves in the padding.
                    if not (has_infinities and self._case.texts.get("post_ops", "none") != "none"):
                        findings += _check_padding(role, buffer, has_infinities)
                findings += _check_canaries(role, buffer, _OUTPUT_CANARY)
        return outputs, findings[0] if findings else None

    def _describe_change(self, role: str, buffer: Buffer) -> list[Finding]:
        now, before = (encode(v, buffer.format) for v in (buffer.read(), self.inputs[role]))
        changed = np.argwhere(now != before)
        if len(changed):
            first = changed[0].tolist()
            return [
                (Fault.INPUT_MODIFIED, f"changed {len(changed)} elements of {role}, from {first}")
            ]
        in_padding = (Fault.INPUT_MODIFIED, f"changed the padding of {role}")
        return _check_canaries(role, buffer, _INPUT_CANARY) or [in_padding]


def holds(values: Array, byte: int, format: Format) -> Array:
    """Which of `values` are what filling them with `byte` left."""
    alike: Array = as_bits(values) == as_bits(decode(repeated(byte, format), format))
    return alike


def _guards(buffer: Buffer) -> tuple[Array, Array]:
    return buffer.guarded[: buffer.offset], buffer.guarded[buffer.offset + buffer.bytes.size :]


def _fill_elements(buffer: Buffer, byte: int) -> None:
    # Those of a large tensor are written on several threads.
    if buffer.layout.has_gaps or buffer.format.bits < 8 or buffer.bytes.size > 4 * PIECE_ELEMENTS:
        buffer.write_codes(repeated(byte, buffer.format))
    else:
        buffer.bytes.fill(byte)


def _is_all(zone: Array, byte: int) -> bool:
    if zone.size <= _SMALL_BYTES:
        return zone.tobytes() == bytes([byte]) * zone.size
    return bool(zone.min() == byte == zone.max())


def _check_canaries(role: str, buffer: Buffer, canary: int) -> list[Finding]:
    """Overwrites the elements if there are gaps between them."""
    before, after = _guards(buffer)
    zones = [(buffer.bytes.size, after), (-buffer.offset, before)]
    if buffer.layout.has_gaps:
        _fill_elements(buffer, canary)
        zones.append((0, buffer.bytes))
    for start, zone in zones:
        if not _is_all(zone, canary):
            dead = np.flatnonzero(zone != canary)
            where = _locate(role, buffer, start + int(dead[0]))
            return [(Fault.OUT_OF_BOUNDS, f"wrote {dead.size} bytes, starting {where}")]
    return []


def _check_padding(role: str, buffer: Buffer, has_infinities: bool) -> list[Finding]:
    """A library must leave zeros in the padding of an output's blocks, for its next reader."""
    layout = buffer.layout
    if layout.padded_shape == layout.shape:
        return []
    padded = buffer.read_padded()
    is_set = (padded if buffer.format.has_zero else encode(padded, buffer.format)) != 0
    if has_infinities:  # which give NaN with the zeros in another tensor's padding
        is_set &= padded == padded
    is_set[tuple(map(slice, layout.shape))] = False
    count = int(is_set.sum())
    return (
        [(Fault.MISMATCH, f"left {count} elements of {role}'s padding not zero")] if count else []
    )


def _locate(role: str, buffer: Buffer, offset: int) -> str:
    size = buffer.bytes.size
    if offset < 0:
        return f"{-offset} bytes before {role}"
    if offset < size:
        return f"in a gap of {role}, at byte {offset}"
    return f"{offset - size} bytes past the end of {role} ({size} bytes)"
