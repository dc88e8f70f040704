"""Calling a kernel that returns its outputs."""

from collections.abc import Callable, Mapping
from typing import Any

from opval.errors import LibraryError
from opval.ops.common.case import Access, Case


def returned_outputs(
    function: Callable[..., Any], case: Case, read: Callable[[str], Any]
) -> Mapping[str, Any]:
    """By role, given what reads the input of a role."""

    def roles(access: Access) -> list[str]:
        return [role for role, tensor in case.tensors.items() if access in tensor.access]

    returned = function(**{role: read(role) for role in roles(Access.READ)})
    wanted = roles(Access.WRITE)
    outputs = returned if isinstance(returned, Mapping) else {wanted[0]: returned}
    if set(outputs) != set(wanted):
        raise LibraryError(f"the kernel must return a dict of {', '.join(wanted)}")
    return outputs
