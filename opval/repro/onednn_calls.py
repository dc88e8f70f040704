"""oneDNN's binding, writing each call down as C. It describes problems, and runs no kernel."""

import ctypes
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

from opval.engines.onednn.api import (
    CHECKED,
    CONSTANTS,
    MEMORY_ALLOCATE,
    Api,
    Argument,
    Dims,
    Handle,
    Out,
)
from opval.engines.onednn.implementations import name_of
from opval.errors import Unsupported
from opval.repro.c_syntax import c_number, c_string

# What they do depends on the data, or may be the crash that the program is to show.
_NOT_RUN = re.compile(r"(primitive|memory)_(create\w*|execute|destroy)|impl_zero_pad")
_C_TYPES: dict[Any, str] = {
    Out: "void **",
    Handle: "const void *",
    ctypes.c_int: "int",
    ctypes.c_uint: "unsigned",
    ctypes.c_int64: "int64_t",
    ctypes.c_size_t: "size_t",
    ctypes.c_float: "float",
    ctypes.c_char_p: "const char *",
    ctypes.POINTER(ctypes.c_int64): "const int64_t *",
    ctypes.POINTER(Argument): "const dnnl_exec_arg_t *",
}


class _Constant(int):
    """One that remembers its name in the headers."""

    name: str

    @classmethod
    def of(cls, name: str, value: int) -> Self:
        made = cls(value)
        made.name = f"DNNL_{name}" if name.isupper() else f"dnnl_{name}"
        return made


def name_constants() -> None:
    CONSTANTS.update({name: _Constant.of(name, value) for name, value in CONSTANTS.items()})


@dataclass
class _Statement:
    text: str
    defines: str = ""  # a descriptor, which is left out if nothing needs it
    frees: str = ""


