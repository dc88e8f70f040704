"""Tensors that are given, in files or as arrays. Files are mapped, and decoded block by block."""

import json
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from tokenize import TokenError
lazy from zipfile import BadZipFile

import numpy as np

from opval.errors import BadInput
from opval.numerics.blocks import Index
from opval.numerics.codes import code_type, decode, encode, pack
from opval.numerics.formats import BOOL, Array, Format, parse_format
from opval.numerics.layout import Shape

SUFFIXES = (".bin", ".raw", ".npy", ".npz", ".safetensors")
# Read as headerless data, their headers and text would pass for elements.
_UNREADABLE = (".pt", ".pth", ".pkl", ".h5", ".hdf5", ".onnx", ".pb", ".gguf", ".mat", ".csv")
_NPY_ERRORS = ValueError, TypeError, SyntaxError, OverflowError, TokenError
_MAX_HEADER_BYTES = 100_000_000  # safetensors' own limit


@dataclass(frozen=True)
class Stored:
    format: Format
    shape: Shape
    data: Array  # codes in `shape`, in either byte order; if packed, flat bytes
    is_packed: bool = False

    def codes(self, index: Index) -> Array:
        if not self.is_packed:
            return self.data[index].astype(code_type(self.format), copy=False)
        places = np.ravel_multi_index(np.ogrid[index], self.shape)
        codes: Array = self.data[places >> 1] >> (places & 1).astype(np.uint8) * 4 & 0x0F
        return codes

    def values(self) -> Array:
        return decode(self.codes(tuple(slice(0, n) for n in self.shape)), self.format)

    def shaped(self, shape: Shape) -> Stored:
        """A flat tensor in `shape`. One that has a shape must have that one."""
        if shape == self.shape:
            return self
        spare = prod(shape) % 2 if self.is_packed else 0
        if len(self.shape) > 1 or self.shape[0] != prod(shape) + spare:
            raise BadInput(f"has shape {_show(self.shape)}, but {_show(shape)} is needed")
        data = self.data if self.is_packed else self.data.reshape(shape)
        return replace(self, shape=shape, data=data)


def _show(shape: Shape) -> str:
    return "x".join(map(str, shape))


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Say which file or tensor an error is about."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from None
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None


