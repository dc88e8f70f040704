"""What `Arithmetic` takes, and how far a declared accuracy reaches."""

import numpy as np
import pytest
from support.engines import Altered, check, faults

from opval import FORMATS, Accuracy, Arithmetic, BadInput, Quantisation
from opval.numerics.function_names import FUNCTIONS
from opval.numerics.rounding import shortened


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Arithmetic(accuracy={"expf": Accuracy()}), "did you mean 'exp'"),
        (lambda: Arithmetic(accuracy={"sdpa": Accuracy()}), "unknown name in accuracy 'sdpa'"),
        (lambda: Arithmetic(accuracy={"softmax": Accuracy()}), "unknown name in accuracy"),
        (lambda: Arithmetic(accuracy={"exp": 1e-3}), "must be an opval.Accuracy"),
        (lambda: Arithmetic(accuracy={"exp": None}), "must be an opval.Accuracy"),
        (lambda: Arithmetic(accuracy=Accuracy(1e-3)), "must be a dict"),
        (lambda: Arithmetic(drops_nan={"rellu"}), "did you mean 'relu'"),
        (lambda: Arithmetic(drops_nan={"matmul"}), "unknown name in drops_nan"),
        (lambda: Arithmetic(drops_nan="relu"), "must be a set"),
        (lambda: Arithmetic(flushes={"f17"}), "unknown type"),
        (lambda: Arithmetic(flushes={"s8"}), "not a float type"),
        (lambda: Arithmetic(intermediates={"normalized": "f16"}), "did you mean 'normalised'"),
        (lambda: Arithmetic(intermediates={"scores": "s8"}), "not a float type"),
        (lambda: Arithmetic(activations="q8_0"), "must be an opval.Quantisation"),
        (lambda: Arithmetic(tolerance=1e-3), "must be an opval.Accuracy"),
        (lambda: Quantisation("u8"), "signed type"),
        (lambda: Quantisation(block=-1), "block is a count"),
        (lambda: Accuracy(relative=1), "relative < 1"),
        (lambda: Accuracy(absolute=np.nan), "absolute < inf"),
        (lambda: Accuracy(absolute=-1), "0 <= absolute"),
    ],
)
def test_a_declaration_that_would_do_nothing_is_refused(make, message):
    with pytest.raises(BadInput, match=message):
        make()


def test_other_spellings_are_the_same_declaration():
    rough = Accuracy(1e-3)
    one = Arithmetic({"half"}, {"SiLU"}, {"sigmoid backward": rough})
    other = Arithmetic({FORMATS["f16"]}, {"swish"}, {"logistic backward": rough})
    assert (one, one.key) == (other, other.key)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_heeds_its_accuracy(name):
    def off(real, inputs):
        return real(inputs) * np.float32(1 - 2**-12)

    case = f"eltwise shape=300 alg={name} fill=random"
    assert faults(check(case, Altered(compute=off)))
    declared = Arithmetic(accuracy={name: Accuracy(relative=2**-11)})
    assert not faults(check(case, Altered(compute=off, arithmetic=declared)))


def roughly(function, error):
    def rough(x, *rest, **options):
        exact = function(x, *rest, **options)
        noise = (np.asarray(x, np.float32).view(np.uint32) * 2654435761 >> 24) / 127.5 - 1
        return exact * (1 + error * noise).astype(exact.dtype)

    return rough


