"""repro.c."""

import os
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
    sample = None

    def save() -> None:
        request.path.write_text(_source(request, real, api, sample), encoding="ascii")

    api = RecordingApi(real.device.api, request.is_portable, before_risk=save)
    engine = OneDnnEngine(api, EngineOptions(threads=request.threads))
    # The program ends with the call that fails.
    with suppress(LibraryError), ExitStack() as owner:
        kernel = owner.enter_context(request.prepare(engine))
        sample = request.sample(engine, kernel)
        for role, buffer in sample.buffers.items():
            is_tensor = role in request.case.tensors
            (api.buffers if is_tensor else api.scratch).setdefault(buffer.address, role)
        kernel.run(sample.buffers)
    save()


def _source(request: Request, real: OneDnnEngine, api: RecordingApi, sample: Sample | None) -> str:
    variables = {name: os.environ[name] for name in _VARIABLES} | dict(real.info.environment)
    setup = [f"puts({c_string(request.title)});"]
    setup += [f"setenv({c_string(key)}, {c_string(value)}, 1);" for key, value in variables.items()]
    setup += [f"use_threads({request.threads});", f"alarm({ceil(min(request.timeout, 1e6))});"]
    data, placing, comparisons = zip(*_tensors(request, api, sample), ("", "", ""), strict=True)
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


def _tensors(
    request: Request, api: RecordingApi, sample: Sample | None
) -> Iterator[tuple[str, str, str]]:
    """For each, its data, the statement that places it, and the one that judges it."""
    if not sample:
        return
    for role, tensor in request.case.tensors.items():
        buffer = sample.buffers[role]
        if (owner := api.buffers[buffer.address]) == role:
            has_data = bool((buffer.bytes != sample.poison).any())
            is_input = tensor.access is Access.READ and role not in request.case.aliases.values()
            arguments = f'"{role}", {buffer.bytes.size}, {f"{role}_data" if has_data else "NULL"}'
            placing = f"void *{role} = {'input' if is_input else 'output'}({arguments});"
            yield _array(role, buffer) if has_data else "", placing, ""
        if rows := sample.expected.get(role):
            items = (f"{{{','.join(map(c_number, row))}}}" for row in rows)
            shape = f"{len(tensor.shape)}, (size_t[]){{{', '.join(map(str, tensor.shape))}}}"
            arguments = f'"{owner}", {c_type(tensor.format)}, {shape}, {role}_expected, {len(rows)}'
            yield _table("expected_t", f"{role}_expected", items), "", f"compare({arguments});"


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
