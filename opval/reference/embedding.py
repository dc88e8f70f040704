from functools import partial

from opval.numerics.formats import Array
from opval.ops.common.lookup import LookupCase
from opval.reference.common import lookup


def _locate(case: LookupCase, indices: Array, place: list[Array]) -> list[Array]:
    picked = slice(case.axis, case.axis + indices.ndim)
    return [*place[: picked.start], indices[*place[picked]], *place[picked.stop :]]


draw = lookup.draw
expect = partial(lookup.expect, locate=_locate)
