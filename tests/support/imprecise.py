"""A plug-in with one engine for each way of computing that `explain` should name."""

from contextlib import contextmanager
from dataclasses import replace

import ml_dtypes
import numpy as np

import opval
from opval.engines.cpu import CpuEngine

F32, F16, BF16 = np.float32, np.float16, ml_dtypes.bfloat16


def cut(values, bits):
    """Toward zero, keeping so many bits."""
    return (values.astype(F32).view(np.uint32) >> 24 - bits << 24 - bits).view(F32)


def flushed(values):
    return np.where(abs(values) < np.finfo(F32).tiny, F32(0), values)


def summed_in(kind, src, wei):
    total = np.zeros((len(src), wei.shape[1]), kind)
    for column, row in zip(src.T.astype(F32), wei.astype(F32), strict=True):
        total = (total.astype(F32) + np.outer(column, row)).astype(kind)
    return total


def saturating_pairs(src, wei):
    products = src.astype(np.int32)[:, :, None] * wei
    pairs = np.add.reduceat(products, range(0, len(wei), 2), axis=1)
    return pairs.clip(-(2**15), 2**15 - 1).sum(1, np.int32)


def of_one(function):
    return lambda case, src: function(src)


def of_two(function):
    return lambda case, src, wei: function(src, wei)


PRODUCTS = {
    "tf32": lambda src, wei: cut(src, 11) @ cut(wei, 11),
    "bf16_inputs": lambda src, wei: src.astype(BF16).astype(F32) @ wei.astype(BF16).astype(F32),
    "half_sums": lambda src, wei: summed_in(src.dtype, src, wei),
    "truncates": lambda src, wei: cut(src.astype(F32) @ wei.astype(F32), 8).astype(BF16),
    "pairs": saturating_pairs,
    "drops_a_term": lambda src, wei: src[:, :16] @ wei[:16],
}
CASTS = {
    "twice": lambda src: src.astype(F16).astype(BF16),
    "saturates": lambda src: src.clip(-65504, 65504).astype(F16),
}


class Two(CpuEngine):
    """Its `fast` implementation is always wrong, and its `slow` one for `square`."""

    def prepare(self, case):
        return self.prepare_first(case, bool)

    @contextmanager
    def prepare_first(self, case, accepts):
        if not (name := next(filter(accepts, ["fast", "slow"]), None)):
            raise opval.NoneAccepted

        def run(buffers):
            kernel.run(buffers)
            if name == "fast" or case.alg.name == "square":
                buffers["dst"].array.flat[0] = -5

        if case.alg.name == "relu":
            raise opval.Unsupported("so that shrinking keeps the function")
        with super().prepare(case) as kernel:
            yield replace(kernel, run=run, implementation=name)


if __name__ == "<run_path>":
    opval.register_engine("two", Two)
    for name, product in PRODUCTS.items():
        register = opval.kernel(name, "matmul", dtype="*", when=lambda c: len(c.shape[0]) == 2)
        register(of_two(product))
    for name, cast in CASTS.items():
        register = opval.kernel(name, "cast", dtype=["f32:bf16" if name == "twice" else "f32:f16"])
        register(of_one(cast))

    @opval.kernel("flushes", "eltwise", alg="abs")
    def absolute(case, src):
        return abs(flushed(src))

    @opval.kernel("rough", "eltwise", alg="tanh")
    def tanh(case, src):
        return np.tanh(src) * np.where(abs(src) > 0.5, F32(1 - 2**-15), F32(1))
