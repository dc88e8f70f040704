from collections.abc import Iterator
from itertools import product

from opval.numerics.function_names import OPERATORS
from opval.registry import case_test


@case_test
def test_binary() -> Iterator[str]:
    for operator, dtype in product(OPERATORS, ["f32", "f16", "bf16", "s8", "u8"]):
        yield f"binary shape=9x457:9x457 alg={operator} dtype={dtype}"


@case_test
def test_binary_broadcast() -> Iterator[str]:
    for sizes, layout in product(product([1, 2], [1, 19], [1, 5]), ["abx", "axb"]):
        yield f"binary shape=2x19x5:{'x'.join(map(str, sizes))} alg=sub layout={layout}"


@case_test
def test_binary_attributes() -> Iterator[str]:
    attributes = ["scales=src0+src1", "post_ops=sum+relu", "post_ops=mul:f32:per_oc"]
    for attribute, dtype in product(attributes, ["f32", "u8:s8:s8"]):
        yield f"binary shape=3x21x7:3x21x7 alg=add dtype={dtype} {attribute}"
