"""An engine made of single functions, each of which declares the cases that it takes."""

import ctypes
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy from xxhash import xxh32_hexdigest

from opval.engines.common.protocol import Engine, EngineOptions, Kernel, Run
from opval.errors import BadInput, EngineUnavailable, LibraryError, Unsupported
from opval.numerics.arithmetic import IEEE, Arithmetic
from opval.ops.common.case import Case
from opval.plugins.outputs import returned_outputs
from opval.plugins.register import register_engine
from opval.registry import additions, drivers
from opval.results import EngineInfo
lazy from opval.numerics.buffer import Buffer
lazy from opval.plugins.torch_kernels import TorchCaller


@dataclass(frozen=True)
class Declared:
    function: Callable[..., Any]
    driver: str
    takes: Mapping[str, list[str]]  # canonical texts or globs, for each parameter that is limited
    when: Callable[[Any], bool] | None
    arithmetic: Arithmetic
    on_buffers: bool
    on_torch: bool

    @property
    def arguments(self) -> Iterable[str]:
        return inspect.signature(self.function).parameters

    def refusal(self, case: Case) -> str:
        name = self.function.__name__
        for key, patterns in self.takes.items():
            if not any(fnmatchcase(case.texts[key], pattern) for pattern in patterns):
                return f"{name} takes only {key}={','.join(patterns)}"
        return f"{name}'s `when` declines it" if self.when and not self.when(case) else ""


# By engine. A command that makes up cases can keep to what these take.
DECLARED: dict[str, list[Declared]] = {}


def kernel[F: Callable[..., Any]](
    engine: str,
    driver: str,
    /,
    *,
    buffers: bool = False,
    torch: bool = False,
    when: Callable[[Any], bool] | None = None,
    arithmetic: Arithmetic = IEEE,
    **takes: str | int | Iterable[str | int],
) -> Callable[[F], F]:
    """Make a function the kernel of `engine` for some cases of `driver`.

    `takes` lists the values, or globs, of each parameter that it handles. A parameter that is left
    out must be at its default, if it has one. The function gets each input as an array, named by
    its role, and returns the output. With `buffers`, it gets a Buffer for every tensor instead,
    and writes in place. With `torch`, PyTorch tensors on --device stand for arrays and Buffers.
    It also gets `case`, and `library` from --library, if it names them.
    """
    if not isinstance(arithmetic, Arithmetic):
        raise BadInput(f"arithmetic must be an opval.Arithmetic, not {arithmetic!r}")
    kind = drivers[driver]
    parameters = kind.parameters().items()
    limits = {key: [spec.default] for key, spec in parameters if spec.default is not None}
    del limits["isa"]
    del limits["threads"]  # it says nothing about the problem
    for key, given in takes.items():
        values = [given] if isinstance(given, str | int) else given
        limits[key] = [_canonical(kind, key, str(value)) for value in values]

    def register(function: F) -> F:
        if engine not in DECLARED:
            register_engine(engine, partial(_FunctionEngine, engine))
        declared = Declared(function, driver, limits, when, arithmetic, buffers, torch)
        DECLARED.setdefault(engine, []).append(declared)
        additions.append(function.__name__)
        return function

    return register


def _canonical(kind: type[Case], key: str, text: str) -> str:
    codec = kind.parameter(key).codec
    return text if set(text) & set("*?[") else codec.show(kind.parse_value(key, text))


class _FunctionEngine(Engine):
    def __init__(self, name: str, options: EngineOptions) -> None:
        self._name, self._library = name, None
        self._torch = TorchCaller(options) if any(it.on_torch for it in DECLARED[name]) else None
        if self._torch:
            self.memory, options = self._torch.memory, replace(options, device="")
        takes_library = any("library" in each.arguments for each in DECLARED[name])
        if takes_library:
            EngineOptions(device=options.device).refuse_library_and_device(name)
            if not options.library:
                raise EngineUnavailable(f"{name} needs --library, the shared library to call")
            path = Path(options.library).absolute()
            try:
                self._library = ctypes.CDLL(str(path))
            except OSError as error:
                raise EngineUnavailable(str(error)) from None
        else:
            options.refuse_library_and_device(name)
            path = Path(_source(DECLARED[name][0].function))
        # With no version to ask for, a digest tells one build from another.
        version = f"build-{xxh32_hexdigest(path.read_bytes())}" if path.is_file() else "unknown"
        self.info = EngineInfo(
            name,
            name,
            version,
            str(path),
            device=str(self._torch.device) if self._torch else "cpu",
            host_memory=self.memory is None,
            takes_library=takes_library,
        )

    def _choose(self, case: Case) -> Declared:
        candidates = [each for each in DECLARED[self._name] if each.driver == case.driver]
        refusals = []
        for declared in candidates:
            if not (refusal := declared.refusal(case)):
                return declared
            refusals.append(refusal)
        raise Unsupported(
            "; ".join(dict.fromkeys(refusals)) or f"{self._name} has no {case.driver}"
        )

    def arithmetic(self, case: Case) -> Arithmetic:
        return self._choose(case).arithmetic

    @contextmanager
    def prepare(self, case: Case) -> Iterator[Kernel]:
        declared = self._choose(case)
        offered = {"case": case, "library": self._library}
        extras = {name: value for name, value in offered.items() if name in declared.arguments}
        function = partial(declared.function, **extras)

        run: Run = partial(
            _call_on_buffers if declared.on_buffers else _call_on_arrays, function, case
        )
        if self._torch and declared.on_torch:
            run = self._torch.prepare(function, case, declared.on_buffers)
        yield Kernel(run, declared.function.__name__)


def _source(function: Callable[..., Any]) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code.co_filename if code else function.__name__


def _call_on_buffers(function: Callable[..., Any], _: Case, buffers: Mapping[str, Buffer]) -> None:
    function(**buffers)


def _call_on_arrays(
    function: Callable[..., Any], case: Case, buffers: Mapping[str, Buffer]
) -> None:
    for role, output in returned_outputs(function, case, lambda role: buffers[role].read()).items():
        values, tensor = np.asarray(output), case.tensors[role]
        # Broadcasting or rounding it here would do the kernel's work for it.
        if (values.shape, values.dtype) != (tensor.shape, tensor.format.dtype):
            got = "None" if output is None else f"{values.dtype} {values.shape}"
            raise LibraryError(f"{role} must be {tensor.format.dtype} {tensor.shape}, not {got}")
        buffers[role].write(values)
