from functools import partial

from opval.numerics.formats import Array
from opval.ops.common.lookup import LookupCase
from opval.reference.common import lookup


def _locate(case: LookupCase, indices: Array, place: list[Array]) -> list[Array]:
    return [*place[: case.axis], indices[*place], *place[case.axis + 1 :]]


draw = lookup.draw
expect = partial(lookup.expect, locate=_locate)