def from_bytes(data: Array, format: Format | None, shape: Shape | None) -> Stored:
    """Little-endian and row-major, with two 4-bit elements in a byte. Flat without a shape."""
    if format is None:
        raise BadInput("has no header, so its type must be given (--dtype)")
    if shape is None:
        shape = (data.size * 8 // format.bits,)
    if data.size != (needed := format.byte_size(prod(shape))):
        raise BadInput(f"has {data.size} bytes, but {_show(shape)} {format} needs {needed}")
    if format.bits == 4:
        return Stored(format, shape, data, is_packed=True)
    return Stored(format, shape, data.view(f"<{code_type(format)}").reshape(shape))


def from_array(array: Array, format: Format | None) -> Stored:
    """An array keeps its own type, unless it holds the codes of a `format` that NumPy lacks."""
    dtype, array = array.dtype, np.atleast_1d(array)
    is_raw = dtype.type is np.void and not dtype.names
    fits = format is not None and dtype.itemsize == np.dtype(code_type(format)).itemsize
    is_foreign = format is not None and not (format.is_native and format.dtype.isbuiltin == 1)
    if not (format and fits and (is_raw or (is_foreign and dtype.kind == "u"))):
        if is_raw:
            raise BadInput(f"holds raw {dtype.itemsize}-byte codes; give their type (--dtype)")
        if not (format and format.bits == 32 and dtype == format.dtype):  # tf32 is held as f32
            format = BOOL if dtype.kind == "b" else parse_format(dtype.name)
    order = ">" if dtype.str.startswith(">") else "<"
    codes = array.view(order + code_type(format))
    if format.bits == 4 and (is_raw or dtype.kind == "u") and codes.max(initial=0) > 0x0F:
        raise BadInput(
            f"has bytes above 15, so it does not hold one {format} code in each; "
            "save packed elements as a .bin file"
        )
    return Stored(format, array.shape, codes)


def open_file(path: Path, format: Format | None, shape: Shape | None) -> dict[str, Stored]:
    """Its tensors by name; the only one of a .npy or headerless file is called ''."""
    with naming(path):
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise BadInput("is not a regular file")
        data = np.asarray(np.memmap(path, mode="r")) if status.st_size else np.empty(0, np.uint8)
        if path.suffix.lower() == ".safetensors":
            tensors = _safetensors(data)
        elif path.suffix.lower() == ".npy":
            tensors = {"": _npy(path, data.size, format)}
        elif path.suffix.lower() == ".npz":
            tensors = _npz(path, format)
        elif path.suffix.lower() in _UNREADABLE:
            raise BadInput(
                f"opval cannot read {path.suffix} files; save it as .npy or .safetensors"
            )
        else:
            return {"": from_bytes(data, format, shape)}
        return {name: tensor.shaped(shape or tensor.shape) for name, tensor in tensors.items()}


def _npy(path: Path, size: int, format: Format | None) -> Stored:
    npy = np.lib.format
    try:
        with path.open("rb") as file:
            is_first = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, _, dtype = read(file)
            needed = file.tell() + prod(shape) * dtype.itemsize
        if size != needed and not dtype.hasobject:
            raise BadInput(f"has {size} bytes, but its header says {needed}")
        return from_array(np.asarray(np.load(path, mmap_mode="r")), format)
    except _NPY_ERRORS as error:
        raise BadInput(f"is not a .npy file of numbers: {error}") from None


def _npz(path: Path, format: Format | None) -> dict[str, Stored]:
    """Its arrays cannot be mapped, and are read whole."""
    tensors = {}
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            for name, array in arrays.items():
                with naming(name):
                    tensors[name] = from_array(np.asarray(array), format)
    except (*_NPY_ERRORS, BadZipFile, EOFError, MemoryError, RuntimeError, zlib.error) as error:
        raise BadInput(f"is not a .npz file of numbers: {error}") from None
    return tensors


def _safetensors(data: Array) -> dict[str, Stored]:
    """Read here because the library copies whole tensors, and has no bf16 or FP8 for NumPy."""
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if start > min(data.size, _MAX_HEADER_BYTES):
        raise BadInput(f"has {data.size} bytes, and claims a safetensors header of {start}")
    tensors, needed = {}, start
    try:
        header = json.loads(data[8:start].tobytes())
        header.pop("__metadata__", None)
        for entry in header.values():
            if not all(type(n) is int and n >= 0 for n in entry["shape"] + entry["data_offsets"]):
                raise ValueError("a size or offset is not a whole number")
            needed = max(needed, start + entry["data_offsets"][1])
        if data.size != needed:
            raise BadInput(f"has {data.size} bytes, but its header says {needed}")
        for name, entry in header.items():
            begin, end = entry["data_offsets"]
            with naming(name):
                format = parse_format("f4_e2m1" if entry["dtype"] == "F4" else entry["dtype"])
                shape = tuple(entry["shape"]) or (1,)
                tensors[name] = from_bytes(data[start + begin : start + end], format, shape)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BadInput(f"has no valid safetensors header: {error!r}") from None
    return tensors


def save(values: Array, format: Format, stem: Path) -> Path:
    """As a .npy file if NumPy has the type, and otherwise as a headerless one."""
    if format.is_native and format.dtype.isbuiltin == 1:
        np.save(path := stem.with_name(f"{stem.name}.npy"), values)
        return path
    codes = encode(values, format).reshape(-1)
    if format.bits == 4:
        codes = pack(np.pad(codes, (0, codes.size % 2)))
    codes.tofile(path := stem.with_name(f"{stem.name}.bin"))
    return path