class WithRough(Altered):
    """The cpu engine, on a NumPy with one approximate function."""

    def __init__(self, name, error, arithmetic):
        super().__init__(arithmetic=arithmetic)
        self.name, self.error = name, error

    def compute(self, case, inputs):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(np, self.name, roughly(getattr(np, self.name), self.error))
            return super().compute(case, inputs)


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("exp", "sdpa shape=1x2x19x16:1x2x37x16:1x2x37x16"),
        ("exp", "sdpa shape=1x2x19x16:1x2x37x16:1x2x37x16 dir=bwd"),
        ("tanh", "sdpa shape=1x2x19x16:1x2x37x16:1x2x37x16 softcap=5"),
        ("exp", "softmax shape=16x300"),
        ("exp", "softmax shape=16x300 alg=logsoftmax"),
        ("exp", "eltwise shape=999 alg=logistic"),
        ("exp", "eltwise shape=999 alg=swish"),
        ("exp", "eltwise shape=999 alg=swish dir=bwd_data"),
        ("exp", "eltwise shape=999 alg=exp dir=bwd_data"),
        ("tanh", "eltwise shape=999 alg=mish"),
        ("tanh", "eltwise shape=999 alg=mish dir=bwd_data"),
        ("tanh", "eltwise shape=999 alg=tanh dir=bwd_data"),
        ("tanh", "glu shape=16x64 alg=gelu_tanh"),
        ("tanh", "glu shape=16x64 alg=gelu_tanh dir=bwd_data"),
        ("exp", "glu shape=16x64 alg=swish"),
        ("exp", "matmul shape=16x8:8x64 post_ops=swish"),
        ("exp", "rnn shape=3x4x32 cell=lstm"),
    ],
)
def test_an_accuracy_reaches_what_is_built_from_the_function(name, case):
    declared = Arithmetic(accuracy={name: Accuracy(relative=2**-10)})
    assert faults(check(case, WithRough(name, 2**-10, Arithmetic())))
    assert check(case, WithRough(name, 2**-10, declared)).failures == []
    assert faults(check(case, WithRough(name, 2**-4, declared)))


@pytest.mark.parametrize("case", ["glu shape=16x64 alg=swish", "rnn shape=3x4x32 cell=gru"])
def test_the_accuracy_of_sigmoid_reaches_gates(case):
    declared = Arithmetic(accuracy={"sigmoid": Accuracy(relative=2**-10)})
    assert check(case, WithRough("exp", 2**-11, declared)).failures == []
    assert faults(check(case, WithRough("exp", 2**-4, declared)))


@pytest.mark.parametrize(
    "case", ["matmul shape=64x64:64x64", "cast shape=999 dtype=f32:f16", "softmax shape=16x30"]
)
def test_a_tolerance_allows_its_size_and_no_more(case):
    def off_by(share):
        return lambda real, inputs: real(inputs) * (1 - share)

    declared = Arithmetic(tolerance=Accuracy(relative=2**-7))
    assert faults(check(case, Altered(compute=off_by(2**-8))))
    assert not faults(check(case, Altered(compute=off_by(2**-8), arithmetic=declared)))
    assert faults(check(case, Altered(compute=off_by(2**-6), arithmetic=declared)))


def test_an_absolute_tolerance_gets_sums_of_ordinary_size():
    def in_tf32(real, inputs):
        return real({role: shortened(each, 11) for role, each in inputs.items()})

    engine = Altered(compute=in_tf32, arithmetic=Arithmetic(tolerance=Accuracy(0.01, 0.1)))
    assert not faults(check("matmul shape=64x64:64x64 fill=random", engine))


@pytest.mark.parametrize("depth", [64, 300, 4096])
def test_flushing_f16_does_not_excuse_sums_in_f16(depth):
    def flushing(real, inputs):
        return real({role: np.where(abs(x) < 2**-14, 0 * x, x) for role, x in inputs.items()})

    def in_f16(real, inputs):
        terms = inputs["src"][:, :, None].astype(np.float32) * inputs["wei"]
        total = np.zeros(terms[:, 0].shape, np.float16)
        for at in range(0, depth, 16):
            total = (total + terms[:, at : at + 16].sum(1)).astype(np.float16)
        return total

    case, declared = f"matmul shape=20x{depth}:{depth}x20 dtype=f16", Arithmetic(flushes={"f16"})
    assert not faults(check(case, Altered(compute=flushing, arithmetic=declared)))
    assert "random" in faults(check(case, Altered(compute=in_f16, arithmetic=declared)))
