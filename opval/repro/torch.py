"""repro.py."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode

from opval.engines.torch import engine as binding
from opval.engines.torch.call import Call
from opval.engines.torch.device import set_math_mode
from opval.engines.torch.engine import TorchEngine
from opval.engines.torch.library import Tensor, dtype_of, torch
from opval.numerics.codes import code_type, decode, widened
from opval.numerics.formats import BOOL
from opval.ops.common.case import Access, Case
from opval.repro.request import Request
from opval.repro.sample import Sample

_HARNESS = Path(__file__).with_name("harness.py.txt")


class _Recorder(TorchDispatchMode):
    """Below autograd, so that a backward pass is plain calls too."""

    def __init__(self, tensors: Mapping[str, Tensor], before_call: Callable[[], None]) -> None:
        super().__init__()  # type: ignore[no-untyped-call, unused-ignore]
        self.lines: list[str] = []
        self._before_call = before_call
        # Each is kept, so that no other takes its identity.
        self._names = {id(tensor): (role, tensor) for role, tensor in tensors.items()}

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        named = [f"{key}={self._text(value)}" for key, value in (kwargs or {}).items()]
        arguments, name = ", ".join([*map(self._text, args), *named]), f"t{len(self.lines)}"
        self.lines.append(f"{name} = {func}({arguments})")
        if not func.is_view:
            self._before_call()
        result = func(*args, **(kwargs or {}))
        is_several = isinstance(result, tuple | list)
        for at, each in enumerate(result if is_several else [result]):
            if isinstance(each, Tensor):
                self._names.setdefault(id(each), (f"{name}[{at}]" if is_several else name, each))
        return result

    def _text(self, value: Any) -> str:
        if isinstance(value, Tensor):
            return self._name(value)
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self._text, value))}]"
        return f"torch.device({str(value)!r})" if isinstance(value, torch.device) else repr(value)

    def _name(self, tensor: Tensor) -> str:
        if id(tensor) in self._names:
            return self._names[id(tensor)][0]
        for name, other in self._names.values():  # autograd saves a tensor as another object
            if _view(other) == _view(tensor):
                return name
        return f"torch.tensor({tensor.tolist()}, dtype={tensor.dtype}, device='{tensor.device}')"


def _view(tensor: Tensor) -> object:
    is_strided = tensor.layout is torch.strided
    return (tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()) if is_strided else None


def write(request: Request, engine: TorchEngine) -> None:
    sample, harness = None, _harness(request, engine, None)

    compute = binding._compute

    def recording(case: Case, tensors: Mapping[str, Tensor]) -> Call:
        def save() -> None:
            text = harness.replace("\n$calls\n", "\n".join(["", *recorder.lines, ""]))
            request.path.write_text(text, encoding="ascii")

        with (recorder := _Recorder(tensors, save)):
            call = compute(case, tensors)
        save()
        return call

    # The engine first tries the case on zeros. If that fails, the script ends with that call.
    binding._compute = recording
    with suppress(RuntimeError), request.prepare(engine) as kernel:
        sample = request.sample(engine, kernel)
        harness = _harness(request, engine, sample)
        kernel.run(sample.buffers)


def _harness(request: Request, engine: TorchEngine, sample: Sample | None) -> str:
    """All but the calls."""
    case = request.case
    comparisons = [
        f"compare({case.aliases.get(role, role)!r}, {role}, {rows})"
        for role, rows in (sample.expected.items() if sample else ())
        if rows
    ]
    return Template(_HARNESS.read_text("ascii")).substitute(
        variables=ascii(dict(engine.info.environment)),
        device=ascii(engine.info.device),
        set_math_mode=inspect.getsource(set_math_mode),
        title=ascii(request.title),
        timeout=min(request.timeout, 1e6),
        threads=request.threads,
        math_mode=ascii(case.texts.get("fpmath", "strict")),
        tensors="\n".join(_tensors(request, sample)),
        calls="$calls",
        comparisons="\n".join(comparisons),
    )


def _tensors(request: Request, sample: Sample | None) -> Iterator[str]:
    case = request.case
    for role, tensor in case.tensors.items():
        if role in case.aliases:
            continue
        format, layout = tensor.format, tensor.layout
        values: object = 0, format.byte_size(layout.span)
        if sample and (data := sample.buffers[role].bytes).size:
            codes = data.view(code_type(format))
            numbers = codes if format is BOOL else widened(decode(codes, format), format)
            values = (
                numbers.tolist() if (data != sample.poison).any() else (sample.poison, data.size)
            )
        is_input = tensor.access is Access.READ and role not in case.aliases.values()
        about = f"{dtype_of(format)}, {layout.shape}, {layout.strides}, {values}"
        yield f"{role} = place({role!r}, {'0xFF' if is_input else '0xAA'}, {about})"
    yield from (f"{output} = {source}" for output, source in case.aliases.items())
