"""The binding's constants, structures and signatures, held to the vendor's headers."""

import ctypes
import os
import re
import subprocess

import pytest

from opval.engines.onednn import api

PRELUDE = """
#include <cstddef>
#include <type_traits>
#include "oneapi/dnnl/dnnl.h"
#include "oneapi/dnnl/dnnl_debug.h"
#include "oneapi/dnnl/dnnl_graph.h"
// How a type is passed: a pointer, a float, or an integer of some size.
template <class T> constexpr int kind =
    std::is_pointer_v<T> ? 0 : std::is_same_v<T, float> ? -1 : sizeof(T);
template <int...> struct kinds {};
template <class R, class... A> kinds<kind<R>, kind<A>...> shape(R (*)(A...));
"""


def kind(ctype):
    if ctype in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(ctype, "contents"):
        return 0
    return -1 if ctype is ctypes.c_float else ctypes.sizeof(ctype)


def claims(header_text):
    is_older = int(re.search(r"DNNL_VERSION_MINOR (\d+)", header_text)[1]) < 13
    for name, value in api.CONSTANTS.items():
        symbol = f"DNNL_{name}" if name.isupper() else f"dnnl_{name}"
        # The OpenCL part has headers of its own, which need OpenCL's.
        if re.search(rf"\b{symbol}\b", header_text):
            yield f"{symbol} == {value + 1} - 1"
        else:
            assert is_older or name.startswith("ocl_"), name
    checked = {name: [ctypes.c_int, *arguments] for name, arguments in api.CHECKED.items()}
    for name, types in (checked | api.PLAIN).items():
        if f"dnnl_{name}(" in header_text:
            kinds = ", ".join(str(kind(ctype)) for ctype in types)
            yield f"(std::is_same_v<decltype(shape(dnnl_{name})), kinds<{kinds}>>)"
        else:
            assert is_older or name.startswith("ocl_") or name.endswith(("_string_tag", "_pad")), (
                name
            )
    for structure, name in [
        (api.Version, "dnnl_version_t"),
        (api.Argument, "dnnl_exec_arg_t"),
        (api.LogicalTensor, "dnnl_graph_logical_tensor_t"),
    ]:
        yield f"sizeof({name}) == {ctypes.sizeof(structure)}"
        for field, _ in structure._fields_:
            yield f"offsetof({name}, {field}) == {getattr(structure, field).offset}"
    yield f"dnnl_cpu_isa_prefer_ymm == {api.PREFER_YMM}"
    yield f"sizeof(dnnl_dims_t) == {ctypes.sizeof(api.Dims)}"


def test_declarations_agree_with_the_headers(libdnnl):
    include = libdnnl.parent.parent / "include"
    headers = [
        include / "oneapi/dnnl" / f"dnnl{part}.h" for part in ("", "_types", "_debug", "_version")
    ]
    if not headers[0].exists():
        pytest.skip("this build of oneDNN comes without headers")
    headers += include.glob("oneapi/dnnl/dnnl_co[mn]*.h")
    headers += include.glob("oneapi/dnnl/dnnl_graph*.h")
    text = "".join(path.read_text() for path in headers)
    source = PRELUDE + "".join(f"static_assert({claim});\n" for claim in claims(text))
    compiler = [os.environ.get("CXX", "c++"), "-std=c++17", "-fsyntax-only", f"-I{include}"]
    done = subprocess.run([*compiler, "-xc++", "-"], input=source, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
