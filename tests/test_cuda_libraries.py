"""The binding, held to NVIDIA's own headers and libraries. No card is needed, or used."""

import ctypes
import os
import subprocess
from contextlib import ExitStack, closing, suppress
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.cuda_cases import CASES, IMAGES, PRODUCTS
from support.cuda_stand_in import build_stand_in

from opval.engines.cuda import api
from opval.engines.cuda.device import Device, compile_cubin
from opval.engines.cuda.engine import CudaEngine, drivers
from opval.engines.cuda.loader import Loader
from opval.engines.cuda.plan import Plan
from opval.engines.cuda.program import Program
from opval.errors import LibraryError, Unsupported
from opval.numerics.formats import FORMATS
from opval.ops.cast import ROUNDINGS
from opval.ops.common.case import parse_case

WHEELS = os.environ.get("OPVAL_TEST_CUDA", "")
pytestmark = pytest.mark.skipif(
    not WHEELS, reason="needs NVIDIA's large wheels; scripts/cuda-libraries runs it"
)

INTERFACES = api.DRIVER, api.NVRTC, api.CUBLASLT, api.CUDNN
PRELUDE = """
#include <cstddef>
#include <type_traits>
#include <cuda.h>
#include <nvrtc.h>
#include <cublasLt.h>
#include <cudnn.h>
template <class T> constexpr char letter =
    std::is_pointer_v<T> ? 'p' : std::is_same_v<T, double> ? 'd' :
    std::is_floating_point_v<T> ? '?' : sizeof(T) == 4 ? 'i' : sizeof(T) == 8 ? 'q' : '?';
template <char...> struct letters {};
template <class R, class... A> letters<letter<R>, letter<A>...> shape(R (*)(A...));
"""


@pytest.fixture(autouse=True)
def wheels_come_first(monkeypatch):
    monkeypatch.syspath_prepend(WHEELS)


def signature_claim(name, letters):
    spelled = ", ".join(map(repr, letters.translate(str.maketrans("ulz", "iqq"))))
    return f"(std::is_same_v<decltype(shape({name})), letters<{spelled}>>)"


def claims():
    yield from (f"{name} == {value}" for name, value in api.CONSTANTS.items())
    for interface in INTERFACES:
        for name, letters in interface.signatures.items():
            yield signature_claim(name, f"i{letters}")
        yield signature_claim(interface.explain, "iip" if interface is api.DRIVER else "pi")
    structure = "cublasLtMatmulHeuristicResult_t"
    yield f"sizeof({structure}) == {ctypes.sizeof(api.Heuristic)}"
    for field, _ in api.Heuristic._fields_:
        yield f"offsetof({structure}, {field}) == {getattr(api.Heuristic, field).offset}"


def test_declarations_agree_with_the_headers():
    source = PRELUDE + "".join(f"static_assert({claim});\n" for claim in claims())
    includes = [f"-isystem{folder}" for folder in Path(WHEELS).glob("nvidia/*/include")]
    compiler = [os.environ.get("CXX", "c++"), "-std=c++17", "-fsyntax-only", "-w", *includes]
    done = subprocess.run([*compiler, "-xc++", "-"], input=source, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("interface", INTERFACES[1:], ids=lambda interface: interface.title)
def test_the_wheels_are_found_with_every_symbol(interface):
    library = Loader("").load(interface)
    assert Path(library.path).resolve().is_relative_to(Path(WHEELS).resolve())
    assert all(getattr(library, name) for name in interface.signatures)
    assert Loader(library.path).load(interface).path == library.path


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    return build_stand_in(tmp_path_factory.mktemp("cuda"))


@pytest.fixture
def device(stand_in):
    """The stand-in's driver, under the real libraries."""

    def load(interface):
        return Loader(stand_in if interface is api.DRIVER else "").load(interface)

    with closing(Device(SimpleNamespace(named="", load=load), "")) as device:
        # All that needs a handle needs a card.
        device.blas_handle = device.dnn_handle = 0
        device.blas.cublasLtMatmulAlgoConfigGetAttribute = lambda *arguments: 0
        device.blas.cublasLtMatmulAlgoGetHeuristic = lambda *arguments: ctypes.memset(
            arguments[-1], 1, 1
        )
        for name in api.CUDNN.signatures:
            if name.endswith("WorkspaceSize"):
                setattr(device.dnn, name, lambda *arguments: 0)
        yield device


def describe(device, text):
    """Makes every descriptor and kernel of the case, and sets the attributes that a run sets."""
    case = parse_case(text)
    with ExitStack() as owner:
        plan = Plan(device, case, owner, lambda name: True)
        plan.call = lambda *arguments: None
        drivers[case.driver].describe(case, plan)
        if case.driver in ("matmul", "ip") and not case.overflow:
            for step in plan.steps:
                step(dict.fromkeys(plan.tensors, 4096))


def test_the_libraries_accept_every_descriptor(device):
    device.function = device.driver.cuLaunchKernel = lambda *arguments: None
    assert "cuDNN 9." in CudaEngine(device).info.product
    for text in PRODUCTS + IMAGES:
        describe(device, text)
    with (  # which shows that the sizes of attributes were checked
        device.blas.created("cublasLtMatmulPreferenceCreate") as wishes,
        pytest.raises(LibraryError, match="CUBLAS_STATUS_INVALID_VALUE"),
    ):
        device.blas.cublasLtMatmulPreferenceSetAttribute(wishes, 1, b"four", 4)


def every_conversion(plan):
    program = Program(plan, (1,))
    bits = program.element("src")
    for conversion in product(FORMATS.values(), FORMATS.values(), ROUNDINGS[1:], [False, True]):
        with suppress(Unsupported):
            program.convert(bits, *conversion)
    # Each instruction once, and kept although nothing uses its result.
    instructions = {
        line.split('"')[1]: at for at, line in enumerate(program.lines) if "asm" in line
    }
    assert len(instructions) > 200
    program.lines = [program.lines[at] for at in instructions.values()]
    for at, line in enumerate(program.lines):
        _, _, _, written, result, read, source = line.split('"')
        types = {"h": "b16", "r": "b32", "l": "b64"}
        result, source = result.strip("() :"), source.strip("();")
        declared = f"{types[written[1]]} {result}; {types[read]} {source} = {bits};"
        program.lines[at] = f"{{ {declared} {line.replace('asm', 'asm volatile')} }}"
    program.launch()


@pytest.mark.parametrize("capability", [75, 80, 89, 90])
def test_every_kernel_compiles(device, capability):
    sources = set()
    device.function, device.capability = sources.add, capability
    device.driver.cuLaunchKernel = lambda *arguments: None
    cast = parse_case("cast shape=1 dtype=u64")
    every_conversion(Plan(device, cast, ExitStack(), lambda name: True))
    for text in CASES if capability in (80, 90) else []:
        try:
            describe(device, text)
        except Unsupported as error:
            assert capability == 80 and "needs sm_" in str(error)
    for source in sources:
        assert compile_cubin(device.nvrtc, source, capability).startswith(b"\x7fELF")


def test_a_compiler_error_comes_with_its_log(device):
    with pytest.raises(LibraryError, match=r"NVRTC_ERROR_COMPILATION.*nonsense"):
        compile_cubin(device.nvrtc, "__device__ int x = nonsense;", 80)
