"""Embedding and gather, which differ in the element of src that an element of dst comes from."""

from collections.abc import Callable, Iterator

import numpy as np

from opval.numerics.blocks import Index, blocks
from opval.numerics.formats import F32, Array
from opval.numerics.rounding import UNIT
from opval.numerics.threads import in_order
from opval.ops.common.lookup import LookupCase
from opval.reference.common.ball import Ball
from opval.reference.common.dots import sum_error
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.fills import draw_elementwise, draw_summed
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

# Given the indices and the coordinates of a block of dst, the coordinates in src.
type Locate = Callable[[LookupCase, Array, list[Array]], list[Array]]


def draw(trial: Trial[LookupCase]) -> dict[str, Array]:
    case, draw = trial.case, trial.draw("indices")
    last = case.shape[0][case.axis] - 1
    indices = draw.integers(0, last)
    if trial.fill is Fill.EDGE:  # both ends, and many that pick the same
        indices = np.where(draw.choice([0, 1]), indices, draw.choice([0, last, last]))
    indices.flat[:1] = last
    if case.is_backward:
        return {"indices": indices, "diff_dst": draw_summed(trial, "diff_dst", terms=16)}
    return {"indices": indices, "src": draw_elementwise(trial, "src")}


def _grid(index: Index) -> list[Array]:
    return list(np.ix_(*(np.arange(part.start, part.stop) for part in index)))


def expect(trial: Trial[LookupCase], inputs: Inputs, locate: Locate) -> Iterator[Expectation]:
    case = trial.case
    if case.is_backward:
        return _expect_backward(trial, inputs, locate)

    def of_block(index: Index) -> Expectation:
        picked = {"src": inputs["src"][*locate(case, inputs["indices"], _grid(index))]}
        value = trial.load(picked, "src", tuple(slice(0, n) for n in picked["src"].shape))
        epilogue = Epilogue(trial, inputs, index)
        return "dst", index, epilogue.finish(value, integral=not case.dtype.is_float)

    return in_order(of_block, blocks(case.dst_shape))


def _expect_backward(
    trial: Trial[LookupCase], inputs: Inputs, locate: Locate
) -> Iterator[Expectation]:
    case, shape = trial.case, trial.case.shape[0]
    whole = _grid(tuple(slice(0, size) for size in case.dst_shape))
    targets = np.ravel_multi_index(tuple(locate(case, inputs["indices"], whole)), shape).ravel()
    order = np.argsort(targets, kind="stable")
    targets, gradients = targets[order], inputs["diff_dst"].ravel()[order]

    def of_block(index: Index) -> Expectation:
        # A block is one run of src in row-major order, and so of the sorted terms.
        sizes = [part.stop - part.start for part in index]
        first, count = np.ravel_multi_index([part.start for part in index], shape), np.prod(sizes)
        run = slice(*np.searchsorted(targets, [first, first + count]))
        terms = gradients[run].astype(np.float64)
        number, total, size, squares = (
            np.bincount(targets[run] - first, weights, count).reshape(sizes).astype(np.float64)
            for weights in (None, terms, np.abs(terms), np.square(terms))
        )
        value = Ball(total, _error(trial, number, total, size, squares))
        is_exact = trial.fill is Fill.EXACT and not trial.arithmetic.stages_in_output
        epilogue = Epilogue(trial, inputs, index, "diff_src")
        return "diff_src", index, epilogue.finish(value.interval(is_exact))

    return in_order(of_block, blocks(shape))


def _error(
    trial: Trial[LookupCase], number: Array, total: Array, size: Array, squares: Array
) -> Array:
    """Of sums of `number` terms. One term, or none, is exact."""
    format, additions = trial.case.dtype, np.maximum(number - 1, 0)
    error = np.fmin(additions * UNIT * size, np.sqrt(number) * sum_error(1, total, squares))
    held = F32
    if trial.arithmetic.stages_in_output:  # each partial sum is rounded to the type
        held, error = format, error * 2.0 ** (F32.precision - format.precision)
    if format in trial.arithmetic.flushes:
        error += number * format.min_normal
    # Whether a partial sum overflows depends on the order.
    return np.where((size > held.max) & (number > 1), np.inf, error)
