"""Giving oneDNN a matrix as CSR or COO. The case holds it dense, with zeros for what is absent."""

from collections.abc import Mapping

import numpy as np

from opval.engines.onednn.api import CONSTANTS, Dims, Handle
from opval.engines.onednn.builder import Builder, argument_number
from opval.errors import BadInput, Unsupported
from opval.numerics.buffer import Buffer
from opval.ops.matmul import Sparse

_INDEX = np.dtype(np.int32)


def describe_sparse(build: Builder, sparse: Sparse) -> Handle:
    role, tensor, is_csr = sparse.role, build.case.tensors[sparse.role], sparse.encoding == "csr"
    if build.is_gpu:
        raise Unsupported("opval uses oneDNN's sparse memory only on a CPU")
    if tensor.format.bits < 8:
        raise Unsupported("oneDNN has no sparse 4-bit values")
    count, rows = sparse.stored(tensor.size), tensor.shape[0]
    lengths = (
        {"columns": count, "row starts": rows + 1} if is_csr else {"rows": count, "columns": count}
    )
    sizes = {f"{role} values": tensor.format.byte_size(count)}
    sizes |= {f"{role} {name}": length * _INDEX.itemsize for name, length in lengths.items()}

    def encode(buffers: Mapping[str, Buffer]) -> None:
        dense = buffers[role].read().reshape(-1)
        is_stored = dense != 0
        if (spare := count - np.count_nonzero(is_stored)) < 0:
            raise BadInput(f"{role} has more than the {count} values that sparse={sparse} allows")
        is_stored[np.flatnonzero(~is_stored)[:spare]] = True
        places = np.flatnonzero(is_stored)
        row, column = np.divmod(places, tensor.shape[1])
        indices = (column, np.searchsorted(row, range(rows + 1))) if is_csr else (row, column)
        parts = dense[places], *(each.astype(_INDEX) for each in indices)
        for name, part in zip(sizes, parts, strict=True):
            buffers[name].bytes[...] = part.view(np.uint8)

    build.before.append(encode)
    arguments = 2, Dims(*tensor.shape), build.type_of(tensor.format), count
    create = f"memory_desc_create_with_{sparse.encoding}_encoding"
    descriptor = build.new("memory_desc", create, *arguments, *[CONSTANTS["s32"]] * (1 + is_csr))
    return build.stage(argument_number(role), descriptor, sizes)
