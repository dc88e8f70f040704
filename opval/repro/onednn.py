"""repro.c."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from math import ceil
from pathlib import Path
from string import Template
from textwrap import fill

from opval.engines.common.protocol import EngineOptions
from opval.engines.onednn.engine import OneDnnEngine
from opval.engines.onednn.threads import TBB_CREATE
from opval.errors import LibraryError, Unsupported
from opval.numerics.buffer import Buffer
from opval.numerics.codes import code_type
from opval.numerics.formats import F32, Format
from opval.ops.common.case import Access
from opval.repro.c_syntax import c_number, c_string
from opval.repro.onednn_calls import RecordingApi, name_constants
from opval.repro.request import Request
from opval.repro.sample import Sample

_HARNESS = Path(__file__).with_name("harness.c")
_VARIABLES = "ONEDNN_DEFAULT_FPMATH_MODE", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"


def write(request: Request, real: OneDnnEngine) -> None:
    if real.device.is_gpu:
        raise Unsupported("its buffers are on a GPU")
    name_constants()
    memory = None

    def save() -> None:
        request.path.write_text(_source(request, real, api, memory), encoding="ascii")

    api = RecordingApi(real.device.api, request.is_portable, before_risk=save)
    engine = OneDnnEngine(api, EngineOptions(threads=request.threads))
    # The program ends with the call that fails.
    with suppress(LibraryError), ExitStack() as owner:
        kernel = owner.enter_context(request.prepare(engine))
        sample = request.sample(engine, kernel)
        api.locate = (memory := _Memory(request, sample)).locate
        kernel.run(sample.buffers)
    save()


def _source(request: Request, real: OneDnnEngine, api: RecordingApi, memory: _Memory | None) -> str:
    sample = memory.sample if memory else None
    variables = {name: os.environ[name] for name in _VARIABLES} | dict(real.info.environment)
    setup = [f"puts({c_string(request.title)});"]
    setup += [f"setenv({c_string(key)}, {c_string(value)}, 1);" for key, value in variables.items()]
    setup += [f"use_threads({request.threads});", f"alarm({ceil(min(request.timeout, 1e6))});"]
    data, placing, comparisons = zip(*memory.parts() if memory else (), ("", "", ""), strict=True)
    return Template(_HARNESS.read_text("ascii")).substitute(
        declarations="\n".join(sorted(api.declarations)),
        may_decline=int(not real.documents(request.case)),
        tbb_create=TBB_CREATE,
        placement=sample.placement.name if sample else "ALIGNED",
        poison=hex(sample.poison if sample else 0),
        data="\n".join(filter(None, data)),
        setup=_block(setup),
        calls=_block([*placing, *api.body()]),
        comparisons=_block(comparisons),
    )


class _Memory:
    """The sample's buffers, as the program has them."""

    def __init__(self, request: Request, sample: Sample) -> None:
        self._case, self.sample = request.case, sample
        self._names: dict[int, str] = {}  # in place, the input's
        for name, buffer in sample.buffers.items():
            self._names.setdefault(buffer.address, name)
        self._staged: dict[str, Buffer] = {}  # scratch that the binding has put data into

    def locate(self, address: int, descriptor: str) -> tuple[str, str]:
        buffer = self.sample.buffers[name := self._names[address]]
        variable = re.sub(r"\W", "_", name)
        if name in self._case.tensors:
            return name, name
        if self._has_data(buffer) or not buffer.bytes.size:
            self._staged[variable] = buffer
            return variable, variable
        return variable, f"scratch({c_string(name)}, {descriptor})"

    def parts(self) -> Iterator[tuple[str, str, str]]:
        """Data, a statement that places a buffer, and one that judges it. Any may be empty."""
        for role, tensor in self._case.tensors.items():
            buffer = self.sample.buffers[role]
            if (owner := self._names[buffer.address]) == role:
                is_input = tensor.access is Access.READ and role not in self._case.aliases.values()
                yield self._placed(role, buffer, "input" if is_input else "output")
            if rows := self.sample.expected.get(role):
                items = (f"{{{','.join(map(c_number, row))}}}" for row in rows)
                shape = f"{len(tensor.shape)}, (size_t[]){{{', '.join(map(str, tensor.shape))}}}"
                given = f'"{owner}", {c_type(tensor.format)}, {shape}, {role}_expected, {len(rows)}'
                yield _table("expected_t", f"{role}_expected", items), "", f"compare({given});"
        yield from (self._placed(name, buffer, "input") for name, buffer in self._staged.items())

    def _has_data(self, buffer: Buffer) -> bool:
        return bool((buffer.bytes != self.sample.poison).any())

    def _placed(self, name: str, buffer: Buffer, kind: str) -> tuple[str, str, str]:
        data = _array(name, buffer) if self._has_data(buffer) else ""
        arguments = f'"{name}", {buffer.bytes.size}, {f"{name}_data" if data else "NULL"}'
        return data, f"void *{name} = {kind}({arguments});", ""


def _array(role: str, buffer: Buffer) -> str:
    """As it lies in memory: f32 and integers by value, and the others by their bits."""
    format, name = buffer.format, f"{role}_data"
    codes = buffer.bytes.view(code_type(format))
    values = codes.view(format.dtype)
    # NAN is only one of the NaNs.
    if format is F32 and (codes[values != values] == 0x7FC00000).all():
        return _table("float", name, map(c_number, values.tolist()))
    if not format.is_float and format.bits >= 8:
        return _table(f"{format.dtype.name}_t", name, map(c_number, values.tolist()))
    return _table(f"{codes.dtype.name}_t", name, map(hex, codes.tolist()))


def c_type(format: Format) -> str:
    kind = "f" if format.is_float else "s" if format.min else "u"
    numbers = format.bits, format.precision - 1, format.has_inf, format.has_nan
    return f"(type_t){{'{kind}', {', '.join(f'{number:d}' for number in numbers)}}}"


def _table(kind: str, name: str, items: Iterable[str]) -> str:
    lines = fill(
        ", ".join(items),
        100,
        initial_indent="    ",
        subsequent_indent="    ",
        break_on_hyphens=False,
        break_long_words=False,
    )
    return f"static const {kind} {name}[] = {{\n{lines}\n}};"


def _block(statements: Iterable[str]) -> str:
    return "\n    ".join(filter(None, statements))
