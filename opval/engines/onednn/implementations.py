"""Walking oneDNN's list of implementations for one problem."""

import ctypes

from opval.engines.common.protocol import Accepts, NoneAccepted
from opval.engines.onednn.api import CONSTANTS, Api, Handle


def name_of(api: Api, descriptor: Handle) -> str:
    name = ctypes.c_char_p()
    api.primitive_desc_query(descriptor, CONSTANTS["query_impl_info_str"], 0, ctypes.byref(name))
    return (name.value or b"").decode()


def advance(api: Api, descriptor: Handle, accepts: Accepts) -> None:
    """Point it at the first that is accepted. Reorder, concat and sum offer only their first."""
    while not accepts(name_of(api, descriptor)):
        if api.primitive_desc_next_impl(descriptor) == CONSTANTS["last_impl_reached"]:
            raise NoneAccepted
