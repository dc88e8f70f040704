from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from opval.numerics.formats import Array
from opval.ops.matmul import Matmul
from opval.reference.common.dropout import with_mask
from opval.reference.common.dynamic_scales import expect_scaled
from opval.reference.common.product_fills import Axes, draw_products
from opval.reference.common.product_sums import expect_products, multiply
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill


def draw(trial: Trial[Matmul]) -> dict[str, Array]:
    if trial.case.dynamic_scale:
        data = draw(unscaled := replace(trial, case=trial.case.unscaled))
        if trial.fill is Fill.EDGE:  # one extreme weight would leave a group of every row unjudged
            data["wei"] = draw(replace(unscaled, fill=Fill.RANDOM))["wei"]
        return data
    depth, columns = trial.case.shape[1][-2:]
    data = draw_products(trial, Axes((-1, depth, 1), -2), Axes((-1, depth, columns), -1))
    if sparse := trial.case.sparse:
        full, other = data[sparse.role], "wei" if sparse.role == "src" else "src"
        generator = trial.draw(sparse.role).generator
        places = generator.choice(full.size, sparse.stored(full.size), replace=False, shuffle=False)
        data[sparse.role] = np.zeros_like(full)
        data[sparse.role].flat[places] = full.flat[places]
        if trial.fill is Fill.EDGE:  # an absent element times Inf may be NaN, or nothing
            data[other] = np.where(np.isfinite(data[other]), data[other], np.ones_like(data[other]))
    return data


def expect(trial: Trial[Matmul], inputs: Inputs) -> Iterator[Expectation]:
    if trial.case.dynamic_scale:
        return expect_scaled(trial, expect(replace(trial, case=trial.case.unscaled), inputs))
    return with_mask(trial.case, expect_products(trial, inputs, multiply))
