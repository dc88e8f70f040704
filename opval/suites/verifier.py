"""The verifier on this machine's NumPy: PyPTO's own cases, each also made to go the other way."""

from typing import Any

from opval.engines.common.protocol import Engine
from opval.registry import behaviour_test
lazy from opval.judge.verify import verify


def _matches(golden: bytes, output: bytes, **options: Any) -> bool:
    try:
        verify(golden, output, **options)
    except AssertionError:
        return False
    return True


@behaviour_test
def test_verifier(engine: Engine) -> None:
    # Adjacent codes, and how far apart their values are.
    for dtype, code, gap in [
        ("f8_e4m3", 0x0E, 2**-9),
        ("f8_e5m2", 0x14, 2**-12),
        ("e8m0_signed", 0x32, 2**-13),
        ("e8m0", 0x32, 2**-77),
        ("hif8", 0x06, 2**-17),
        ("hif8", 0x08, 2**-3),
    ]:
        pair, what = (bytes([code]), bytes([code + 1])), f"{dtype} {code:#04x} and the next code"
        assert _matches(*pair, dtype=dtype, rtol=1e-3, atol=1e-2) == (gap < 1e-2), what
        assert _matches(*pair, dtype=dtype, atol=gap), what
        assert not _matches(*pair, dtype=dtype, atol=gap * 0.99), what
        assert not _matches(*pair, dtype=dtype), what
    assert _matches(b"\x2f", b"\x2f", dtype="hif8")

    golden = bytes([99, 10, 11, 98, 97, 12, 13, 96])
    view = {"dtype": "s8", "shape": (2, 4), "view": (2, 2), "offset": (0, 1)}
    assert _matches(golden, bytes([255, 10, 11, 254, 253, 12, 13, 252]), **view)
    assert not _matches(golden, bytes([99, 10, 11, 98, 97, 12, 14, 96]), **view)
