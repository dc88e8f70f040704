from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from opval.judge.interval import Interval
from opval.numerics.blocks import blocks
from opval.numerics.formats import F32, Array, Format
from opval.numerics.rounding import fit
from opval.ops.add_rmsnorm import AddRmsNorm
from opval.ops.lnorm import LayerNorm
from opval.reference.common import norm_fills, norms
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.operators import operate
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill


def _norm_of(trial: Trial[AddRmsNorm], format: Format) -> Trial[Any]:
    """The norm alone, of a sum in `format`."""
    case = trial.case
    norm = LayerNorm(
        shape=case.shape,
        flags="CM",
        eps=case.eps,
        dtype=(format, case.dtype[1]),
        param_dtype=case.tensors["scale"].format,
    )
    return replace(cast(Trial[Any], trial), case=norm)


def draw(trial: Trial[AddRmsNorm]) -> dict[str, Array]:
    data, other = norm_fills.draw(_norm_of(trial, trial.case.dtype[0])), trial.draw("residual")
    if trial.fill is Fill.EXACT:
        return data | {"residual": other.small()}
    # Of each element's own size, so that neither term hides the other.
    sizes = np.where(np.isfinite(data["src"]), data["src"], 1) / 4
    return data | {"residual": sizes * other.reals()}


def expect(trial: Trial[AddRmsNorm], inputs: Inputs) -> Iterator[Expectation]:
    case, format = trial.case, trial.case.tensors["sum"].format
    for index in blocks(case.shape):
        src, residual = (trial.load(inputs, role, index) for role in ("src", "residual"))
        total = operate("add", src, residual, trial.arithmetic)
        yield "sum", index, Epilogue(trial, inputs, index, "sum").finish(total)

    def normalised(total: Array) -> Iterator[Expectation]:
        norm = _norm_of(trial, F32)
        if trial.arithmetic.flushes:
            flushes = trial.arithmetic.flushes | {F32}
            norm = replace(norm, arithmetic=replace(trial.arithmetic, flushes=flushes))
        return norms.expect(norm, {"src": total, "scale": inputs["scale"]})

    exact = inputs["src"].astype(np.float32) + inputs["residual"].astype(np.float32)
    if format is F32:
        yield from normalised(exact)
        return
    rounded = fit(exact, format).astype(np.float32)
    for (role, index, one), (_, _, other) in zip(
        normalised(exact), normalised(rounded), strict=True
    ):
        assert isinstance(one, Interval) and isinstance(other, Interval)
        either = Interval.hull([*one.ends, *other.ends])
        for each in (one, other):
            either = either if each.nan_allowed is None else either.or_nan(each.nan_allowed)
        yield role, index, either