class RecordingApi(Api):
    """With `is_portable`, the calls suit any release: whatever layout the library chooses, the
    data is reordered into it. `before_risk` is called ahead of a call that may end the process."""

    def __init__(self, real: Api, is_portable: bool, before_risk: Callable[[], None]) -> None:
        super().__init__(real.library, real.path)
        self._real, self._is_portable, self._before_risk = real, is_portable, before_risk
        self._statements: list[_Statement] = []
        self._names: dict[int | None, str] = {None: "NULL"}  # by address
        self._numbers, self._scratchpads = count(1), set[int]()
        # For an address and its descriptor's variable: the buffer's name, and C that gives it.
        self.locate: Callable[[int, str], tuple[str, str]]
        self.declarations: dict[str, None] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(self._real, name)
        if name.startswith("graph_"):
            raise Unsupported("it runs through oneDNN's graph API, whose calls are not recorded")
        if name.endswith("_blob"):
            raise Unsupported("its descriptor is one that oneDNN's API cannot make")
        if name not in CHECKED or name.endswith("_query"):
            return function
        return lambda *arguments: self._call(name, function, arguments)

    def body(self) -> list[str]:
        text = "\n".join(each.text for each in self._statements if not (each.defines or each.frees))
        used = {"", *re.findall(r"\w+", text)}
        return [each.text for each in self._statements if {each.defines, each.frees} <= used]

    def memory_desc_equal(self, first: Handle, second: Handle) -> bool:
        return not self._is_portable and bool(self._real.memory_desc_equal(first, second))

    def memory_desc_get_size(self, descriptor: Handle) -> int:
        """Another release may need a scratchpad where this one has none."""
        size: int = self._real.memory_desc_get_size(descriptor)
        return max(size, int(descriptor.value in self._scratchpads))

    def primitive_desc_query_md(self, descriptor: Handle, query: int, number: int) -> int:
        found: int = self._real.primitive_desc_query_md(descriptor, query, number)
        if number == CONSTANTS["ARG_SCRATCHPAD"]:
            self._scratchpads.add(found)
        arguments = ", ".join(map(self._text, (descriptor, query, number)))
        # Empty descriptors share one address, so each is named by what was asked.
        found = found if self._real.memory_desc_get_size(found) else self._empty(found, number)
        name = self._names[found] = f"md{next(self._numbers)}"
        text = f"const void *{name} = dnnl_primitive_desc_query_md({arguments});"
        self._statements.append(_Statement(text, defines=name))
        return found

    def _empty(self, descriptor: int, number: int) -> int:
        copy = Handle()
        self.library.dnnl_memory_desc_clone(ctypes.byref(copy), Handle(descriptor))
        assert copy.value
        if number == CONSTANTS["ARG_SCRATCHPAD"]:
            self._scratchpads.add(copy.value)
        return copy.value

    def primitive_desc_next_impl(self, descriptor: Handle) -> int:
        """By name, as the list differs between releases."""
        status: int = self._real.primitive_desc_next_impl(descriptor)
        start = f"pick({self._text(descriptor)}, "
        if self._statements[-1].text.startswith(start):
            self._statements.pop()
        self._statements.append(_Statement(f"{start}{c_string(name_of(self._real, descriptor))});"))
        return status

    def _call(self, name: str, function: Callable[..., int], arguments: tuple[Any, ...]) -> int:
        kinds, creates = CHECKED[name], CHECKED[name][0] is Out
        self.declarations[f"int dnnl_{name}({', '.join(_C_TYPES[kind] for kind in kinds)});"] = None
        kind = "pd" if "primitive_desc" in name else name.partition("_create")[0]
        variable = (
            f"{kind.replace('memory_desc', 'md').removeprefix('primitive_')}{next(self._numbers)}"
        )
        given = list(arguments)
        if name == "memory_desc_create_with_tag":  # whose numbers differ between releases
            given[-1] = f"tag({c_string(self._real.fmt_tag2str(given[-1]).decode())})"
        elif given[-1] is MEMORY_ALLOCATE:
            given[-1] = "(void *)-1"
        elif name in ("memory_create", "memory_create_host_scalar"):
            role, given[-1] = self.locate(given[-1], self._text(given[1]))
            variable = f"{role}_{variable}"
        elif name == "memory_create_v2":
            parts = (self.locate(address, self._text(given[1]))[1] for address in given[-1])
            given[-1] = f"(void *[]){{{', '.join(parts)}}}"
        elif name == "primitive_create":
            self._statements.append(_Statement(f"show({self._text(given[1])});"))
        texts = [f"&{variable}"] * creates + [self._text(each) for each in given[creates:]]
        describes = "primitive_desc_create" in name
        call = f"{'DESCRIBE' if describes else 'CHECK'}(dnnl_{name}({', '.join(texts)}));"
        self._statements.append(
            _Statement(
                f"void *{variable}; {call}" if creates else call,
                defines=variable * name.startswith("memory_desc_create"),
                frees=texts[0] * (name == "memory_desc_destroy"),
            )
        )
        if describes:
            self._before_risk()
        if not _NOT_RUN.fullmatch(name):
            function(*arguments)
        elif creates:
            arguments[0].value = next(self._numbers)  # no real object has so low an address
        if creates:
            self._names[arguments[0].value] = variable
        return 0

    def _text(self, value: Any) -> str:
        match value:
            case str():
                return value
            case None | ():
                return "NULL"
            case _Constant() if abs(value) < 2**31:
                self.declarations[f"enum {{ {value.name} = {value:d} }};"] = None
                return value.name
            case int() | float():
                return c_number(value)
            case bytes():
                return c_string(value.decode())
            case Handle():
                return self._names[value.value]
            case Argument():
                return f"{{{value.arg}, {self._names[value.memory]}}}"
            case Dims():
                last = max((at for at, size in enumerate(value) if size), default=0)
                return f"(int64_t[12]){{{', '.join(map(c_number, value[: last + 1]))}}}"
        if value._type_ is Handle:
            return f"(const void *[]){{{', '.join(self._names[each] for each in value)}}}"
        kind = "dnnl_exec_arg_t" if value._type_ is Argument else _C_TYPES[value._type_]
        return f"({kind}[]){{{', '.join(map(self._text, value))}}}"
